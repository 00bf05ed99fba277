import { clientOptions, type Provider, signInFailure } from "../provider.ts";

/** Matches Claude 4.6 and earlier, for which Bedrock may refuse the SDK's API version. */
const OLDER_MODELS = /claude-(?:3|[a-z]+-4(?:-[0-6])?(?:-\d{8}|-v\d|$))/;
/** The ARN of an application's inference profile does not show its model, which may be an older one. */
const headersFor = (model: string): Record<string, string> =>
  OLDER_MODELS.test(model) || !model.includes("claude") ? { "anthropic-version": "bedrock-2023-05-31" } : {};

export const bedrock: Provider = {
  vendor: "anthropic",
  // The region is required, because the SDK would otherwise send the code to us-east-1.
  variables: ["AWS_REGION"],
  login: {
    uses: "aws-actions/configure-aws-credentials@v6",
    inputs: { "role-to-assume": "AWS_ROLE_ARN", "aws-region": "AWS_REGION" },
    keyInput: "aws-access-key-id",
  },

  async connect(access) {
    const { AnthropicBedrock } = await import("@anthropic-ai/bedrock-sdk");
    const { defaultProvider } = await import("@aws-sdk/credential-provider-node");
    const { FetchHttpHandler } = await import("@smithy/fetch-http-handler");
    const { messagesAdapter } = await import("../messages.ts");
    const { env, fetch } = access;
    // The SDK's own credential chain would call STS and SSO without the proxy.
    const requestHandler = new FetchHttpHandler({ customFetch: fetch });
    const chain = defaultProvider({ clientConfig: { region: env.AWS_REGION, requestHandler } });
    const credentials = () => chain().catch(signInFailure("AWS", "aws sso login", bedrock));
    const client = new AnthropicBedrock({
      ...clientOptions(access),
      awsRegion: env.AWS_REGION,
      baseURL: access.baseUrl ?? env.ANTHROPIC_BEDROCK_BASE_URL,
      apiKey: env.AWS_BEARER_TOKEN_BEDROCK ?? null,
      providerChainResolver: async () => credentials,
    });
    return messagesAdapter(client, { isCloud: true, headersFor });
  },
};
