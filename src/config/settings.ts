import { parseDocument } from "yaml";
import type { ZodType } from "zod";
import { closestChoice, didYouMean } from "../util/did-you-mean.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { clip } from "../util/text.ts";
import { type ConfigFile, textOf } from "./file.ts";
import { SECTIONS, type Settings, settingsSchema, userSchema } from "./schema.ts";
import type { SharedFile } from "./shared.ts";
import { glob, list } from "./values.ts";

export type Overrides = Partial<Record<keyof Settings, string | string[]>>;

type Values = Record<string, unknown>;

/** A config that was read through `extends`. Its `path` is the whole OWNER/REPO/PATH@REF. */
export interface SharedConfig extends ConfigFile {
  origin: SharedFile;
}

const ONLY_INPUTS = /^(?:name|tests|config|.*token|.*api.?key)$/i;

/**
 * Overrides take priority over the file, the file over the `shared` configs, and those over the defaults. `describe`
 * names an override in an error message. Use `loadSettings` to follow `extends`.
 */
export function resolveSettings(
  file: ConfigFile | undefined,
  overrides: Overrides,
  describe: (key: string) => string,
  areUsersFlags = false,
  shared: SharedConfig[] = [],
): Settings {
  const given = Object.fromEntries(Object.entries(overrides).filter(([, value]) => value?.length));
  // The user's `--model` may name an agent. It replaces the file's `model`, so the file still cannot name one.
  const schema =
    areUsersFlags && given.model ? settingsSchema.extend({ model: userSchema.shape.model }) : settingsSchema;
  const layers = [file ? valuesOf(file) : {}, ...shared.map(valuesOf)];
  const values = layers.reduceRight(overriddenBy);
  const settings = { ...parse(schema, file, values, given, describe), overridden: Object.keys(given) };
  if (shared.length === 0) return settings;
  const origins = shared.map(({ origin }) => origin);
  const reviewersFrom = [undefined, ...origins][layers.findIndex((layer) => "reviewers" in layer)];
  const baseUrl =
    !given["base-url"] && isBaseUrlLeftOver(layers, settings) ? undefined : settings["base-url"];
  return { ...settings, "base-url": baseUrl, shared: origins, reviewersFrom };
}

export const userSettingsIn = (file: ConfigFile) => parse(userSchema, file, valuesOf(file), {}, String);

/** Merges two valid configs before defaults are applied, so that a default never replaces a shared value. */
function overriddenBy(shared: Values, own: Values): Values {
  const merged = { ...shared, ...own };
  const { critic: _, ...otherRoles } = (shared.roles ?? {}) as Values;
  // `roles.critic` takes priority over `model`, so shared critics would undo the nearer file's choice of model.
  const inherited: Values = "model" in own ? { ...shared, roles: otherRoles } : shared;
  for (const name of Object.keys(SECTIONS))
    merged[name] = { ...(inherited[name] as Values), ...(own[name] as Values) };
  // A list of only exclusions narrows the shared list. If it replaced that list, nothing would match.
  for (const key of ["plans", "require-plan"]) {
    const [theirs = [], ours = []] = [shared, own].map((values) => list(glob).optional().parse(values[key]));
    if (ours.length > 0 && ours.every((item) => item.startsWith("!"))) merged[key] = [...theirs, ...ours];
  }
  return merged;
}

/**
 * Whether a shared `base-url` was meant for a compatible model that a nearer config has replaced. Such an address must
 * be dropped, or it would be taken for a vendor's proxy and be sent the vendor's key.
 */
function isBaseUrlLeftOver(layers: Values[], settings: Models): boolean {
  const source = layers.find((layer) => "base-url" in layer);
  if (!source || source === layers[0]) return false;
  return hasCompatible(settingsSchema.parse(source)) && !hasCompatible(settings);
}

type Models = Pick<Settings, "model" | "roles">;

const hasCompatible = ({ model, roles }: Models) =>
  [...model, ...Object.values(roles).flat()].some(({ provider }) => provider === "compatible");

/** The settings that a file gives itself, with no defaults and nothing that it extends. */
export function settingsWrittenIn(file: ConfigFile): Partial<Settings> {
  const settings = resolveSettings(file, {}, String);
  return Object.fromEntries(Object.keys(valuesOf(file)).map((key) => [key, settings[key as keyof Settings]]));
}

function parse<Parsed>(
  schema: ZodType<Parsed>,
  file: ConfigFile | undefined,
  values: Values,
  given: Overrides,
  describe: (key: string) => string,
): Parsed {
  const parsed = schema.safeParse({ ...values, ...given }, { reportInput: true });
  if (parsed.success) return parsed.data;

  const [issue] = parsed.error.issues;
  const keys = issue?.path.filter((key) => typeof key === "string") ?? [];
  if (issue?.code === "unrecognized_keys") {
    const [unknown = ""] = issue.keys;
    const advice = Object.is(schema, userSchema) ? "" : adviceOn(unknown, keys);
    throw new InputError(
      `${file?.path} has the unknown key "${clip([...keys, unknown].join("."), 80)}". ${advice}${issue.message}.`,
    );
  }
  const key = keys.join(".");
  const place = key in given ? describe(key) : `"${key}" in ${file?.path}`;
  const written = JSON.stringify(issue?.input);
  const isItem = typeof issue?.path.at(-1) === "number";
  const fault =
    isItem && !written ? "has a dash with no item after it" : `cannot be ${clip(written ?? "empty", 80)}`;
  throw new InputError(`${place} ${fault}. ${issue?.message}.`);
}

/** Suggests what an unknown key was meant to be: an input, a key of another section, or a respelling. */
function adviceOn(unknown: string, within: string[]): string {
  if (within.length === 0 && ONLY_INPUTS.test(unknown)) return "It belongs among the workflow's inputs. ";
  const sections = new Map(Object.entries(SECTIONS).map(([name, { shape }]) => [name, Object.keys(shape)]));
  const topKeys = Object.keys(settingsSchema.shape);
  const bare = unknown.replace(/^\w+\./, "");
  const [section] = [...sections].find(([, keys]) => keys.includes(bare)) ?? [];
  if (section) return `Did you mean "${bare}", indented under "${section}"? `;
  if (topKeys.includes(bare)) return `Did you mean "${bare}", not indented? `;
  return didYouMean(closestChoice(unknown, sections.get(within[0] ?? "") ?? topKeys));
}

function valuesOf(file: ConfigFile): Values {
  const { path } = file;
  const document = parseDocument(textOf(file));
  const invalid = (cause: string) =>
    new InputError(
      `${path} is not valid YAML: ${cause}. Correct it, and quote globs that start with * or !.`,
    );
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) throw invalid(problem.message.replace(/:?\n.*/s, ""));

  let values: unknown;
  try {
    // A key whose value is commented out is not set.
    values = document.toJS({ reviver: (_, value) => value ?? undefined }) ?? {};
  } catch (error) {
    throw invalid(messageOf(error));
  }
  if (typeof values !== "object" || Array.isArray(values)) {
    throw new InputError(`${path} holds no settings. Write one "key: value" a line.`);
  }
  return values as Values;
}
