// Many tests run the Action again and again on one commit, and each run would ask git the same questions.
import { existsSync, readdirSync } from "node:fs";
import { launch } from "./client.js";

const READS = new Set(["cat-file", "diff-tree", "grep", "log", "ls-tree", "merge-base"]);
const answers = new Map();

/** Like `launch`, but a read that git has answered in a repository with the very same objects is not run again. */
export async function launchOnce(request) {
  const key = keyOf(request);
  const answer = answers.get(key) ?? (await launch(request));
  if (key) answers.set(key, answer);
  return answer;
}

/** A pack's name is the hash of its content, so it identifies a repository that was filled by fetching alone. */
function keyOf({ args, input, options: { cwd, env } }) {
  const isFetched = cwd === env.GIT_DIR && !existsSync(`${cwd}/objects/info/alternates`);
  const namesOnlyObjects = !args.some((word) => word.includes("refs/"));
  if (!READS.has(args[0]) || !isFetched || !namesOnlyObjects || !existsSync(`${cwd}/objects/pack`))
    return undefined;
  return JSON.stringify([readdirSync(`${cwd}/objects/pack`), args, input]);
}
