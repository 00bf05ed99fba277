import { isDeepStrictEqual } from "node:util";
import { Change } from "../change/change.ts";
import { DEFAULTS } from "../config/defaults.ts";
import { configIn } from "../config/file.ts";
import { settingsFrom, settingsWithoutShared } from "../config/load.ts";
import { definitionPaths, definitionsIn } from "../config/reviewers.ts";
import type { Settings } from "../config/schema.ts";
import type { SharedReader } from "../config/shared.ts";
import { isTemporary } from "../forge/errors.ts";
import { fetchChange } from "../repo/fetch.ts";
import { causesOf, InputError, messageOf } from "../util/errors.ts";
import { decode } from "../util/text.ts";
import { readConfig } from "./api.ts";
import type { ActionContext } from "./context.ts";
import type { PullRequest } from "./pull-request.ts";
import type { Policy } from "./waivers.ts";

export interface Setup {
  change: Change;
  settings: Settings;
  policy: Policy;
  /** `notes` go into each review, and `notices` into the result as a whole. */
  notes: string[];
  notices: string[];
}

/** Reads the change and the settings that apply to it. It returns a failure instead of throwing. */
export async function readSetup(
  pull: PullRequest,
  context: ActionContext,
): Promise<Setup | { error: unknown; policy: Policy }> {
  try {
    const change = await readChange(pull, context);
    const read = await baseSettings(change, context);
    return { change, ...read, policy: read.settings };
  } catch (error) {
    return { error, policy: await policyAfterFailure(pull, context) };
  }
}

/** Reads only the waiver settings, or an author could get round `waivers: others` by making the run fail. */
async function policyAfterFailure({ baseBranch }: PullRequest, context: ActionContext): Promise<Policy> {
  const { api, inputs, sharedReader } = context;
  const unknown = { "skip-label": DEFAULTS["skip-label"], waivers: "unknown" } as const;
  const read = (path: string) => readConfig(api, path, baseBranch);
  const configs = await Promise.all(inputs.configPaths.map(read)).catch(() => undefined);
  if (!configs) return unknown;
  const config = configs.find(Boolean);
  if (!config) return DEFAULTS;
  const { settingsWrittenIn } = await import("../config/settings.ts");
  const mayRestrict = /waiver|extends/.test(decode(config.bytes));
  return (
    settingsFrom(config, { ...inputs, overrides: {} }, sharedReader)
      // The repository's own keys override a shared config's, so they apply even if that cannot be read.
      .catch((): Policy => ({ ...unknown, ...settingsWrittenIn(config) }))
      .catch(() => (mayRestrict ? unknown : { ...unknown, waivers: DEFAULTS.waivers }))
  );
}

async function readChange({ head, baseBranch }: PullRequest, context: ActionContext): Promise<Change> {
  const { workspace, serverUrl, cloneUrl: url, inputs } = context;
  const basic = Buffer.from(`x-access-token:${inputs.token}`).toString("base64");
  const credential = { origin: serverUrl, header: `AUTHORIZATION: basic ${basic}` };
  const { store, base } = await fetchChange({ workspace, url, credential, baseBranch, head });
  return Change.between(store, base, head);
}

/** The base branch's settings, so that a change cannot rewrite the rules that it is judged by. */
async function baseSettings(change: Change, { inputs, sharedReader }: ActionContext) {
  const { configPaths, namedConfig } = inputs;
  const configAt = (commit: string) => configIn(change.store.tree(commit), configPaths);
  const config = await configAt(change.base);
  const edited = configPaths.filter((name) => change.files.some(({ path }) => path === name));

  if (edited.length === 0) {
    if (!config && namedConfig)
      throw new InputError(
        `The config ${namedConfig} is not on the base branch. Add it, or correct the "config" input.`,
      );
    return {
      settings: await settingsFrom(config, inputs, sharedReader),
      notes: [],
      notices: config?.notice ? [config.notice] : [],
    };
  }
  // Once merged, a broken config would stop every pull request, the one that fixes it included.
  const proposed = await configAt(change.head);
  // The shared config that the proposed one extends is not read, or its author could choose where the token goes.
  const { extends: extended } = await settingsWithoutShared(proposed, inputs);
  const own = await settingsWithoutShared(config, inputs).catch(() => undefined);
  const unread =
    extended &&
    !isDeepStrictEqual(extended, own?.extends) &&
    `What the proposed config extends was not read. If that is wrong, every later pull request fails, so run \`plangate doctor\` before you merge.`;
  const notices = [proposed?.notice, unread].filter((notice) => typeof notice === "string");
  try {
    const notes = [`This pull request edits ${edited.join(" and ")}. The base branch's settings were used.`];
    return { settings: await settingsFrom(config, inputs, sharedReader), notes, notices };
  } catch (error) {
    // A temporary failure still stops the run, so that an outage cannot switch the shared rules off.
    if (change.files.length > 1 || causesOf(error).some(isTemporary)) throw error;
    // Use the readable part of the base branch's config. The proposed one could send the API keys anywhere.
    const settings = own ?? (await settingsFrom(undefined, inputs));
    const passed = `This pull request changes only the config, so it was not stopped by this: ${messageOf(error)}`;
    return { settings, notes: [], notices: [...notices, passed] };
  }
}

/** The base branch's reviewer definitions, so that a change cannot rewrite its own reviewers. */
export async function baseDefinitions(
  { store, base, head, mergeBase }: Change,
  settings: Settings,
  reader: SharedReader,
) {
  const { definitions, notes } = await definitionsIn(store.tree(base), settings, reader);
  for (const path of definitionPaths(settings)) {
    const [before, after] = await Promise.all(
      [mergeBase, head].map((commit) => store.tree(commit).bytesThroughLinks(path)),
    );
    if (String(before) !== String(after))
      notes.push(`This pull request edits ${path}. The base branch's reviewers were used.`);
  }
  return { definitions, notes };
}
