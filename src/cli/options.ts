import { readFileSync } from "node:fs";
import { DEFAULT_CONFIG_PATH } from "../config/defaults.ts";
import { type ConfigFile, configIn } from "../config/file.ts";
import { loadSettings } from "../config/load.ts";
import type { ModelName, Settings } from "../config/schema.ts";
import type { DependencyAccess } from "../review/evidence/sources.ts";
import type { ReviewOptions } from "../review/options.ts";
import { SYSTEM_CLOCK } from "../util/clock.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { say } from "./say.ts";
import { rulesTree, type Scope } from "./scope.ts";

export interface SettingFlags {
  repo: string;
  failOn?: string;
  config?: string;
  model?: string[];
  baseUrl?: string;
  depth?: string;
  authorModel?: string;
  dependencies?: string[];
}

const COMMAND = /^command\/(.*)/is;

/** The settings and the reviewers that a command line asks for. `folder` is where a reviewer that is a command runs. */
export async function optionsFor(
  scope: Scope,
  flags: SettingFlags,
  useModels: boolean,
  folder?: () => string,
): Promise<ReviewOptions> {
  const settings = await settingsFrom(await configFor(scope, flags), flags);
  const teamFor = useModels
    ? await (await import("./casting.ts")).teamFactoryIn(scope, settings, flags, folder)
    : undefined;
  return {
    settings,
    teamFor,
    dependencies: dependencyAccess(scope, settings, flags),
    clock: SYSTEM_CLOCK,
    progress: say,
  };
}

export async function configFor(scope: Scope, flags: SettingFlags): Promise<ConfigFile | undefined> {
  return flags.config ? readConfig(flags.config) : configIn(rulesTree(scope), DEFAULT_CONFIG_PATH);
}

export async function settingsFrom(file: ConfigFile | undefined, flags: SettingFlags): Promise<Settings> {
  const overrides = {
    model: flags.model?.filter((name) => !COMMAND.test(name)),
    "base-url": flags.baseUrl,
    depth: flags.depth,
    "author-model": flags.authorModel,
    dependencies: flags.dependencies,
    "fail-on": flags.failOn,
  };
  const settings = await loadSettings(file, overrides, (key) => `--${key}`);
  if (!flags.model?.some((name) => COMMAND.test(name))) return settings;

  const named = [...settings.model];
  const model = flags.model.flatMap((written): ModelName[] => {
    const name = COMMAND.exec(written)?.[1]?.trim();
    if (name === "")
      throw new InputError("--model command/ names no command. Write --model 'command/COMMAND'.");
    return name ? [{ provider: "command", name }] : named.splice(0, 1);
  });
  return { ...settings, model, overridden: [...settings.overridden, "model"] };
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
