import { DEFAULTS } from "./defaults.ts";
import type { ConfigFile } from "./file.ts";
import type { Settings } from "./schema.ts";
import type { Overrides } from "./settings.ts";

/** Like `resolveSettings`, but avoids loading Zod and YAML if nothing is set. */
export async function loadSettings(
  file: ConfigFile | undefined,
  overrides: Overrides,
  describe: (key: string) => string,
): Promise<Settings> {
  if (file || Object.values(overrides).some((value) => value?.length))
    return (await import("./settings.ts")).resolveSettings(file, overrides, describe);
  return { ...DEFAULTS, model: [], roles: {}, prices: {}, rules: {}, ignore: [], overridden: [] };
}
