import { getInput, setSecret } from "@actions/core";
import { type ConfigInputs, configInputsOf } from "../config/inputs.ts";
import { keyInputOf, keysFrom, keyVariableOf } from "../models/keys.ts";
import type { Credentials } from "../models/providers.ts";

export interface Inputs extends ConfigInputs {
  token: string;
  /** The status context, and the key of the comment. */
  name: string;
  /** The result of the job that ran the tests. */
  tests: string;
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
    ...configInputsOf(getInput),
    tests: getInput("tests"),
    credentials: {
      ...keysFrom((vendor) => secret(keyInputOf(vendor), keyVariableOf(vendor))),
      // The config comes from the base branch, which only maintainers can change.
      trustBaseUrl: true,
    },
  };
}
