import { readFileSync } from "node:fs";
import { reviewersIn } from "../config/reviewers.ts";
import type { Settings } from "../config/schema.ts";
import { configIn, DEFAULT_CONFIG_PATH, resolveSettings } from "../config/settings.ts";
import { InputError, messageOf } from "../errors.ts";
import type { Options } from "../jobs/job.ts";
import { castingFor } from "../review/cast.ts";
import type { DependencyAccess } from "../review/dependencies.ts";
import { keysInEnvironment } from "./keys.ts";
import { say } from "./say.ts";
import type { Scope } from "./scope.ts";

export interface SettingFlags {
  failOn?: string;
  config?: string;
  model?: string[];
  baseUrl?: string;
  depth?: string;
  authorModel?: string;
  dependencies?: string[];
}

/** The settings and the reviewers that a command line asks for. */
export async function optionsFor(scope: Scope, flags: SettingFlags, useModels: boolean): Promise<Options> {
  const settings = await settingsFor(scope, flags);
  const credentials = { ...keysInEnvironment(), trustBaseUrl: Boolean(flags.baseUrl || flags.config) };
  const casting = useModels
    ? castingFor(settings, credentials, await reviewersIn(rulesTree(scope), settings))
    : undefined;
  return { settings, casting, dependencies: dependencyAccess(scope, settings, flags), progress: say };
}

/** As in a pull request, a change cannot rewrite the rules that it is judged by. */
function rulesTree({ store, base, head }: Scope) {
  return store.tree(base ?? head);
}

async function settingsFor(scope: Scope, flags: SettingFlags): Promise<Settings> {
  const file = flags.config
    ? readConfig(flags.config)
    : await configIn(rulesTree(scope), DEFAULT_CONFIG_PATH);
  const overrides = {
    model: flags.model,
    "base-url": flags.baseUrl,
    depth: flags.depth,
    "author-model": flags.authorModel,
    dependencies: flags.dependencies,
    "fail-on": flags.failOn,
  };
  return resolveSettings(file, overrides, (key) => `--${key}`);
}

/** A cloned repository's config may not open the rest of the disk, nor choose both what is read and who gets it. */
function dependencyAccess(
  { checkout }: Scope,
  settings: Settings,
  flags: SettingFlags,
): DependencyAccess | undefined {
  const isConfirmed = Boolean(flags.dependencies || flags.config);
  if (!checkout.workTree || (settings["base-url"] && !flags.baseUrl && !isConfirmed)) return undefined;
  return { root: checkout.workTree, folders: settings.dependencies, mayLeaveRoot: isConfirmed };
}

function readConfig(path: string) {
  try {
    return { path, bytes: readFileSync(path) };
  } catch (error) {
    throw new InputError(
      `Cannot read the config ${path} (${messageOf(error)}). Give --config the path of a YAML file.`,
    );
  }
}
