import * as z from "zod";
import { PROVIDERS, type ProviderName as Provider } from "../models/names.ts";
import { closestChoice, didYouMean } from "../util/did-you-mean.ts";

// Lenient schemas for values as people type them. `alsoTakes` adds the other forms to the JSON Schema.

export type { Provider };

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

/** A JSON Schema's patterns have no flags. */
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

export const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, `Use the keys ${Object.keys(shape).join(", ")}`);

/** The vendor of a model that is named without one. */
export function vendorOf(name: string): Provider | undefined {
  return /^claude-[a-z\d-]+$/.test(name) ? "anthropic" : /^gpt-\S+$/.test(name) ? "openai" : undefined;
}

export const MODEL_FORM = `Write PROVIDER/NAME, where PROVIDER is one of ${PROVIDERS.join(", ")}`;

function modelMeantBy(written: string): string | undefined {
  const [, prefix = "", name = written] = /^([^/:]*)[/:]\s*(\S+)$/.exec(written) ?? [];
  const provider = closestChoice(prefix, PROVIDERS) ?? vendorOf(name);
  return provider && `${provider}/${name}`;
}

export const modelName = z
  .string(MODEL_FORM)
  .refine(
    (text) => !/^command\//i.test(text),
    "A command can be a reviewer only on the command line, with --model",
  )
  .regex(new RegExp(`^${inAnyCase(PROVIDERS)}/\\S+$`), {
    error: ({ input }) => didYouMean(modelMeantBy(String(input))) + MODEL_FORM,
  })
  .transform((text) => {
    const slash = text.indexOf("/");
    return { provider: text.slice(0, slash).toLowerCase() as Provider, name: text.slice(slash + 1) };
  });
