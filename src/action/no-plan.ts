import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { codeAmong } from "../change/implementation/code.ts";
import { type Hint, hintFor } from "../change/implementation/hint.ts";
import { matcherThrough } from "../change/plan-folders.ts";
import { isFinishedPlan, needingPlan, planFolderMatcher, planMatcher } from "../config/globs.ts";
import { settingsFrom } from "../config/load.ts";
import type { ChangedFile } from "../forge/forge.ts";
import { type Query, searchCheckout } from "../repo/search.ts";
import { messageOf } from "../util/errors.ts";
import { hasKnownExtension, isProse } from "../util/file-kinds.ts";
import { resultOf } from "../verdict/verdict.ts";
import { readConfig } from "./api.ts";
import { checkoutHas, checkoutLacks, linksInCheckout } from "./checkout.ts";
import { Thread } from "./comments.ts";
import type { ActionContext } from "./context.ts";
import { type PullRequest, readPullRequest } from "./pull-request.ts";
import { lastOfOtherPulls } from "./statuses.ts";
import { testOutcomeIn } from "./tests.ts";

// The fast path. Most pull requests have no plan, and the API can show that without a git fetch. In any doubt this
// gives no result, and the full run reads the pull request from git.

/** Two pages on GitHub, which keeps a run to about eight calls. */
const MAX_FILES = 200;

/** The result for a pull request that edits and names no plan, and has no plangate comment or command. */
export async function resultWithoutPlan(pull: PullRequest, context: ActionContext) {
  const { size } = pull;
  if (context.isCommentEvent || !size || size.files > MAX_FILES) return undefined;
  const { plainApi: api, inputs, workspace } = context;
  const { configPaths } = inputs;
  const [likeliest = ""] = [...configPaths.filter((path) => checkoutHas(workspace, path)), ...configPaths];
  const [files, commits = [], config] = await Promise.all([
    api.changedFiles(pull.number),
    api.fewCommits(pull.number),
    readConfig(api, likeliest, pull.baseBranch),
  ]);
  if (!config && (inputs.namedConfig || checkoutHas(workspace, likeliest))) return undefined;
  const settings = await settingsFrom(config, inputs, context.sharedReader);
  // This throws on a wrong "tests" input, which the full run must report.
  testOutcomeIn(inputs.tests);
  // Just after a push, GitHub's lists of files and commits may be incomplete.
  const isWhole = files.length >= size.files && commits.some(({ sha }) => sha === pull.head);
  const isPlan = planMatcher(settings.plans);
  // If a config may exist that was not read, its globs could make any document a plan.
  const isConfigKnown = config || configPaths.every((path) => checkoutLacks(workspace, path));
  const mayBePlan = isConfigKnown ? isPlan : isProse;
  // A folder appears among the changed files only if it is a symlink or a submodule.
  const isPlanFolder = planFolderMatcher(settings.plans);
  const matters = (path: string) =>
    configPaths.includes(path) || mayBePlan(path) || isFinishedPlan(path, isPlan) || isPlanFolder(path);
  const paths = files.flatMap(({ path, from = path }) => [path, from]);
  if (!isWhole || paths.some(matters) || needingPlan(paths, settings["require-plan"], isPlan).length > 0)
    return undefined;

  const isLinking = settings.implementation !== "off";
  const texts = [pull.description, ...commits.map(({ message }) => message)];
  const lines =
    isLinking &&
    texts.some((text) => /plan|\.md/i.test(text)) &&
    (await import("../change/implementation/plan-lines.ts"));
  if (lines && texts.some((text) => lines.planLinesIn(text, context.repositoryUrl).length > 0))
    return undefined;
  // An older checkout may lack a config that the base branch has, so the other config paths are tried too. Such a
  // config could make a document a plan, or require a plan for code.
  const isOnlyConfig = config?.path === configPaths[0] || (isConfigKnown && !paths.some(isProse));
  const otherConfigs = isOnlyConfig ? [] : configPaths.filter((path) => path !== likeliest);
  const noHint = (error: unknown): Hint => {
    context.log(`could not look for a merged plan that this resembles: ${messageOf(error)}`);
    return {};
  };
  const [now, thread, statuses, { hint, nothingToReview } = {}, ...doubts] = await Promise.all([
    readPullRequest(api, pull.number),
    size.hasComments ? Thread.read(api, pull.number) : undefined,
    context.statusOn(pull.head).now(),
    isLinking ? hintFromCheckout(files, texts, isPlan, context).catch(noHint) : undefined,
    mayBeBehindLink(workspace, paths, settings.plans),
    ...otherConfigs.map((path) => readConfig(api, path, pull.baseBranch)),
  ]);
  const hasHistory =
    thread?.ownComment ||
    thread?.byPeople.some(({ body }) => /\/review-plan/i.test(body)) ||
    lastOfOtherPulls(statuses, pull.number).length > 0;
  if (doubts.some(Boolean) || hasHistory || !isDeepStrictEqual(now, pull)) return undefined;
  return { ...resultOf([]), nothingToReview, notices: hint ? [hint] : undefined };
}

/** Whether a symlink makes one of the paths a plan, or leads into a submodule that is one of them. */
async function mayBeBehindLink(root: string, paths: string[], globs: string[]): Promise<boolean> {
  const documents = paths.filter(isProse);
  const mayBeSubmodule = checkoutHas(root, ".gitmodules") && !paths.every(hasKnownExtension);
  if (documents.length === 0 && !mayBeSubmodule) return false;
  const links = await linksInCheckout(root);
  const isPlan = matcherThrough(links, globs);
  return (
    documents.some((path) => isPlan(path) || isFinishedPlan(path, isPlan)) ||
    [...links.keys()]
      .filter(planFolderMatcher(globs))
      .some((link) => paths.some((path) => `${links.get(link)}/`.startsWith(`${path}/`)))
  );
}

/** The change edits no plan, so the merged plans can be read from whichever commit is checked out. */
async function hintFromCheckout(
  files: ChangedFile[],
  texts: string[],
  isPlan: (path: string) => boolean,
  { workspace: root, repositoryUrl }: ActionContext,
) {
  const paths = files.map(({ path }) => path);
  const code = await codeAmong(paths, undefined, isPlan);
  const added = files.filter(({ isNew }) => isNew).map(({ path }) => path);
  const exists = (path: string) => !checkoutLacks(root, path);
  // Git finds nothing in a symlink, so only plain files are read.
  const checkout = {
    search: (query: Query) => searchCheckout(root, query),
    read: (path: string) => readFile(join(root, path)),
  };
  const documents = checkoutHas(root, ".git") ? checkout : undefined;
  return hintFor({ texts, repositoryUrl, code, added, isPlan, exists, documents });
}
