import { DEFAULT_CONFIG_PATH, DEFAULT_CONFIG_PATHS, DEFAULTS } from "./defaults.ts";
import type { ConfigFile } from "./file.ts";
import type { Settings } from "./schema.ts";
import type { Overrides } from "./settings.ts";
import type { SharedReader } from "./shared.ts";

/** Like `resolveSettings`, but follows `extends`, and avoids loading Zod and YAML if nothing is set. */
export async function loadSettings(
  file: ConfigFile | undefined,
  overrides: Overrides,
  describe: (key: string) => string,
  reader?: SharedReader,
  areUsersFlags = false,
): Promise<Settings> {
  if (!file && !Object.values(overrides).some((value) => value?.length))
    return { ...DEFAULTS, model: [], roles: {}, prices: {}, rules: {}, ignore: [], overridden: [] };
  const { resolveSettings } = await import("./settings.ts");
  const own = resolveSettings(file, overrides, describe, areUsersFlags);
  if (!file || !own.extends) return own;
  const shared = await (await import("./extends.ts")).sharedConfigs(file.path, own.extends, reader);
  return resolveSettings(file, overrides, describe, areUsersFlags, shared);
}

/** Whether only a repository's config names the `base-url`. Naming a config with `--config` confirms it. */
export function hasUntrustedBaseUrl(settings: Settings, flags: { config?: string }): boolean {
  return Boolean(settings["base-url"]) && !settings.overridden.includes("base-url") && !flags.config;
}

/** The settings that are also inputs of the Action. */
export const INPUT_KEYS = ["plans", "model", "base-url", "depth", "author-model", "fail-on"];

interface ConfigInputs {
  configPaths: string[];
  /** A path other than the default, which must exist. */
  namedConfig: string | undefined;
  overrides: Overrides;
}

/** The Action's inputs that affect the config. Both a run and `doctor` read them. */
export function configInputsOf(input: (name: string) => string): ConfigInputs {
  const path = input("config").replace(/^\.\//, "");
  const namedConfig = path === "" || path === DEFAULT_CONFIG_PATH ? undefined : path;
  return {
    configPaths: namedConfig ? [namedConfig] : DEFAULT_CONFIG_PATHS,
    namedConfig,
    overrides: Object.fromEntries(INPUT_KEYS.map((key) => [key, input(key)])),
  };
}

const describeInput = (key: string) => `The input "${key}"`;

/** The settings from a config and the Action's inputs. With no `reader`, a config that has `extends` is an error. */
export function settingsFrom(
  file: ConfigFile | undefined,
  { overrides }: ConfigInputs,
  reader?: SharedReader,
) {
  return loadSettings(file, overrides, describeInput, reader);
}

/** The settings without following `extends`. Throws if the config is not valid. */
export async function settingsWithoutShared(file: ConfigFile | undefined, { overrides }: ConfigInputs) {
  return (await import("./settings.ts")).resolveSettings(file, overrides, describeInput);
}
