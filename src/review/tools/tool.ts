import * as z from "zod";
import type { ToolSpec } from "../../models/model.ts";

/** A mistake that the model can correct. It goes back as the call's result. */
export class ToolError extends Error {}

export interface Tool<Output = string> extends ToolSpec {
  accepts(json: string): boolean;
  run(json: string): Promise<Output>;
}

export function defineTool<Schema extends z.ZodType<object>, Output>(
  name: string,
  description: string,
  parameters: Schema,
  run: (input: z.output<Schema>) => Promise<Output>,
): Tool<Output> {
  // Strict servers want every property required and no defaults; lax ones may leave properties out.
  const { $schema: _, ...schema } = z.toJSONSchema(parameters, {
    override: ({ jsonSchema }) => delete jsonSchema.default,
  });
  const parse = (json: string) => parameters.safeParse(asMeant(unwrapped(parseJson(json), schema), schema));
  return {
    name,
    description,
    schema: { ...schema, type: "object" },
    accepts: (json) => parse(json).success,
    async run(json) {
      const parsed = parse(json);
      if (!parsed.success)
        throw new ToolError(
          `Nothing of this call was kept, so send all of it again. The arguments must be a JSON object of this tool's schema:\n${z.prettifyError(parsed.error)}`,
        );
      return run(parsed.data);
    },
  };
}

/** The reply of a submit tool that asks for the `faults` to be repaired. Undefined if there are none. */
export function repairRequest(opening: string, faults: string[], ...closing: string[]): string | undefined {
  return faults.length > 0
    ? [opening, ...faults.map((fault) => `- ${fault}`), ...closing].join("\n")
    : undefined;
}

/** Models do not always keep an enum's letter case. */
export function anyCase<const Value extends string>(values: readonly Value[]) {
  const spelled = (given: unknown) =>
    values.find((value) => value.toLowerCase() === String(given).toLowerCase());
  return z.preprocess((given) => spelled(given) ?? given, z.enum(values));
}

/** An optional list to spread into a tool's schema. The model is shown the list only if `isAsked`. */
export function listIf<Key extends string, Item extends z.ZodType>(isAsked: unknown, key: Key, item: Item) {
  return (isAsked ? { [key]: z.array(item).default([]) } : {}) as unknown as Record<
    Key,
    z.ZodOptional<z.ZodArray<Item>>
  >;
}

type JsonSchema = z.core.JSONSchema.JSONSchema;

const isObject = (value: unknown): value is Record<string, unknown> =>
  value instanceof Object && !Array.isArray(value);

/** Claude sometimes puts all of a tool's input under one key of its own, such as `input`. */
function unwrapped(input: unknown, { properties = {} }: JsonSchema): unknown {
  const [[key, value] = [], other] = isObject(input) ? Object.entries(input) : [];
  if (key === undefined || other) return input;
  const inner = typeof value === "string" ? parseJson(value) : value;
  // No tool has an object as a property, so an object under a real key is a wrapper too, if it repeats that key.
  const isWrapper = isObject(inner) && (!(key in properties) || (key in inner && typeof value !== "string"));
  return isWrapper ? inner : input;
}

/** Claude sometimes sends a list or an object as a string of JSON. */
function asMeant(given: unknown, schema: unknown): unknown {
  const { type, items, properties = {} } = (schema ?? {}) as JsonSchema;
  const isEncoded = typeof given === "string" && (type === "array" || type === "object");
  const value = isEncoded ? (parseJson(given) ?? given) : given;
  if (Array.isArray(value)) return value.map((item) => asMeant(item, items));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, asMeant(field, properties[key])]),
  );
}

/** A null counts as a missing property, and text that is not JSON counts as no arguments. */
function parseJson(json: string): unknown {
  try {
    return JSON.parse(json, (_, value) => value ?? undefined);
  } catch {
    return undefined;
  }
}
