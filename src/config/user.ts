import { readFileSync, statSync } from "node:fs";
import { InputError, messageOf } from "../util/errors.ts";
import { userPath } from "../util/user-folders.ts";
import type { Settings } from "./schema.ts";

/** Adds the default model from the user's own config, unless a flag or the repository names one. */
export async function withUserDefaults(settings: Settings, env: NodeJS.ProcessEnv): Promise<Settings> {
  if (settings.model.length > 0 || settings.roles.critic?.length) return settings;
  const path = userPath("config", "config.yml", env);
  const bytes = path && read(path);
  if (!bytes) return settings;
  const { model, "base-url": baseUrl } = (await import("./settings.ts")).userSettingsIn({ path, bytes });
  if (!baseUrl || settings.overridden.includes("base-url")) return { ...settings, model };
  return { ...settings, model, "base-url": baseUrl, overridden: [...settings.overridden, "base-url"] };
}

function read(path: string): Buffer | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false }) && readFileSync(path);
  } catch (error) {
    throw new InputError(`Cannot read ${path} (${messageOf(error)}). Make it a file that you can read.`);
  }
}
