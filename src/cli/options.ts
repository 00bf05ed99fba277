import { readFileSync } from "node:fs";
import { reviewersIn } from "../config/reviewers.ts";
import type { ModelName, Settings } from "../config/schema.ts";
import { configIn, DEFAULT_CONFIG_PATH, resolveSettings } from "../config/settings.ts";
import { InputError, messageOf } from "../errors.ts";
import type { Options } from "../jobs/job.ts";
import { commandModel } from "../loop/command-model.ts";
import { castingFor } from "../review/cast.ts";
import type { DependencyAccess } from "../review/dependencies.ts";
import { keysInEnvironment } from "./keys.ts";
import { say } from "./say.ts";
import type { Scope } from "./scope.ts";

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
  folder = () => scope.checkout.workTree ?? flags.repo,
): Promise<Options> {
  const settings = await settingsFor(scope, flags);
  const credentials = {
    ...keysInEnvironment(),
    trustBaseUrl: Boolean(flags.baseUrl || flags.config),
    fromCommand: (command: string) => commandModel(command, folder),
  };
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
    model: flags.model?.filter((name) => !COMMAND.test(name)),
    "base-url": flags.baseUrl,
    depth: flags.depth,
    "author-model": flags.authorModel,
    dependencies: flags.dependencies,
    "fail-on": flags.failOn,
  };
  const settings = resolveSettings(file, overrides, (key) => `--${key}`);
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
