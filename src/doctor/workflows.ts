import { planMatcherIn } from "../change/plan-folders.ts";
import { configIn } from "../config/file.ts";
import { configInputsOf, INPUT_KEYS, settingsFrom } from "../config/load.ts";
import type { Settings } from "../config/schema.ts";
import { labelOf, type SharedReader } from "../config/shared.ts";
import {
  type Call,
  callsInWorkflow,
  MAIN_WORKFLOW,
  namesPlangate,
  plangateStepIn,
  type StepInWorkflow,
  stepsInWorkflow,
} from "../init/step.ts";
import { isValidUses, PLACEHOLDER, REPLACE_PLACEHOLDER } from "../init/uses.ts";
import type { Tree } from "../repo/tree.ts";
import { filterAsync } from "../util/collections.ts";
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
  "config-token",
  "name",
];
const EVENTS = ["pull_request", "pull_request_target", "workflow_run", "workflow_call"];
const NO_EVENT = "It does not run on pull_request.";
const WORKFLOW = /^\.(?:github|gitea)\/workflows\/[^/]+\.ya?ml$/;

/** Checks each step that uses the Action, with its inputs applied to the config. Secrets cannot be checked. */
export async function checkWorkflows(tree: Tree, settings: Settings, access: SharedAccess): Promise<Check[]> {
  const checks: Check[] = [];
  for (const path of (await tree.paths()).filter((other) => WORKFLOW.test(other))) {
    const text = (await tree.lines(path))?.join("\n") ?? "";
    const named = stepsInWorkflow(text).filter(namesPlangate);
    // In the file that init writes, a copy of plangate or a workflow that runs it may have any name.
    const mayHaveAnyName = named.length === 0 && path === MAIN_WORKFLOW;
    const unnamed = mayHaveAnyName ? plangateStepIn(text) : undefined;
    const calls = callsInWorkflow(text).filter((call) => namesPlangate(call) || (mayHaveAnyName && !unnamed));
    for (const call of calls) checks.push(await checkCall(path, call, settings, access));
    const steps = mayHaveAnyName && calls.length === 0 ? [unnamed] : named;
    const asProblem = (error: unknown) => problemIn(path, messageOf(error));
    for (const step of steps) checks.push(await checkStep(path, step, tree, access).catch(asProblem));
  }
  return checks.length > 0
    ? checks
    : [{ topic: "workflow", state: "warning", message: "none runs plangate. To add one: plangate init" }];
}

/**
 * Checks a job that calls a reusable workflow, which can have no permission that the job lacks. The called workflow
 * itself must be checked in its own repository.
 */
async function checkCall(path: string, call: Call, settings: Settings, access: SharedAccess): Promise<Check> {
  const { uses, events, permissions, passesSecrets } = call;
  const problems = [...missingPermissions(permissions), ...(isRunOnPulls(events) ? [] : [NO_EVENT])];
  if (problems.length > 0) return problemIn(path, problems.join(" "));
  const warnings = passesSecrets
    ? []
    : await warningsOnToken(settings, access, "Pass on the secret for the input config-token");
  return {
    topic: "workflow",
    state: warnings.length === 0 ? "ok" : "warning",
    message: `${path} calls ${uses}`,
    details: [
      ...warnings,
      ...(uses.startsWith("./") ? [] : ["to check that workflow, run doctor in its repository"]),
    ],
  };
}

function problemIn(path: string, message: string): Check {
  return { topic: "workflow", state: "problem", message: `${path}: ${message}` };
}

const isRunOnPulls = (events: string[]) => events.some((event) => EVENTS.includes(event));

const isOtherToken = (input: string, value: unknown) =>
  /^(?:config|github)-token$/i.test(input) && Boolean(value) && !/\bgithub[._]token\b/i.test(String(value));

const missingPermissions = (permissions: Call["permissions"]) =>
  ["pull-requests", "statuses"]
    .filter((name) => permissions && permissions[name] !== "write")
    .map((name) => `Its permissions lack "${name}: write".`);

async function checkStep(
  path: string,
  step: StepInWorkflow | undefined,
  tree: Tree,
  access: SharedAccess,
): Promise<Check> {
  if (!step)
    throw new InputError(
      "It is not a valid workflow with a step of plangate's. Compare it with the one that plangate init writes.",
    );

  const written = (key: string) => String(step.with?.[key] ?? "").trim();
  // An input with an expression is treated as unset, because only a real run can evaluate it.
  const inputs = configInputsOf((key) => (written(key).includes("${{") ? "" : written(key)));
  const config = await configIn(tree, inputs.configPaths);
  if (!config && inputs.namedConfig) throw new InputError(`Its config ${inputs.namedConfig} is not there.`);
  const settings = await settingsFrom(config, inputs, access.reader);
  const signIn = checkSignIn(step, settings);
  const problems = [...problemsOf(step), ...signIn.problems];
  if (problems.length > 0) throw new InputError(problems.join(" "));
  const plansBy = async ({ plans }: Settings) =>
    (await tree.paths()).filter(await planMatcherIn([tree], plans));
  const plans = await plansBy(settings);
  const agrees =
    String(plans) ===
    String(await plansBy(await settingsFrom(config, { ...inputs, overrides: {} }, access.reader)));
  const hasToken = Object.entries(step.with ?? {}).some(([name, value]) => isOtherToken(name, value));
  const onToken = hasToken ? [] : await warningsOnToken(settings, access, "Give the input config-token");
  const warnings = [...signIn.warnings, ...onToken];
  const keys = Object.keys(step.with ?? {}).filter((key) => key.endsWith("-api-key"));
  const models = settings.model.map(({ provider, name }) => `${provider}/${name}`).join(", ");
  return {
    topic: "workflow",
    state: agrees && warnings.length === 0 ? "ok" : "warning",
    message: `${path} uses ${step.uses}`,
    details: [
      ...(agrees
        ? []
        : ['the CLI finds other plans, as it does not read the "plans" input. Move that to the config']),
      ...warnings,
      `it finds ${count(plans.length, "plan")}, and names ${models || written("model") || "no model"}`,
      ...keys.map((key) => `its ${key} is a secret, which cannot be tried from here`),
    ],
  };
}

function problemsOf({ uses, with: inputs = {}, events, permissions }: StepInWorkflow): string[] {
  // GitHub reads an input's name in any letter case, and only warns of one that it does not know.
  const given = Object.keys(inputs).map((name) => name.toLowerCase());
  return [
    uses === PLACEHOLDER && REPLACE_PLACEHOLDER,
    !isValidUses(uses) && `"uses: ${uses}" must be OWNER/REPOSITORY@REF.`,
    ...given
      .filter((name) => !INPUTS.includes(name))
      .map((name) => `There is no input "${name}". ${didYouMean(closestChoice(name, INPUTS))}`.trim()),
    ...(given.includes("github-token") ? [] : missingPermissions(permissions)),
    !isRunOnPulls(events) && NO_EVENT,
  ].filter((problem) => typeof problem === "string");
}

interface SharedAccess {
  reader: SharedReader;
  /** A reader with no token, which can see only public repositories. */
  publicReader: SharedReader;
  /** This repository's OWNER/REPO in lower case, if that is known. */
  ownName(): Promise<string | undefined>;
}

/** Warns of private shared configs, which the user's token can read but a workflow's default token cannot. */
async function warningsOnToken(
  { shared = [] }: Settings,
  { publicReader, ownName }: SharedAccess,
  advice: string,
): Promise<string[]> {
  const unreadable = await filterAsync(shared, async (file) => {
    if (`${file.owner}/${file.repo}`.toLowerCase() === (await ownName())) return false;
    // A failure, such as a rate limit, does not show that the file is private.
    return !(await publicReader.read(file).catch(() => true));
  });
  return unreadable.map(
    (file) =>
      `${labelOf(file)} is private, and the workflow's token cannot read another repository. ${advice}`,
  );
}
