import * as z from "zod";
import { EFFORTS } from "../models/model.ts";
import type { ModelName } from "../models/names.ts";
import { DIFF_RULES, PLAN_RULES, RETIRED_RULES } from "../verdict/rules.ts";
import { FAIL_ON } from "../verdict/verdict.ts";
import { DEFAULTS } from "./defaults.ts";
import type { SharedFile } from "./shared.ts";
import {
  extended,
  glob,
  list,
  MODEL_FORM,
  modelName,
  numeric,
  oneOf,
  section,
  userModelName,
} from "./values.ts";

const number = z.number("Give a number");
const flag = z.union([z.boolean(), z.stringbool()], "Use true or false");
const positive = number.positive("Give a number above 0");
const dollars = numeric(z.number("Give dollars for a million tokens").nonnegative("Give 0 or more"));
const price = section({
  input: dollars,
  output: dollars,
  "cache-read": dollars.optional(),
  "cache-write": dollars.optional(),
});

function severities<const Values extends readonly string[]>(rules: Record<string, string>, values: Values) {
  const severity = oneOf(values).optional();
  return Object.entries(rules).map(([id, reports]) => [id, severity.describe(reports)] as const);
}

/** The config keys whose values are maps with keys of their own. */
export const SECTIONS = {
  roles: section({
    explorer: modelName.optional(),
    critic: list(modelName).optional(),
    "red-team": modelName.optional(),
    simplifier: modelName.optional(),
    refuter: modelName.optional(),
    lead: modelName.optional(),
  }),
  rules: section(
    Object.fromEntries([
      ...severities({ ...PLAN_RULES, ...RETIRED_RULES }, ["off", "minor", "major", "blocker"]),
      ...severities(DIFF_RULES, ["off", "minor", "major"]),
    ]),
  ),
  budget: section({
    turns: numeric(positive)
      .default(DEFAULTS.budget.turns)
      .describe("Requests to a model, for each role on each plan"),
    tokens: numeric(positive)
      .default(DEFAULTS.budget.tokens)
      .describe("Input and output tokens over those turns"),
    minutes: numeric(positive.max(360, "Give at most 360"))
      .default(DEFAULTS.budget.minutes)
      .describe("Time for those turns"),
    "run-tokens": numeric(positive).optional().describe("A cap on all the tokens of one run"),
    "run-dollars": numeric(number.positive("Give more than 0"))
      .optional()
      .describe("A cap on the cost of one run, in US dollars"),
    "brief-tokens": numeric(number.nonnegative("Give 0 or more"))
      .default(DEFAULTS.budget["brief-tokens"])
      .describe("The length of the brief; 0 for none"),
    "diff-tokens": numeric(number.min(500, "Give 500 or more"))
      .default(DEFAULTS.budget["diff-tokens"])
      .describe("How much of a diff goes into one part"),
  }),
  prices: price,
};

/** One schema for the config file, the Action's inputs and the CLI's flags. Editors show the descriptions. */
export const settingsSchema = section({
  plans: list(glob).default(DEFAULTS.plans).describe("Globs or folders of plans; a leading ! excludes"),
  model: list(modelName).default([]).describe("The reviewers, each as PROVIDER/NAME"),
  "base-url": z
    .url({ protocol: /^https?$/, error: "Give an http or https URL" })
    .optional()
    .describe("A compatible server's address"),
  depth: oneOf(["standard", "thorough"])
    .default(DEFAULTS.depth)
    .describe("thorough adds an explorer, a red team and a simplifier"),
  effort: oneOf(EFFORTS).optional().describe("How hard the models think; by default, each model's own"),
  roles: SECTIONS.roles.default({}).describe("A model for each role"),
  reviewers: list(glob).optional().describe("Paths of reviewer definitions, from the repository's root"),
  "author-model": z.string("Give a model's name").optional().describe("The model that writes the plans"),
  dependencies: z
    .preprocess(
      (value) => (value === false || /^(?:off|none)$/i.test(String(value)) ? [] : value),
      list(glob).optional(),
    )
    .meta({ alsoTakes: [{ type: "string" }, { const: false }] })
    .describe("Folders of installed dependencies that a model may read; off also stops fetching"),
  prices: z
    .record(z.string().regex(/\//, MODEL_FORM), price, "Give a price for each PROVIDER/NAME")
    .default({})
    .describe("US dollars for a million tokens, by PROVIDER/NAME"),
  "fail-on": oneOf(FAIL_ON).default(DEFAULTS["fail-on"]).describe("Which verdicts fail the gate"),
  implementation: oneOf(["gate", "advisory", "off"])
    .default(DEFAULTS.implementation)
    .describe("The review of code against its plan"),
  "require-all-steps": flag
    .default(DEFAULTS["require-all-steps"])
    .describe("Every change that implements a plan claims all its steps"),
  "require-plan": list(glob).optional().describe("Globs or folders that only a change with a plan may touch"),
  "max-rounds": numeric(positive)
    .default(DEFAULTS["max-rounds"])
    .describe("NO-GO rounds before a person must decide"),
  concurrency: numeric(positive.int("Give a whole number").max(64, "Give at most 64"))
    .default(DEFAULTS.concurrency)
    .describe("Requests to models that may be in flight at once"),
  "skip-label": z
    .string("Give a label's name")
    .trim()
    .default(DEFAULTS["skip-label"])
    .describe("The label that waives the review"),
  waivers: oneOf(["anyone", "others"])
    .default(DEFAULTS.waivers)
    .describe(
      "Who may waive a finding: anyone with write access, or anyone with it except the pull request's author",
    ),
  inline: flag.default(DEFAULTS.inline).describe("Review comments on the lines of open BLOCKERs and MAJORs"),
  rules: SECTIONS.rules.default({}).describe("The severity of each rule that needs no model, or off"),
  ignore: list(glob).default([]).describe("Globs, folders or symbol names that the fact check skips"),
  extends: extended.optional().describe("A shared config that this one overrides, as OWNER/REPO[/PATH]@REF"),
  budget: SECTIONS.budget.prefault({}).describe("Limits on the models' work"),
});

/** The user's own config, in ~/.config/plangate/config.yml. */
export const userSchema = section({
  model: list(userModelName).default([]),
  "base-url": settingsSchema.shape["base-url"],
  budget: SECTIONS.budget.optional(),
  prices: settingsSchema.shape.prices.unwrap().optional(),
  "verify-on-stop": flag.optional(),
});

export type Settings = Omit<z.output<typeof settingsSchema>, "model"> & {
  model: ModelName[];
  /** The keys that a flag, an input or the user's own config set. No repository may overrule them. */
  overridden: string[];
  /** The providers that `base-url` is for, if it comes with models from the user's own config. */
  baseUrlFor?: ModelName["provider"][];
  /** The keys of a repository's config that were lowered, because they would spend more than the user allows. */
  limited?: string[];
  /** The configs that were read through `extends`, nearest first. */
  shared?: SharedFile[];
  /** The shared config that lists the `reviewers`. Absent if the repository's own config lists them. */
  reviewersFrom?: SharedFile;
};
export type UserSettings = z.output<typeof userSchema>;
export type Budget = Settings["budget"];
export type { ModelName };
