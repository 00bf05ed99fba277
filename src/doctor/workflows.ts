import { DEFAULT_CONFIG_PATH } from "../config/defaults.ts";
import { configIn } from "../config/file.ts";
import { planMatcher } from "../config/globs.ts";
import { INPUT_KEYS } from "../config/load.ts";
import { resolveSettings } from "../config/settings.ts";
import { InputError, messageOf } from "../errors.ts";
import { PLACEHOLDER, REPLACE_PLACEHOLDER } from "../init/reference.ts";
import { actionsIn, MAIN_WORKFLOW, namesPlangate, plangateStepIn, type Step } from "../init/step.ts";
import type { Tree } from "../repo/tree.ts";
import { count } from "../text.ts";
import type { Check } from "./check.ts";

const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;

/** Each use of the Action, with what its inputs make of the config. Its secrets cannot be seen from here. */
export async function checkWorkflows(tree: Tree): Promise<Check[]> {
  const checks: Check[] = [];
  for (const path of (await tree.paths()).filter((other) => WORKFLOW.test(other))) {
    const text = (await tree.lines(path))?.join("\n") ?? "";
    const named = actionsIn(text).steps.filter(namesPlangate);
    const steps = named.length === 0 && path === MAIN_WORKFLOW ? [plangateStepIn(text)?.step] : named;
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

async function checkStep(path: string, step: Step | undefined, tree: Tree): Promise<Check> {
  if (!step)
    throw new InputError(
      "It is not a valid workflow with a step of plangate's. Compare it with the one that plangate init writes.",
    );
  if (step.uses === PLACEHOLDER) throw new InputError(REPLACE_PLACEHOLDER);
  const written = (key: string) => String(step.with?.[key] ?? "").trim();
  // Only a run can tell what an expression stands for.
  const input = (key: string) => (written(key).includes("${{") ? "" : written(key));
  const configPath = input("config").replace(/^\.\//, "") || DEFAULT_CONFIG_PATH;
  const config = await configIn(tree, configPath);
  if (!config && configPath !== DEFAULT_CONFIG_PATH)
    throw new InputError(`Its config ${configPath} is not there.`);
  const overrides = Object.fromEntries(INPUT_KEYS.map((key) => [key, input(key)]));
  const settings = resolveSettings(config, overrides, (key) => `The input "${key}"`);
  const plans = (await tree.paths()).filter(planMatcher(settings.plans));
  const keys = Object.keys(step.with ?? {}).filter((key) => key.endsWith("-api-key"));
  const models = settings.model.map(({ provider, name }) => `${provider}/${name}`).join(", ");
  return {
    topic: "workflow",
    state: "ok",
    message: `${path} uses ${step.uses}`,
    details: [
      `it finds ${count(plans.length, "plan")}, and names ${models || written("model") || "no model"}`,
      ...keys.map((key) => `its ${key} is a secret, which cannot be tried from here`),
    ],
  };
}
