import { planMatcherIn } from "../change/plan-folders.ts";
import { configIn } from "../config/file.ts";
import { configInputsOf, INPUT_KEYS, settingsFrom } from "../config/load.ts";
import type { Settings } from "../config/schema.ts";
import {
  MAIN_WORKFLOW,
  namesPlangate,
  plangateStepIn,
  type StepInWorkflow,
  stepsInWorkflow,
} from "../init/step.ts";
import { isValidUses, PLACEHOLDER, REPLACE_PLACEHOLDER } from "../init/uses.ts";
import type { Tree } from "../repo/tree.ts";
import { closestChoice, didYouMean } from "../util/did-you-mean.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { count } from "../util/text.ts";
import type { Check } from "./checks.ts";
import { checkSignIn } from "./sign-in.ts";

export const INPUTS = [
  ...INPUT_KEYS,
  "github-token",
  "anthropic-api-key",
  "openai-api-key",
  "tests",
  "config",
  "name",
];
const EVENTS = ["pull_request", "pull_request_target", "workflow_run", "workflow_call"];
const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;

/** Checks each step that uses the Action, with its inputs applied to the config. Secrets cannot be checked. */
export async function checkWorkflows(tree: Tree): Promise<Check[]> {
  const checks: Check[] = [];
  for (const path of (await tree.paths()).filter((other) => WORKFLOW.test(other))) {
    const text = (await tree.lines(path))?.join("\n") ?? "";
    const named = stepsInWorkflow(text).filter(namesPlangate);
    const steps = named.length === 0 && path === MAIN_WORKFLOW ? [plangateStepIn(text)] : named;
    for (const step of steps)
      checks.push(
        await checkStep(path, step, tree).catch((error: unknown) => ({
          topic: "workflow",
          state: "problem",
          message: `${path}: ${messageOf(error)}`,
        })),
      );
  }
  return checks.length > 0
    ? checks
    : [{ topic: "workflow", state: "warning", message: "none runs plangate. To add one: plangate init" }];
}

async function checkStep(path: string, step: StepInWorkflow | undefined, tree: Tree): Promise<Check> {
  if (!step)
    throw new InputError(
      "It is not a valid workflow with a step of plangate's. Compare it with the one that plangate init writes.",
    );

  const written = (key: string) => String(step.with?.[key] ?? "").trim();
  // Only a run can tell what an expression stands for.
  const inputs = configInputsOf((key) => (written(key).includes("${{") ? "" : written(key)));
  const config = await configIn(tree, inputs.configPaths);
  if (!config && inputs.namedConfig) throw new InputError(`Its config ${inputs.namedConfig} is not there.`);
  const settings = await settingsFrom(config, inputs);
  const signIn = checkSignIn(step, settings);
  const problems = [...problemsOf(step), ...signIn.problems];
  if (problems.length > 0) throw new InputError(problems.join(" "));
  const plansBy = async ({ plans }: Settings) =>
    (await tree.paths()).filter(await planMatcherIn([tree], plans));
  const plans = await plansBy(settings);
  const agrees =
    String(plans) === String(await plansBy(await settingsFrom(config, { ...inputs, overrides: {} })));
  const keys = Object.keys(step.with ?? {}).filter((key) => key.endsWith("-api-key"));
  const models = settings.model.map(({ provider, name }) => `${provider}/${name}`).join(", ");
  return {
    topic: "workflow",
    state: agrees && signIn.warnings.length === 0 ? "ok" : "warning",
    message: `${path} uses ${step.uses}`,
    details: [
      ...(agrees
        ? []
        : ['the CLI finds other plans, as it does not read the "plans" input. Move that to the config']),
      ...signIn.warnings,
      `it finds ${count(plans.length, "plan")}, and names ${models || written("model") || "no model"}`,
      ...keys.map((key) => `its ${key} is a secret, which cannot be tried from here`),
    ],
  };
}

function problemsOf({ uses, with: inputs = {}, events, permissions }: StepInWorkflow): string[] {
  // GitHub reads an input's name in any letter case, and only warns of one that it does not know.
  const given = Object.keys(inputs).map((name) => name.toLowerCase());
  const missing =
    permissions && !given.includes("github-token")
      ? ["pull-requests", "statuses"].filter((name) => permissions[name] !== "write")
      : [];
  return [
    uses === PLACEHOLDER && REPLACE_PLACEHOLDER,
    !isValidUses(uses) && `"uses: ${uses}" must be OWNER/REPOSITORY@REF.`,
    ...given
      .filter((name) => !INPUTS.includes(name))
      .map((name) => `There is no input "${name}". ${didYouMean(closestChoice(name, INPUTS))}`.trim()),
    ...missing.map((name) => `Its permissions lack "${name}: write".`),
    !events.some((event) => EVENTS.includes(event)) && "It does not run on pull_request.",
  ].filter((problem) => typeof problem === "string");
}
