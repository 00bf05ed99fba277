import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { context } from "@actions/github";
import { codeAmong } from "../change/implementation/code.ts";
import { hintFor } from "../change/implementation/hint.ts";
import { DEFAULT_CONFIG_PATH } from "../config/defaults.ts";
import type { ConfigFile } from "../config/file.ts";
import { planMatcher, unarchived } from "../config/globs.ts";
import { settingsFrom } from "../config/inputs.ts";
import { EMPTY_LEDGER } from "../ledger/ledger.ts";
import { type Query, searchCheckout } from "../repo/search.ts";
import { isProse } from "../util/file-kinds.ts";
import { resultOf } from "../verdict/decide.ts";
import type { Result } from "../verdict/schema.ts";
import type { Bot } from "./bot.ts";
import { statusOf } from "./client.ts";
import { type PullRequest, repositoryUrl, workspace } from "./pull-request.ts";
import { withTestResult } from "./tests.ts";

// Most pull requests have no plan, which the API can show without a fetch. This only ever says "certainly none":
// any doubt or error leaves the pull request to the full run, which reads it from git.

const PAGE = 100;
/** With these, a run makes at most eight calls. */
const MOST_FILES = 2 * PAGE;
const MOST_COMMITS = PAGE - 1;

interface ChangedFile {
  filename: string;
  previous_filename?: string;
  status: string;
}

/** The result of a pull request that edits and names no plan, and has no comment or command of ours. */
export function resultWithoutPlan(pull: PullRequest, bot: Bot): Promise<Result | undefined> {
  const isTooLarge = pull.size.files > MOST_FILES || pull.size.commits > MOST_COMMITS;
  return context.eventName === "issue_comment" || isTooLarge
    ? Promise.resolve(undefined)
    : examine(pull, bot).catch(() => undefined);
}

async function examine(pull: PullRequest, bot: Bot): Promise<Result | undefined> {
  const { hasty: client, inputs } = bot;
  const request = { ...context.repo, pull_number: pull.number, per_page: PAGE };
  const [files, { data: commits }, config] = await Promise.all([
    client.paginate(client.pulls.listFiles, request),
    client.pulls.listCommits(request),
    configOnBase(pull, bot),
  ]);
  const settings = await settingsFrom(config, inputs);
  // It throws on an input that the full run must report.
  withTestResult(EMPTY_LEDGER, inputs.tests, pull);
  // GitHub works the lists out a moment after a push.
  const isWhole =
    files.length >= pull.size.files &&
    commits.length <= MOST_COMMITS &&
    commits.some(({ sha }) => sha === pull.head);
  const isPlan = planMatcher(settings.plans);
  // A config that was not seen could make any document a plan.
  const mayBePlan = config || checkoutLacks(inputs.configPath) ? isPlan : isProse;
  const matters = (path: string) =>
    path === inputs.configPath || mayBePlan(path) || mayBePlan(unarchived(path) ?? path);
  if (
    !isWhole ||
    files.some((file) => matters(file.filename) || matters(file.previous_filename ?? file.filename))
  )
    return undefined;

  const linksPlans = settings.implementation !== "off";
  if (linksPlans && (await namesPlan([pull.description, ...commits.map(({ commit }) => commit.message)])))
    return undefined;
  const [now, hint] = await Promise.all([
    bot.snapshot(pull.number, client),
    linksPlans ? hintFromCheckout(files, isPlan).catch(() => undefined) : undefined,
  ]);
  const hasHistory = now.thread.sticky || now.thread.byPeople.some(({ body }) => /\/review-plan/i.test(body));
  if (hasHistory || !isDeepStrictEqual(now.pull, pull)) return undefined;
  return { ...resultOf([]), notices: hint ? [hint] : undefined };
}

async function configOnBase(
  { baseBranch }: PullRequest,
  { hasty: client, inputs }: Bot,
): Promise<ConfigFile | undefined> {
  const path = inputs.configPath;
  try {
    const { data } = await client.repos.getContent({ ...context.repo, path, ref: baseBranch });
    if (!("type" in data) || data.type !== "file" || data.encoding !== "base64")
      throw new Error(`${path} is no plain file`);
    return { path, bytes: Buffer.from(data.content, "base64") };
  } catch (error) {
    if (statusOf(error) === 404 && path === DEFAULT_CONFIG_PATH) return undefined;
    throw error;
  }
}

/** GitHub also says 404 of what it will not show, so that alone does not prove a file absent. */
function checkoutLacks(path: string): boolean {
  const has = (name: string) => existsSync(join(workspace(), name));
  return has(".git") && !has(".git/info/sparse-checkout") && !has(path);
}

async function namesPlan(texts: string[]): Promise<boolean> {
  if (!texts.some((text) => /plan/i.test(text))) return false;
  const { planLinesIn } = await import("../change/implementation/plan-lines.ts");
  return texts.some((text) => planLinesIn(text, repositoryUrl()).length > 0);
}

/** The change edits no plan, so whatever commit is checked out has the merged ones. */
async function hintFromCheckout(files: ChangedFile[], isPlan: (path: string) => boolean) {
  const root = workspace();
  if (!existsSync(join(root, ".git"))) return undefined;
  const code = await codeAmong(
    files.map(({ filename }) => filename),
    undefined,
    isPlan,
  );
  const added = files
    .filter(({ status }) => status === "added" || status === "renamed")
    .map(({ filename }) => filename);
  // Git finds nothing in a link, so only plain files are read.
  const merged = {
    search: (query: Query) => searchCheckout(root, query),
    read: (path: string) => readFile(join(root, path)),
  };
  return hintFor(merged, { code, added }, isPlan);
}
