import { posix } from "node:path";
import { isPlainPath, labelOf, type SharedFile, type SharedReader } from "../config/shared.ts";
import { memoize, once } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";
import type { Client } from "./client.ts";
import { causeOf, ignoreNotFound, isTemporary } from "./errors.ts";

/** GitHub's limit, applied to Gitea too. */
const MAX_BYTES = 2 ** 20;
const MAX_LINKS = 3;

/**
 * Reads each file of a shared config once. `connect` is called at the first read. Error messages end with `advice`, on
 * how to give a token that can read the repository, or in an outage with `ifTemporary`.
 */
export function sharedReader(
  connect: () => Client | Promise<Client>,
  advice: string,
  ifTemporary = "Run the job again.",
): SharedReader {
  const client = once(connect);
  const readOnce = memoize(async (key: string) => {
    const [owner, repo, path, ref] = JSON.parse(key);
    const file: SharedFile = { owner, repo, path, ref };
    try {
      return await bytesOf(await client(), file);
    } catch (error) {
      const remedy = isTemporary(error) ? ifTemporary : advice;
      const why = error instanceof InputError ? `. ${error.message}` : `: ${causeOf(error)}. ${remedy}`;
      throw new InputError(`Cannot read ${labelOf(file)}${why}`, { cause: error });
    }
  });
  return {
    read: ({ owner, repo, path, ref }) => readOnce(JSON.stringify([owner, repo, path, ref])),
    whyMissing: `It does not exist at that ref, or its repository is private and no token that can read it was given. ${advice}`,
  };
}

async function bytesOf(client: Client, file: SharedFile, links = 0): Promise<Buffer | undefined> {
  if (!isPlainPath(file.path)) throw new InputError("Give a plain path within that repository.");
  const answer = await client.repos.getContent({ ...file }).catch(ignoreNotFound);
  if (!answer) return undefined;
  const { data } = answer;
  if (Array.isArray(data)) throw new InputError("It is a folder. Give the path of a file.");
  if (!data?.type) throw new InputError("The answer is not that of a code host's API. Check GITHUB_API_URL.");
  // GitHub follows a link to a file by itself. Gitea does not.
  if (data.type === "symlink") {
    const path = posix.join(posix.dirname(file.path), data.target);
    const mayFollow = links < MAX_LINKS && !posix.isAbsolute(data.target) && isPlainPath(path);
    const bytes = mayFollow && (await bytesOf(client, { ...file, path }, links + 1));
    if (bytes) return bytes;
    throw new InputError("It is a link that leads to no file of its repository. Make it a plain file.");
  }
  if (data.type !== "file") throw new InputError("It is a submodule. Name that repository instead.");
  if (data.size > MAX_BYTES || data.encoding !== "base64")
    throw new InputError("It is too large. Keep it under 1 MiB.");
  return Buffer.from(data.content, "base64");
}
