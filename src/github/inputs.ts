import { getInput, setSecret } from "@actions/core";
import { DEFAULT_CONFIG_PATH } from "../config/defaults.ts";
import type { ConfigFile } from "../config/file.ts";
import { INPUT_KEYS, loadSettings } from "../config/load.ts";
import type { Overrides } from "../config/settings.ts";
import { keyInputOf, keysFrom, keyVariableOf } from "../models/keys.ts";
import type { Credentials } from "../models/providers.ts";

export interface Inputs {
  token: string;
  /** The status context, and the key of the comment. */
  name: string;
  configPath: string;
  /** The result of the job that ran the tests. */
  tests: string;
  overrides: Overrides;
  credentials: Credentials;
}

/** An empty input is unset: that is what a missing secret expands to. */
export function readInputs(): Inputs {
  const secret = (input: string, variable: string) => {
    const value = getInput(input) || process.env[variable]?.trim();
    if (value) setSecret(value);
    return value || undefined;
  };

  return {
    token: secret("github-token", "GITHUB_TOKEN") ?? "",
    name: getInput("name") || "plangate",
    configPath: getInput("config").replace(/^\.\//, "") || DEFAULT_CONFIG_PATH,
    tests: getInput("tests"),
    overrides: Object.fromEntries(INPUT_KEYS.map((key) => [key, getInput(key)])),
    credentials: {
      ...keysFrom((vendor) => secret(keyInputOf(vendor), keyVariableOf(vendor))),
      // The config comes from the base branch, which only maintainers can change.
      trustBaseUrl: true,
    },
  };
}

export function settingsFrom(file: ConfigFile | undefined, { overrides }: Inputs) {
  return loadSettings(file, overrides, (key) => `The input "${key}"`);
}
