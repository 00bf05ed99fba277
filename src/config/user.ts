import { readFileSync, statSync } from "node:fs";
import type { Keys } from "../models/keys.ts";
import { providerOf } from "../models/names.ts";
import { isSetUp } from "../models/provider.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { userPath } from "../util/user-folders.ts";
import { withinLimits } from "./limits.ts";
import { hasUntrustedBaseUrl } from "./load.ts";
import type { ModelName, Settings, UserSettings } from "./schema.ts";

export async function userSettings(env: NodeJS.ProcessEnv): Promise<UserSettings> {
  const path = userPath("config", "config.yml", env);
  const bytes = path && read(path);
  return bytes ? (await import("./settings.ts")).userSettingsIn({ path, bytes }) : { model: [] };
}

/** Adds the user's own config. With `isUnattended`, that also limits what a repository's config can spend. */
export async function withUserDefaults(
  given: Settings,
  flags: { config?: string; isUnattended?: boolean },
  credentials: Keys & { env: NodeJS.ProcessEnv },
): Promise<Settings> {
  const own = await userSettings(credentials.env);
  // Naming a config with --config confirms it.
  const isBounded = flags.isUnattended && !flags.config;
  return withUsersModel(isBounded ? withinLimits(given, own) : given, own, flags, credentials);
}

/** The user's default model is used unless a flag names a model, or the repository names ones that can run here. */
function withUsersModel(
  given: Settings,
  { model, "base-url": baseUrl }: UserSettings,
  flags: { config?: string },
  { env, ...keys }: Keys & { env: NodeJS.ProcessEnv },
): Settings {
  const isUntrusted = hasUntrustedBaseUrl(given, flags);
  const hasOwnAddress = Boolean(baseUrl) && (isUntrusted || !given["base-url"]);
  const served = hasOwnAddress && model.length > 0 ? model.map(({ provider }) => provider) : undefined;
  const settings = hasOwnAddress
    ? { ...given, "base-url": baseUrl, baseUrlFor: served, overridden: [...given.overridden, "base-url"] }
    : given;
  if (model.length === 0 || given.overridden.includes("model")) return settings;

  const canRun = ({ provider }: ModelName) => {
    if (isUntrusted) return false;
    // Behind a gateway, the user's key belongs to the gateway, and must not go to a vendor that a repository names.
    if (served) return served.some((name) => name === provider);
    const own = providerOf(provider);
    return own.isSelfHosted ? Boolean(settings["base-url"]) : isSetUp(own, keys, env);
  };
  const { critic = [], ...others } = given.roles;
  const isRunnable = [...given.model, ...critic, ...Object.values(others)].every(canRun);
  if (isRunnable && given.model.length + critic.length > 0) return settings;
  return {
    ...settings,
    model,
    overridden: [...settings.overridden, "model"],
    roles: isRunnable ? given.roles : {},
    "base-url": isUntrusted ? baseUrl : settings["base-url"],
  };
}

function read(path: string): Buffer | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false }) && readFileSync(path);
  } catch (error) {
    throw new InputError(`Cannot read ${path} (${messageOf(error)}). Make it a file that you can read.`);
  }
}
