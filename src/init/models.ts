import type { Settings } from "../config/schema.ts";
import { type Keys, keyInputOf, keyVariableOf } from "../models/keys.ts";
import { DEFAULT_MODELS, providerOf } from "../models/names.ts";
import { missingVariables } from "../models/provider.ts";
import { unique } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";
import { expression } from "./workflows.ts";

export interface ModelChoice {
  /** The repository's config, overridden by the flags. */
  settings: Settings;
  factsOnly: boolean;
  /** The keys only decide the default vendor, and are never written to a file. */
  keys: Keys;
  oidc?: boolean;
}

const fromVariables = (entries: string[][]) =>
  Object.fromEntries(entries.map(([name, variable = name]) => [name, expression(`vars.${variable}`)]));

/**
 * What the workflow needs for its models. The workflow always names them, so that a missing secret fails the gate
 * instead of letting a plan pass on the fact check alone.
 */
export function modelSetupFor(
  { settings, factsOnly, keys, oidc }: ModelChoice,
  howToAddSecret: (name: string) => string,
) {
  const isDefault = settings.model.length === 0 && !settings.roles.critic?.length;
  const byKey = DEFAULT_MODELS.filter(({ provider }) => keys[provider as keyof Keys]);
  const critics = isDefault ? [...byKey, ...DEFAULT_MODELS].slice(0, 1) : settings.model;
  const all = factsOnly ? [] : [...critics, ...Object.values(settings.roles).flat()];
  const labelsOf = (models: typeof all) => unique(models.map(({ provider, name }) => `${provider}/${name}`));
  const providers = unique(all.map(({ provider }) => providerOf(provider)));
  const baseUrl = settings["base-url"];
  const isSelfHosted = providers.some((provider) => provider.isSelfHosted);
  if (!baseUrl && isSelfHosted)
    throw new InputError("A compatible model needs its server's address. Give --base-url.");

  const keyless = providers.filter(({ key, variables }) => variables && (oidc || !key));
  if (oidc && keyless.length === 0)
    throw new InputError("--oidc needs a vendor's or a cloud's model. Name one with --model.");
  const keyed = providers.filter((provider) => !keyless.includes(provider));

  const inputs: Record<string, string> = {};
  if (!factsOnly && (isDefault || settings.overridden.includes("model")))
    inputs.model = labelsOf(critics).join(", ");
  if (baseUrl && settings.overridden.includes("base-url")) inputs["base-url"] = baseUrl;
  for (const { key } of keyed) if (key) inputs[keyInputOf(key)] = expression(`secrets.${keyVariableOf(key)}`);

  const secrets = keyed.flatMap(({ key, isSelfHosted }) => (key && !isSelfHosted ? keyVariableOf(key) : []));
  const logins = keyless.flatMap(({ login }) => login ?? []);
  const required = keyless.flatMap((provider) =>
    missingVariables(provider, () => false, isSelfHosted ? undefined : baseUrl),
  );
  const optional = providers.flatMap(({ optionalVariables = [] }) => optionalVariables);
  const toSet = unique([...logins.flatMap((login) => Object.values(login.inputs)), ...required]);
  const ifNeeded = optional.length > 0 ? `, and where needed ${optional.join(", ")}` : "";
  return {
    labels: labelsOf(all),
    job: {
      with: inputs,
      env: fromVariables([...required, ...optional].map((name) => [name])),
      logins: logins.map(({ uses, inputs }) => ({ uses, with: fromVariables(Object.entries(inputs)) })),
      mayGetIdToken: keyless.length > 0,
    },
    todo: [
      ...secrets.map(howToAddSecret),
      ...(keyless.length > 0
        ? [
            `Have the provider trust GitHub's OIDC tokens for this repository, on pull requests and the default branch. Then run gh variable set for ${toSet.join(", ")}${ifNeeded}.`,
          ]
        : []),
    ].map((text) => `${text} Until then a plan is INCOMPLETE; --model none checks the facts alone.`),
  };
}
