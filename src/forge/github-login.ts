import { InputError, messageOf } from "../util/errors.ts";
import type { Client } from "./client.ts";
import { ignoreDenied } from "./errors.ts";
import { WORKFLOW_LOGINS } from "./markers.ts";

type Viewer = { data?: { viewer?: { login?: string } }; errors?: { message?: string }[] };

/** Returns a filter for the authors that are this token. Only GraphQL names an App, and REST names a person. */
export async function askWhoWeAre(
  client: Client,
  graphqlUrl: string,
): Promise<(authors: string[]) => string[]> {
  const viewer: Viewer | undefined = await client
    .request<string>(`POST ${graphqlUrl}`, { query: "{ viewer { login } }" })
    .then(
      ({ data }) => data,
      (error) => ({ errors: [{ message: messageOf(error) }] }),
    );
  const login =
    viewer?.data?.viewer?.login || (await client.users.getAuthenticated().catch(ignoreDenied))?.data.login;
  if (login) return (authors) => authors.filter((author) => author === login || author === `${login}[bot]`);

  // The token is an App's, with an unknown name. Assume the workflow's own, unless only another App has commented.
  return (authors) => {
    const own = authors.filter((author) => author === WORKFLOW_LOGINS.github);
    const other = authors.find((author) => author.endsWith("[bot]"));
    if (own.length > 0 || !other) return own;
    const cause = viewer?.errors?.[0]?.message ?? "no name";
    throw new InputError(
      `GitHub's GraphQL API did not say whether this token is ${other}'s (${cause}). Run the job again, or delete that App's comment.`,
    );
  };
}
