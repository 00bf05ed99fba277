import { clientOptions, type Provider, signInFailure } from "../provider.ts";

export const vertex: Provider = {
  vendor: "anthropic",
  variables: ["CLOUD_ML_REGION", "ANTHROPIC_VERTEX_PROJECT_ID"],
  login: {
    uses: "google-github-actions/auth@v3",
    inputs: { workload_identity_provider: "GCP_WORKLOAD_IDENTITY_PROVIDER" },
    keyInput: "credentials_json",
  },

  async connect(access) {
    const { AnthropicVertex } = await import("@anthropic-ai/vertex-sdk");
    const { GoogleAuth } = await import("google-auth-library");
    const { messagesAdapter } = await import("../messages.ts");
    const { env } = access;
    const projectId = env.ANTHROPIC_VERTEX_PROJECT_ID;
    // GoogleAuth reads the proxy variables itself, so it is not given plangate's `fetch`.
    const auth = new GoogleAuth({ scopes: "https://www.googleapis.com/auth/cloud-platform", projectId });
    // Given `auth` itself, the SDK would look for credentials before any request, even for `doctor --offline`.
    const authClient = {
      getRequestHeaders: () =>
        auth
          .getRequestHeaders()
          .catch(signInFailure("Google Cloud", "gcloud auth application-default login", vertex)),
    } as Awaited<ReturnType<typeof auth.getClient>>;
    const client = new AnthropicVertex({
      ...clientOptions(access),
      region: env.CLOUD_ML_REGION,
      baseURL: access.baseUrl ?? env.ANTHROPIC_VERTEX_BASE_URL,
      projectId,
      authClient,
    });
    return messagesAdapter(client, { isCloud: true });
  },
};
