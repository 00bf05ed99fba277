import { githubIdToken } from "../oidc.ts";
import { clientOptions, type Provider } from "../provider.ts";

const AUDIENCE = "https://api.openai.com/v1";

export const openai: Provider = {
  key: "openai",
  vendor: "openai",
  defaultModel: "gpt-6.2-sol",
  variables: ["OPENAI_IDENTITY_PROVIDER_ID", "OPENAI_SERVICE_ACCOUNT_ID"],
  optionalVariables: ["OPENAI_WIF_AUDIENCE"],

  async connect(access) {
    const { OpenAI } = await import("openai");
    const { responsesAdapter } = await import("../responses.ts");
    const { apiKey, env } = access;
    const options = { ...clientOptions(access), baseURL: access.baseUrl ?? env.OPENAI_BASE_URL };
    if (apiKey) return responsesAdapter(new OpenAI({ ...options, apiKey }));

    const workloadIdentity = {
      identityProviderId: env.OPENAI_IDENTITY_PROVIDER_ID ?? "",
      serviceAccountId: env.OPENAI_SERVICE_ACCOUNT_ID ?? "",
      provider: {
        tokenType: "jwt" as const,
        getToken: () => githubIdToken(env.OPENAI_WIF_AUDIENCE ?? AUDIENCE, access),
      },
    };
    return responsesAdapter(new OpenAI({ ...options, apiKey: null, workloadIdentity }));
  },
};
