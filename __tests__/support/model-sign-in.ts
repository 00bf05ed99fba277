// GitHub's OIDC issuer, and the services that trade its token for a vendor's.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "./repo.ts";
import { listen, sendJson } from "./server.ts";

export const ACCESS_TOKEN = "short-lived-0123456789";
export const idTokenFor = (audience) => `eyJ0.${Buffer.from(audience).toString("base64url")}.signed`;

const ROLE = `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
<AccessKeyId>ASIATEST</AccessKeyId><SecretAccessKey>secret-of-the-role</SecretAccessKey>
<SessionToken>${ACCESS_TOKEN}</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration>
</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`;

/** `exchanges` has the fields of each exchange. Set `refuses` to have them refused, with the token echoed. */
export async function startSignInServer() {
  const server = { exchanges: [], refuses: false };
  server.handle = ({ url, headers }, bytes, response) => {
    const audience = new URL(url, server.url).searchParams.get("audience");
    if (audience)
      return headers.authorization === "Bearer of-the-job"
        ? sendJson(response, 200, { value: idTokenFor(audience) })
        : sendJson(response, 401, {});
    const isJson = headers["content-type"].includes("json");
    const fields = isJson ? JSON.parse(bytes) : Object.fromEntries(new URLSearchParams(String(bytes)));
    server.exchanges.push(fields);
    if (server.refuses)
      return sendJson(response, 401, {
        error: "invalid_grant",
        error_description: `No rule for ${fields.assertion ?? fields.subject_token}`,
      });
    if (fields.Action) return response.writeHead(200, { "content-type": "text/xml" }).end(ROLE);
    sendJson(response, 200, { access_token: ACCESS_TOKEN, token_type: "Bearer", expires_in: 3600 });
  };
  server.url = await listen(server.handle);
  const issuer = `${server.url}/id-token?api-version=2.0`;
  server.env = { ACTIONS_ID_TOKEN_REQUEST_URL: issuer, ACTIONS_ID_TOKEN_REQUEST_TOKEN: "of-the-job" };

  /** The file that Google's login step writes. */
  server.googleCredentials = () => {
    const file = join(tempFolder(), "google.json");
    const account = {
      type: "external_account",
      audience: "pool",
      subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
      token_url: `${server.url}/token`,
      credential_source: {
        url: `${issuer}&audience=pool`,
        headers: { Authorization: "Bearer of-the-job" },
        format: { type: "json", subject_token_field_name: "value" },
      },
    };
    writeFileSync(file, JSON.stringify(account));
    return file;
  };
  return server;
}
