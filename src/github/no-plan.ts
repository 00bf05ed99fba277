import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { codeAmong } from "../change/implementation/code.ts";
import { hintFor } from "../change/implementation/hint.ts";
import { DEFAULT_CONFIG_PATH } from "../config/defaults.ts";
import { planMatcher, unarchived } from "../config/globs.ts";
import { settingsFrom } from "../config/load.ts";
import { type Query, searchCheckout } from "../repo/search.ts";
import { isProse } from "../util/file-kinds.ts";
import { resultOf } from "../verdict/verdict.ts";
import { type Client, ignoreNotFound } from "./api/client.ts";
import type { PullRequest } from "./api/pull-request.ts";
import type { ActionContext } from "./context.ts";
import { readSnapshot } from "./read.ts";
import { testOutcomeIn } from "./tests.ts";

// Most pull requests have no plan, which the API can show without a fetch. This only ever says "certainly none":
// any doubt leaves the pull request to the full run, which reads it from git.

const PAGE = 100;
/** With these, a run makes at most eight calls. */
const MAX_FILES = 2 * PAGE;
const MAX_COMMITS = PAGE - 1;

/** The result of a pull request that edits and names no plan, and has no comment or command of ours. */
export async function resultWithoutPlan(pull: PullRequest, context: ActionContext) {
  if (context.isCommentEvent || pull.size.files > MAX_FILES || pull.size.commits > MAX_COMMITS)
    return undefined;
  const { plainClient: client, inputs, workspace } = context;
  const request = { ...client.repo, pull_number: pull.number, per_page: PAGE };
  const [files, { data: commits }, config] = await Promise.all([
    client.paginate(client.pulls.listFiles, request),
    client.pulls.listCommits(request),
    configOn(pull.baseBranch, inputs.configPath, client),
  ]);
  const settings = await settingsFrom(config, inputs);
  // This throws on a wrong "tests" input, which the full run must report.
  testOutcomeIn(inputs.tests);
  // GitHub works the lists out a moment after a push.
  const isWhole =
    files.length >= pull.size.files &&
    commits.length <= MAX_COMMITS &&
    commits.some(({ sha }) => sha === pull.head);
  const isPlan = planMatcher(settings.plans);
  // A config that was not seen could make any document a plan.
  const mayBePlan = config || checkoutLacks(workspace, inputs.configPath) ? isPlan : isProse;
  const matters = (path: string) =>
    path === inputs.configPath || mayBePlan(path) || mayBePlan(unarchived(path) ?? path);
  const paths = files.flatMap(({ filename, previous_filename }) => [filename, previous_filename ?? filename]);
  if (!isWhole || paths.some(matters)) return undefined;

  const isLinking = settings.implementation !== "off";
  const texts = [pull.description, ...commits.map(({ commit }) => commit.message)];
  if (isLinking && (await namesPlan(texts, context.repositoryUrl))) return undefined;
  const [now, hint] = await Promise.all([
    readSnapshot(client, pull.number),
    isLinking ? hintFromCheckout(workspace, files, isPlan).catch(() => undefined) : undefined,
  ]);
  const hasHistory = now.thread.sticky || now.thread.byPeople.some(({ body }) => /\/review-plan/i.test(body));
  if (hasHistory || !isDeepStrictEqual(now.pull, pull)) return undefined;
  return { ...resultOf([]), notices: hint ? [hint] : undefined };
}

async function configOn(ref: string, path: string, client: Client) {
  const request = client.repos.getContent({ ...client.repo, path, ref });
  const file = (await (path === DEFAULT_CONFIG_PATH ? request.catch(ignoreNotFound) : request))?.data;
  if (file === undefined) return undefined;
  if (!("type" in file) || file.type !== "file" || file.encoding !== "base64")
    throw new Error(`${path} is no plain file`);
  return { path, bytes: Buffer.from(file.content, "base64") };
}

/** GitHub also says 404 of what it will not show, so that alone does not prove a file absent. */
function checkoutLacks(root: string, path: string): boolean {
  const has = (name: string) => existsSync(join(root, name));
  return has(".git") && !has(".git/info/sparse-checkout") && !has(path);
}

async function namesPlan(texts: string[], repositoryUrl: string): Promise<boolean> {
  if (!texts.some((text) => /plan/i.test(text))) return false;
  const { planLinesIn } = await import("../change/implementation/plan-lines.ts");
  return texts.some((text) => planLinesIn(text, repositoryUrl).length > 0);
}

/** The change edits no plan, so whatever commit is checked out has the merged ones. */
async function hintFromCheckout(
  root: string,
  files: { filename: string; status: string }[],
  isPlan: (path: string) => boolean,
) {
  if (!existsSync(join(root, ".git"))) return undefined;
  const paths = files.map(({ filename }) => filename);
  const code = await codeAmong(paths, undefined, isPlan);
  const added = files
    .filter(({ status }) => status === "added" || status === "renamed")
    .map(({ filename }) => filename);
  // Git finds nothing in a symlink, so only plain files are read.
  const merged = {
    search: (query: Query) => searchCheckout(root, query),
    read: (path: string) => readFile(join(root, path)),
  };
  return hintFor(merged, { code, added }, isPlan);
}
