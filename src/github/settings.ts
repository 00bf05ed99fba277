import type { Change } from "../change/change.ts";
import { DEFAULT_CONFIG_PATH } from "../config/defaults.ts";
import { type ConfigFile, configIn } from "../config/file.ts";
import { settingsFrom } from "../config/inputs.ts";
import { type Definitions, definitionPaths, definitionsIn } from "../config/reviewers.ts";
import type { Settings } from "../config/schema.ts";
import { InputError } from "../util/errors.ts";
import type { Inputs } from "./inputs.ts";

/** The base branch's settings, so that a change cannot rewrite the rules that it is judged by. */
export async function settingsFor(
  change: Change,
  inputs: Inputs,
): Promise<{ settings: Settings; notes: string[] }> {
  const { configPath } = inputs;
  const resolve = (file: ConfigFile | undefined) => settingsFrom(file, inputs);
  const configAt = (commit: string) => configIn(change.store.tree(commit), configPath);
  const config = await configAt(change.base);

  if (!change.files.some(({ path }) => path === configPath)) {
    if (!config && configPath !== DEFAULT_CONFIG_PATH) {
      throw new InputError(
        `The config ${configPath} is not on the base branch. Add it, or correct the "config" input.`,
      );
    }
    return { settings: await resolve(config), notes: [] };
  }
  // Once merged, a broken config would stop every pull request, the one that mends it included.
  await resolve(await configAt(change.head));
  try {
    return {
      settings: await resolve(config),
      notes: [`This pull request edits ${configPath}. The base branch's settings were used.`],
    };
  } catch (error) {
    if (change.files.length > 1) throw error;
    // The defaults stand in. The proposed config never does: it could send the keys anywhere.
    return { settings: await resolve(undefined), notes: [] };
  }
}

/** The base branch's reviewer definitions, for the same reason. */
export async function reviewersFor(
  { store, base, head, mergeBase }: Change,
  settings: Settings,
): Promise<Definitions> {
  const { definitions, notes } = await definitionsIn(store.tree(base), settings);
  for (const path of definitionPaths(settings)) {
    const [before, after] = await Promise.all(
      [mergeBase, head].map((commit) => store.tree(commit).bytesThroughLinks(path)),
    );
    if (String(before) !== String(after))
      notes.push(`This pull request edits ${path}. The base branch's reviewers were used.`);
  }
  return { definitions, notes };
}
