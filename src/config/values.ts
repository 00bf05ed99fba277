import * as z from "zod";
import { PROVIDERS, type ProviderName, providerOf } from "../models/names.ts";
import { closestChoice, didYouMean } from "../util/did-you-mean.ts";
import { EXTENDS_FORM, parseExtended } from "./shared.ts";

// Lenient schemas for values as people type them. `alsoTakes` adds the other forms to the JSON Schema.

/** A YAML list, or a string with one item a line or commas between; commas inside a glob's braces stay. */
export const list = <Item extends z.ZodType>(item: Item) =>
  z
    .preprocess(
      (value) =>
        typeof value === "string"
          ? value
              .split(/\n|,(?![^{]*\})/)
              .map((part) => part.trim())
              .filter(Boolean)
          : value,
      z.array(item, "Give a list or a string"),
    )
    .meta({ alsoTakes: [{ type: "string" }] });

/** A pattern that matches any of the words in any letter case. JSON Schema's patterns cannot take an `i` flag. */
const inAnyCase = (words: readonly string[]) =>
  `(?:${words.join("|").replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`)})`;

export const oneOf = <const Values extends readonly string[]>(values: Values) =>
  z
    .preprocess(
      (value) => (value === false ? "off" : typeof value === "string" ? value.trim().toLowerCase() : value),
      z.enum(values, {
        error: ({ input }) =>
          `${didYouMean(closestChoice(String(input), values))}Use one of ${values.join(", ")}`,
      }),
    )
    .meta({
      alsoTakes: [
        { type: "string", pattern: `^${inAnyCase(values)}$` },
        ...(values.includes("off") ? [{ const: false }] : []),
      ],
    });

/** A number may be quoted, or written as 2,000,000 or 2_000_000. */
const NUMBER = /^\s*(?:[1-9]\d{0,2}(?:[,_]\d{3})+|-?[\d.]+(?:e\d+)?)\s*$/;

export const numeric = (schema: z.ZodNumber) =>
  z
    .preprocess((value) => {
      const parsed =
        typeof value === "string" && NUMBER.test(value) ? Number(value.replace(/[,_]/g, "")) : Number.NaN;
      return Number.isNaN(parsed) ? value : parsed;
    }, schema)
    .meta({ alsoTakes: [{ type: "string", pattern: NUMBER.source }] });

export const glob = z
  .string("Give a path or a glob, in quotes")
  .transform((text) => text.replaceAll("\\", "/"));

export const extended = z.string(EXTENDS_FORM).transform((input, { issues }) => {
  const parsed = parseExtended(input);
  if (typeof parsed !== "string") return parsed;
  issues.push({ code: "custom", input, message: parsed });
  return z.NEVER;
});

export const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, `Use the keys ${Object.keys(shape).join(", ")}`);

/** The vendor of a model that is named without one. */
export function vendorOf(name: string): ProviderName | undefined {
  return /^claude-[a-z\d-]+$/.test(name) ? "anthropic" : /^gpt-\S+$/.test(name) ? "openai" : undefined;
}

const AGENTS = PROVIDERS.filter((name) => providerOf(name).isAgent);
const SERVICES = PROVIDERS.filter((name) => !AGENTS.includes(name));

const formFor = (providers: ProviderName[]) =>
  `Write PROVIDER/NAME, where PROVIDER is one of ${providers.join(", ")}`;
export const MODEL_FORM = formFor(SERVICES);

function modelMeantBy(written: string, providers: ProviderName[]): string | undefined {
  const [, prefix = "", name = written] = /^([^/:]*)[/:]\s*(\S+)$/.exec(written) ?? [];
  const provider = closestChoice(prefix, providers) ?? vendorOf(name);
  return provider && `${provider}/${name}`;
}

const modelNameAmong = (providers: ProviderName[]) =>
  z
    .string(formFor(providers))
    .refine(
      (text) => !/^command\//i.test(text),
      "A command can be a reviewer only on the command line, with --model",
    )
    .refine(
      (text) =>
        !AGENTS.some((name) => !providers.includes(name) && text.toLowerCase().startsWith(`${name}/`)),
      "That starts a program, so a repository or a workflow cannot name it. Give it to a review's --model, or put it in ~/.config/plangate/config.yml",
    )
    .regex(new RegExp(`^${inAnyCase(providers)}/\\S+$`), {
      error: ({ input }) => didYouMean(modelMeantBy(String(input), providers)) + formFor(providers),
    })
    .transform((text) => {
      const slash = text.indexOf("/");
      return { provider: text.slice(0, slash).toLowerCase() as ProviderName, name: text.slice(slash + 1) };
    });

/** A model that a repository or a workflow may name, which excludes the agents. */
export const modelName = modelNameAmong(SERVICES);
/** A model that the user may name, which includes the agents. */
export const userModelName = modelNameAmong(PROVIDERS);
