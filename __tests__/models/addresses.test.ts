// Where each SDK sends a request when no test server is named. `fetch` only records it.
import { afterEach, expect, test, vi } from "vitest";
import { providerOf } from "../../src/models/names.ts";
import { ACCESS_TOKEN, idTokenFor, startSignInServer } from "../support/model-sign-in.ts";

afterEach(() => vi.unstubAllEnvs());

async function requestsOf(provider, env, answers = []) {
  for (const name of ["ANTHROPIC", "OPENAI", "ANTHROPIC_BEDROCK", "ANTHROPIC_VERTEX"])
    vi.stubEnv(`${name}_BASE_URL`, undefined);
  const requests = [];
  const fetch = async (url, { headers, body }) => {
    requests.push({ url: String(url), bearer: new Headers(headers).get("authorization"), body });
    return answers.length > 0 ? Response.json(answers.shift()) : Response.json({}, { status: 404 });
  };
  const adapter = await providerOf(provider).connect({ env, fetch });
  const send = adapter({ model: "m" }, "system", []);
  await expect(send({ results: [], text: "Hello" }, new AbortController().signal)).rejects.toThrow("404");
  return requests;
}

const VERTEX = "v1/projects/shop/locations/REGION/publishers/anthropic/models/m:streamRawPredict";

test("Bedrock is reached in its region, also with an API key", async () => {
  expect(
    await requestsOf("bedrock", { AWS_REGION: "eu-west-1", AWS_BEARER_TOKEN_BEDROCK: "key" }),
  ).toMatchObject([
    {
      url: "https://bedrock-runtime.eu-west-1.amazonaws.com/model/m/invoke-with-response-stream",
      bearer: "Bearer key",
    },
  ]);
});

test.each([
  ["global", "aiplatform.googleapis.com"],
  ["us-east5", "us-east5-aiplatform.googleapis.com"],
])("Vertex in the region %s is at %s", async (region, host) => {
  vi.stubEnv("GOOGLE_APPLICATION_CREDENTIALS", (await startSignInServer()).googleCredentials());
  expect(
    await requestsOf("vertex", { CLOUD_ML_REGION: region, ANTHROPIC_VERTEX_PROJECT_ID: "shop" }),
  ).toMatchObject([
    { url: `https://${host}/${VERTEX.replace("REGION", region)}`, bearer: `Bearer ${ACCESS_TOKEN}` },
  ]);
});

test.each(["", "/", "/openai", "/openai/v1/"])("Azure's endpoint may end in %j", async (end) => {
  const env = { AZURE_OPENAI_ENDPOINT: `https://shop.openai.azure.com${end}`, AZURE_OPENAI_API_KEY: "key" };
  expect(await requestsOf("azure", env)).toMatchObject([
    { url: "https://shop.openai.azure.com/openai/v1/responses", bearer: "Bearer key" },
  ]);
});

test.each([
  ["anthropic", "https://api.anthropic.com", "https://api.anthropic.com/v1/oauth/token", "/v1/messages"],
  ["openai", "https://api.openai.com/v1", "https://auth.openai.com/oauth/token", "/responses"],
])("with OIDC, %s trades a token for the audience %s", async (provider, audience, exchange, path) => {
  const env = {
    ACTIONS_ID_TOKEN_REQUEST_URL: "https://issuer.invalid/?a=1",
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: "job",
  };
  const answers = [{ value: idTokenFor(audience) }, { access_token: ACCESS_TOKEN, expires_in: 600 }];
  expect(await requestsOf(provider, env, answers)).toMatchObject([
    { url: `https://issuer.invalid/?a=1&audience=${encodeURIComponent(audience)}`, bearer: "Bearer job" },
    { url: exchange, body: expect.stringContaining(idTokenFor(audience)) },
    { url: audience + path, bearer: `Bearer ${ACCESS_TOKEN}` },
  ]);
});
