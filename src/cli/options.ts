import { readFileSync } from "node:fs";
import { DEFAULT_CONFIG_PATHS } from "../config/defaults.ts";
import { type ConfigFile, configIn } from "../config/file.ts";
import { hasUntrustedBaseUrl, loadSettings } from "../config/load.ts";
import type { ModelName, Settings } from "../config/schema.ts";
import type { ReviewOptions } from "../review/options.ts";
import { Spending } from "../review/spending.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { keysOf, log } from "./runtime.ts";
import type { Scope } from "./scope.ts";
import { readerIn } from "./shared-config.ts";

export interface SettingFlags {
  repo: string;
  failOn?: string;
  config?: string;
  model?: string[];
  baseUrl?: string;
  depth?: string;
  authorModel?: string;
  dependencies?: string[];
  /** Set by the hook and the MCP server, which run in whatever repository the agent is started in. */
  isUnattended?: boolean;
}

/** The error of the hook and the MCP server, which cannot trust the repository that the agent was started in. */
export const UNCONFIRMED_BASE_URL =
  "No plan is sent to a base-url that only the repository's config names. Pass --base-url to confirm it.";

const COMMAND = /^command\/(.*)/is;

/** The settings and the reviewers that a command line asks for. A `command/` reviewer runs in `folder`. */
export async function reviewOptionsFor(
  scope: Scope,
  flags: SettingFlags,
  useModels: boolean,
  folder?: () => string,
): Promise<ReviewOptions> {
  const config = await configFor(scope, flags);
  if (config?.notice) log(scope.runtime, config.notice);
  const settings = await settingsFor(scope, config, flags, useModels);
  const teamFor = useModels
    ? await (await import("./team.ts")).teamFactoryIn(scope, settings, flags, folder)
    : undefined;
  return {
    settings,
    teamFor,
    dependencies: dependencyAccess(scope, settings, flags),
    spending: new Spending(),
    clock: scope.runtime.clock,
    progress: (message) => log(scope.runtime, message),
  };
}

export async function configFor(
  { runtime, configTree }: Scope,
  { config: path }: SettingFlags,
): Promise<ConfigFile | undefined> {
  if (!path) return configIn(configTree, DEFAULT_CONFIG_PATHS);
  try {
    return { path, bytes: readFileSync(runtime.fromCwd(path)) };
  } catch (error) {
    throw new InputError(
      `Cannot read the config ${path} (${messageOf(error)}). Give --config the path of a YAML file.`,
    );
  }
}

/** With `useModels`, the user's own config is read too. */
export async function settingsFor(
  scope: Scope,
  file: ConfigFile | undefined,
  flags: SettingFlags,
  useModels: boolean,
): Promise<Settings> {
  const settings = await withFlags(scope, file, flags);
  if (!useModels) return settings;
  const { runtime } = scope;
  const { withUserDefaults } = await import("../config/user.ts");
  return withUserDefaults(settings, flags, { ...keysOf(runtime), env: runtime.env });
}

async function withFlags(scope: Scope, file: ConfigFile | undefined, flags: SettingFlags): Promise<Settings> {
  const overrides = {
    model: flags.model?.filter((name) => !COMMAND.test(name)),
    "base-url": flags.baseUrl,
    depth: flags.depth,
    "author-model": flags.authorModel,
    dependencies: flags.dependencies,
    "fail-on": flags.failOn,
  };
  const settings = await loadSettings(file, overrides, (key) => `--${key}`, readerIn(scope), true);
  if (!flags.model?.some((name) => COMMAND.test(name))) return settings;

  const named = [...settings.model];
  const model = flags.model.flatMap((typed): ModelName[] => {
    const name = COMMAND.exec(typed)?.[1]?.trim();
    if (name === "")
      throw new InputError("--model command/ names no command. Write --model 'command/COMMAND'.");
    return name ? [{ provider: "command", name }] : named.splice(0, 1);
  });
  return { ...settings, model, overridden: [...settings.overridden, "model"] };
}

/**
 * How models may read dependencies. A repository's config is untrusted, so it may neither name folders outside the
 * repository nor have dependencies sent to its own base-url.
 */
function dependencyAccess({ checkout, runtime }: Scope, settings: Settings, flags: SettingFlags) {
  const isConfirmed = Boolean(flags.dependencies || flags.config);
  if (settings.dependencies?.length === 0 || (hasUntrustedBaseUrl(settings, flags) && !isConfirmed))
    return undefined;
  return {
    root: checkout.workTree,
    folders: settings.dependencies,
    mayLeaveRoot: isConfirmed,
    clientEnv: runtime.env,
  };
}
