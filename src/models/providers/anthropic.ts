import { readFile } from "node:fs/promises";
import { githubIdToken } from "../oidc.ts";
import { type Access, clientOptions, type Provider } from "../provider.ts";

const AUDIENCE = "https://api.anthropic.com";

export const anthropic: Provider = {
  key: "anthropic",
  vendor: "anthropic",
  defaultModel: "claude-sonnet-5-6",
  variables: ["ANTHROPIC_FEDERATION_RULE_ID", "ANTHROPIC_ORGANIZATION_ID", "ANTHROPIC_SERVICE_ACCOUNT_ID"],
  optionalVariables: ["ANTHROPIC_WORKSPACE_ID"],

  async connect(access) {
    const { Anthropic } = await import("@anthropic-ai/sdk");
    const { messagesAdapter } = await import("../messages.ts");
    const { apiKey, env, fetch } = access;
    const options = { ...clientOptions(access), baseURL: access.baseUrl ?? env.ANTHROPIC_BASE_URL };
    const workspaceId = env.ANTHROPIC_WORKSPACE_ID;
    if (apiKey) {
      const defaultHeaders = { "anthropic-workspace-id": workspaceId };
      return messagesAdapter(new Anthropic({ ...options, apiKey, defaultHeaders }));
    }

    const { oidcFederationProvider } = await import("@anthropic-ai/sdk/lib/credentials/oidc-federation");
    const credentials = () =>
      oidcFederationProvider({
        identityTokenProvider: () => identityToken(access),
        federationRuleId: env.ANTHROPIC_FEDERATION_RULE_ID ?? "",
        organizationId: env.ANTHROPIC_ORGANIZATION_ID ?? "",
        serviceAccountId: env.ANTHROPIC_SERVICE_ACCOUNT_ID,
        workspaceId,
        baseURL: client.baseURL.replace(/\/+$/, ""),
        fetch,
      })();
    const client: InstanceType<typeof Anthropic> = new Anthropic({ ...options, credentials });
    return messagesAdapter(client);
  },
};

/** For an issuer other than GitHub, the token comes from the SDK's usual variables. */
async function identityToken(access: Access): Promise<string> {
  const { ANTHROPIC_IDENTITY_TOKEN_FILE: file, ANTHROPIC_IDENTITY_TOKEN: token } = access.env;
  return file ? (await readFile(file, "utf8")).trim() : (token ?? githubIdToken(AUDIENCE, access));
}
