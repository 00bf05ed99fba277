import type { Access } from "./provider.ts";
import { ReplyError } from "./retry.ts";

/** Asks GitHub for a new OIDC token on each call, because a vendor may accept each token only once. */
export async function githubIdToken(audience: string, { env, fetch }: Access): Promise<string> {
  const { ACTIONS_ID_TOKEN_REQUEST_URL: address, ACTIONS_ID_TOKEN_REQUEST_TOKEN: bearer } = env;
  if (!address || !bearer)
    throw new Error(
      `it has no key, and GitHub gave this run no OIDC token. Add "id-token: write" to the workflow's permissions. A fork's run never gets one`,
    );
  const url = new URL(address);
  url.searchParams.set("audience", audience);
  const response = await fetch(url, { headers: { authorization: `Bearer ${bearer}` } });
  const { value } = response.ok ? ((await response.json()) as { value?: string }) : {};
  if (!value) throw new ReplyError({ code: response.status, message: "from GitHub, with no OIDC token" });
  return value;
}
