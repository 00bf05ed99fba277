import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { areDefaultPlans, DEFAULT_PLANS, planMatcher } from "../config/globs.ts";
import type { Settings } from "../config/schema.ts";
import { type Keys, keyInputOf, keyVariableOf } from "../models/keys.ts";
import { DEFAULT_MODELS } from "../models/providers.ts";
import { unique } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";
import { count, decode } from "../util/text.ts";
import { findLayout } from "./layouts.ts";
import { isReference, PLACEHOLDER, REPLACE_PLACEHOLDER } from "./reference.ts";
import { MAIN_WORKFLOW, plangateStepIn, type Step } from "./step.ts";
import { expression, forkWorkflow, forkWorkflowFor, mainWorkflow } from "./workflows.ts";
import { writeAll } from "./write.ts";

const FORKS = ".github/workflows/plangate-forks.yml";

export interface Setup {
  root: string;
  paths: string[];
  /** The repository's config, under the flags. */
  settings: Settings;
  factsOnly: boolean;
  /** The user's own, which choose the default vendor. They are never written. */
  keys: Keys;
  uses: string;
  forks: boolean;
  force: boolean;
}

/** Writes the workflows, and returns what to tell the user. */
export function init(setup: Setup): string[] {
  const { paths, settings, forks } = setup;
  const main = join(setup.root, MAIN_WORKFLOW);
  const existing = statSync(main, { throwIfNoEntry: false })?.isFile() ? decode(readFileSync(main)) : "";
  const kept = plangateStepIn(existing)?.uses ?? "";
  const uses = setup.uses === PLACEHOLDER && isReference(kept) ? kept : setup.uses;
  const followUp = forks && !setup.force && forkWorkflowFor(existing);
  if (followUp)
    return [
      ...writeAll({ [FORKS]: followUp }, setup),
      `It takes its settings from ${MAIN_WORKFLOW}, which is unchanged.`,
    ];

  const hasOwnPlans = !areDefaultPlans(settings.plans);
  const layout = hasOwnPlans
    ? { amount: paths.filter(planMatcher(settings.plans)).length }
    : findLayout(paths);
  const models = modelInputs(setup);
  const step: Step = {
    uses,
    with: { ...models.inputs, ...(layout.globs && { plans: `${layout.globs.join("\n")}\n` }) },
  };
  const written = writeAll(
    { [MAIN_WORKFLOW]: mainWorkflow(step), ...(forks && { [FORKS]: forkWorkflow(step) }) },
    setup,
  );

  const where = hasOwnPlans
    ? "where the config says"
    : `in ${layout.globs ? `${layout.globs.filter((glob) => !DEFAULT_PLANS.includes(glob)).join(", ")} and ` : ""}folders named plans/`;
  const todo = [
    ...(uses === PLACEHOLDER ? [REPLACE_PLACEHOLDER] : []),
    ...models.secrets.map(
      (name) =>
        `Add the secret: gh secret set ${name}. Until then a plan is INCOMPLETE; --model none checks the facts alone.`,
    ),
    "Merge the workflow. Comment commands work once it is on the default branch.",
    'To block merges, require the status "plangate": Settings > Rules > Rulesets > Require status checks to pass. It is offered once it has run.',
  ];
  return [
    ...written,
    ...(uses === setup.uses
      ? []
      : [`Action: ${uses}, as the workflow had it. To name another, give --uses.`]),
    `Plans: ${layout.amount > 0 ? count(layout.amount, "file") : "none yet"}, ${where}.`,
    `Model: ${models.labels.join(", ") || "none, so only the facts are checked"}.`,
    "",
    "Next:",
    ...todo.map((text, index) => `${index + 1}. ${text}`),
    ...(forks || existsSync(join(setup.root, FORKS))
      ? []
      : [
          "",
          "Pull requests from forks get no status from this workflow. If you take them, run this again with --forks.",
        ]),
  ];
}

/** The model is named, so that a missing secret closes the gate rather than passing a plan on its facts. */
function modelInputs({ settings, factsOnly, keys }: Setup) {
  const inRoles = Object.values(settings.roles).flat();
  const isDefault = settings.model.length === 0 && !settings.roles.critic?.length;
  const byKey = DEFAULT_MODELS.find(({ provider }) => keys[provider]) ?? DEFAULT_MODELS[0];
  const critics = isDefault ? [byKey] : settings.model;
  const all = factsOnly ? [] : [...critics, ...inRoles];
  const labelsOf = (models: typeof all) => unique(models.map(({ provider, name }) => `${provider}/${name}`));
  const baseUrl = settings["base-url"];
  if (!baseUrl && all.some(({ provider }) => provider === "compatible"))
    throw new InputError("A compatible model needs its server's address. Give --base-url.");

  const inputs: Record<string, string> = {};
  if (!factsOnly && (isDefault || settings.overridden.includes("model")))
    inputs.model = labelsOf(critics).join(", ");
  if (baseUrl && settings.overridden.includes("base-url")) inputs["base-url"] = baseUrl;
  for (const { provider } of all)
    inputs[keyInputOf(provider)] = expression(`secrets.${keyVariableOf(provider)}`);
  const secrets = unique(
    all.filter(({ provider }) => provider !== "compatible").map(({ provider }) => keyVariableOf(provider)),
  );
  return { inputs, secrets, labels: labelsOf(all) };
}
