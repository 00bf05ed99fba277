import * as z from "zod";
import { DIFF_RULE_IDS, RULE_IDS } from "../facts/rule.ts";
import { FAIL_ON } from "../verdict/decide.ts";
import { DEFAULT_PLANS } from "./globs.ts";

export const DEFAULT_SKIP_LABEL = "skip-plan-review";

export const PROVIDERS = ["anthropic", "openai", "compatible"] as const;
export type Provider = (typeof PROVIDERS)[number];

/** A YAML list, or a string with one item a line or commas between; commas inside a glob's braces stay. */
const list = <Item extends z.ZodType>(item: Item) =>
  z.preprocess(
    (value) =>
      typeof value === "string"
        ? value
            .split(/\n|,(?![^{]*\})/)
            .map((part) => part.trim())
            .filter(Boolean)
        : value,
    z.array(item, "Give a list or a string"),
  );

const oneOf = <const Values extends readonly string[]>(values: Values) =>
  z.preprocess(
    (value) => (value === false ? "off" : typeof value === "string" ? value.trim().toLowerCase() : value),
    z.enum(values, `Use one of ${values.join(", ")}`),
  );

const positive = z.coerce.number("Give a number").positive("Give a number above 0");
const glob = z.string("Give a path or a glob, in quotes").transform((text) => text.replaceAll("\\", "/"));

const MODEL_FORM = `Write PROVIDER/NAME, where PROVIDER is one of ${PROVIDERS.join(", ")}`;
export const modelName = z
  .string(MODEL_FORM)
  .regex(/^(?!command\/)/i, "A command can be a reviewer only on the command line, with --model")
  .regex(new RegExp(`^(?:${PROVIDERS.join("|")})/\\S+$`, "i"), MODEL_FORM)
  .transform((text) => {
    const slash = text.indexOf("/");
    return { provider: text.slice(0, slash).toLowerCase() as Provider, name: text.slice(slash + 1) };
  });

const dollars = z.coerce.number("Give dollars for a million tokens").nonnegative("Give 0 or more");

const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, `Use the keys ${Object.keys(shape).join(", ")}`);

const price = section({
  input: dollars,
  output: dollars,
  "cache-read": dollars.optional(),
  "cache-write": dollars.optional(),
});

/** One schema for the config file, the Action's inputs and the CLI's flags. */
export const settingsSchema = section({
  plans: list(glob).default(DEFAULT_PLANS),
  model: list(modelName).default([]),
  "base-url": z.url({ protocol: /^https?$/, error: "Give an http or https URL" }).optional(),
  depth: oneOf(["standard", "thorough"]).default("standard"),
  roles: section({
    explorer: modelName.optional(),
    critic: list(modelName).optional(),
    "red-team": modelName.optional(),
    simplifier: modelName.optional(),
    refuter: modelName.optional(),
    lead: modelName.optional(),
  }).default({}),
  reviewers: list(glob).optional(),
  "author-model": z.string("Give a model's name").optional(),
  dependencies: z.preprocess(
    (value) => (value === false || /^(?:off|none)$/i.test(String(value)) ? [] : value),
    list(glob).optional(),
  ),
  prices: z
    .record(z.string().regex(/\//, MODEL_FORM), price, "Give a price for each PROVIDER/NAME")
    .default({}),
  "fail-on": oneOf(FAIL_ON).default("no-go"),
  implementation: oneOf(["gate", "advisory", "off"]).default("gate"),
  "require-all-steps": z.union([z.boolean(), z.stringbool()], "Use true or false").default(false),
  "max-rounds": positive.default(3),
  "skip-label": z.string("Give a label's name").trim().default(DEFAULT_SKIP_LABEL),
  rules: section(
    Object.fromEntries([
      ...RULE_IDS.map((id) => [id, oneOf(["off", "minor", "major", "blocker"]).optional()] as const),
      ...DIFF_RULE_IDS.map((id) => [id, oneOf(["off", "minor", "major"]).optional()] as const),
    ]),
  ).default({}),
  ignore: list(glob).default([]),
  budget: section({
    turns: positive.default(30),
    tokens: positive.default(2_000_000),
    minutes: positive.max(360, "Give at most 360").default(15),
    "brief-tokens": z.coerce.number("Give a number").nonnegative("Give 0 or more").default(12_000),
    "diff-tokens": z.coerce.number("Give a number").min(500, "Give 500 or more").default(30_000),
  }).prefault({}),
});

export type Settings = Omit<z.output<typeof settingsSchema>, "model"> & {
  model: ModelName[];
  /** The keys that a flag or an input set, and no file may overrule. */
  overridden: string[];
};
export type Budget = Settings["budget"];
/** The schema refuses a command, so that only the CLI can name one. */
export type ModelName = { provider: Provider | "command"; name: string };
export type Price = z.output<typeof price>;
