import { clientOptions, type Provider, signInFailure } from "../provider.ts";

export const azure: Provider = {
  vendor: "openai",
  variables: ["AZURE_OPENAI_ENDPOINT"],
  addressVariable: "AZURE_OPENAI_ENDPOINT",
  login: {
    uses: "azure/login@v3",
    inputs: {
      "client-id": "AZURE_CLIENT_ID",
      "tenant-id": "AZURE_TENANT_ID",
      "subscription-id": "AZURE_SUBSCRIPTION_ID",
    },
    keyInput: "creds",
  },

  async connect(access) {
    const { OpenAI } = await import("openai");
    const { responsesAdapter } = await import("../responses.ts");
    const { env } = access;
    const address = access.baseUrl ?? env.AZURE_OPENAI_ENDPOINT ?? "";
    if (!/^https?:\/\//i.test(address))
      throw new Error("AZURE_OPENAI_ENDPOINT is not an address. Write https://RESOURCE.openai.azure.com");
    const client = new OpenAI({
      ...clientOptions(access),
      // The portal shows the address with and without this path.
      baseURL: /\/v1\/*$/.test(address) ? address : `${address.replace(/(?:\/openai)?\/*$/, "")}/openai/v1`,
      apiKey: env.AZURE_OPENAI_API_KEY ?? (await entraToken()),
      organization: null,
      project: null,
    });
    return responsesAdapter(client);
  },
};

async function entraToken(): Promise<() => Promise<string>> {
  const { DefaultAzureCredential, getBearerTokenProvider } = await import("@azure/identity");
  const token = getBearerTokenProvider(new DefaultAzureCredential(), "https://ai.azure.com/.default");
  return () => token().catch(signInFailure("Azure", "az login", azure));
}
