import type { Settings } from "../config/schema.ts";
import { isSameAction, type StepInWorkflow } from "../init/step.ts";
import { keyInputOf, keyVariableOf } from "../models/keys.ts";
import { DEFAULT_MODELS, providerOf } from "../models/names.ts";
import { missingVariables } from "../models/provider.ts";
import { unique } from "../util/collections.ts";

const NO_ID_TOKEN = 'Its permissions lack "id-token: write", which a sign-in with no key needs.';

/**
 * Finds what a workflow lacks to reach its models. Missing cloud credentials are only a warning, because a runner may
 * have its own.
 */
export function checkSignIn(
  { with: inputs = {}, env, logins, mayGetIdToken }: StepInWorkflow,
  settings: Settings,
) {
  const given = Object.keys(inputs).map((name) => name.toLowerCase());
  const isSet = (variable: string) => variable in env;
  const named = [...settings.model, ...Object.values(settings.roles).flat()];
  const byOidc = DEFAULT_MODELS.filter(({ provider }) => providerOf(provider).variables?.some(isSet));
  const problems: string[] = [];
  const warnings: string[] = [];

  for (const name of unique((named.length > 0 ? named : byOidc).map(({ provider }) => provider))) {
    const provider = providerOf(name);
    const { key, login, variables = [] } = provider;
    if (provider.isSelfHosted || (key && (given.includes(keyInputOf(key)) || isSet(keyVariableOf(key)))))
      continue;
    const missing = missingVariables(provider, isSet, settings["base-url"]);
    if (login) {
      const step = logins.find(({ uses }) => isSameAction(uses, login.uses));
      if (!step)
        warnings.push(
          `no earlier step signs in for ${name}. Unless the job has credentials, add one that uses ${login.uses}`,
        );
      else if (!step.with?.[login.keyInput] && !mayGetIdToken) problems.push(NO_ID_TOKEN);
      // A login step exports the variables that it was given, such as the region.
      const unset = missing.filter((variable) => !step || !Object.values(login.inputs).includes(variable));
      if (unset.length > 0) warnings.push(`${name} needs ${unset.join(" and ")}. Add that to the step's env`);
    } else if (key && !variables.some(isSet)) {
      problems.push(
        `A model of ${name} is named, but the input ${keyInputOf(key)} is not given. To use no key: plangate init --oidc.`,
      );
    } else if (key) {
      if (missing.length > 0)
        problems.push(`The step's env lacks ${missing.join(" and ")}, which ${name} needs with no key.`);
      const hasOwnToken = Object.keys(env).some((variable) => variable.includes("_IDENTITY_TOKEN"));
      if (!mayGetIdToken && !hasOwnToken) problems.push(NO_ID_TOKEN);
    }
  }
  return { problems: unique(problems), warnings };
}
