import { posix } from "node:path";
import { parseDocument, stringify } from "yaml";
import { InputError } from "../util/errors.ts";
import { type ConfigFile, textOf } from "./file.ts";
import type { ModelName } from "./schema.ts";
import { modelName, vendorOf } from "./values.ts";

/** A reviewer definition: extra prompt text for a critic, and perhaps its own model and fewer tools. */
export interface Definition {
  path: string;
  name: string;
  prompt: string;
  /** Absent for `inherit`. `name` is undefined if the spelling is not recognised, and `isFull` means PROVIDER/NAME. */
  model?: { written: string; name: ModelName | undefined; isFull: boolean };
  /** The tools' names as written. Absent if all tools are allowed. */
  tools?: string[];
  withoutTools: string[];
  /** The file tells a coding agent to run plangate, so it is not a prompt for plangate's reviewers. */
  isCaller: boolean;
}

const ALIASES: Record<string, string> = {
  opus: "claude-opus-5-6",
  sonnet: "claude-sonnet-5-6",
  haiku: "claude-haiku-5-5",
};

/** The file may be another tool's agent file, with unknown keys and invalid YAML. Errors call it `label`. */
export function parseDefinition({ path, bytes }: ConfigFile, label = path): Definition {
  const content = textOf({ path: label, bytes });
  const { frontMatter, body } = /\.ya?ml$/i.test(path)
    ? { frontMatter: content, body: "" }
    : split(label, content);
  const field = (key: string) => fieldOf(frontMatter, key, label);
  const text = (key: string) =>
    [field(key) ?? []]
      .flat()
      .map((item) => (typeof item === "object" ? stringify(item).trim() : item))
      .join("\n")
      .trim();
  return {
    path,
    name: text("name") || posix.parse(path).name,
    prompt: [text("customInstructions"), body.trim()].filter(Boolean).join("\n\n"),
    model: modelOf(text("model").split("\n")[0] ?? ""),
    ...toolsOf(field("tools")),
    isCaller: text("plangate") === "caller",
  };
}

function split(path: string, text: string): { frontMatter: string; body: string } {
  if (!/^\s*---[ \t]*\n[\w#\n-]/.test(text)) return { frontMatter: "", body: text };
  const [, frontMatter, body = ""] = /^\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)/ms.exec(text) ?? [];
  if (frontMatter === undefined)
    throw new InputError(`The front matter of ${path} never ends. Close it with a line of "---".`);
  return { frontMatter, body };
}

/** Each key is parsed alone: descriptions are often prose with colons, which is not valid YAML. */
function fieldOf(frontMatter: string, key: string, path: string): unknown {
  const entry = frontMatter
    .split(/^(?=[A-Za-z_][\w-]*[ \t]*:)/m)
    .find((part) => /^[\w-]+/.exec(part)?.[0] === key);
  if (!entry) return undefined;
  try {
    const document = parseDocument(entry);
    if (document.errors.length === 0) return document.toJS()[key];
  } catch {
    // YAML reads a bare "*" as an unresolved alias, and throws.
  }
  const line = entry.replace(/^[^:]*:/, "").trim();
  if (/^[^\n[{"']+$/.test(line)) return line;
  throw new InputError(`"${key}" in ${path} is not valid YAML. Correct it, or put it in quotes.`);
}

function modelOf(written: string): Definition["model"] {
  if (/^(?:inherit|default|auto|)$/i.test(written)) return undefined;
  const full = modelName.safeParse(written).data;
  if (full) return { written, name: full, isFull: true };
  const name = ALIASES[written.toLowerCase()] ?? written;
  const provider = vendorOf(name);
  return { written, name: provider && { provider, name }, isFull: false };
}

function toolsOf(value: unknown): Pick<Definition, "tools" | "withoutTools"> {
  if (typeof value !== "string" && !Array.isArray(value)) {
    // A map switches single tools off, and leaves the rest on.
    const entries = Object.entries(value ?? {});
    return { withoutTools: entries.flatMap(([name, isOn]) => (isOn === false ? [name] : [])) };
  }
  // An entry such as Bash(git log, git diff) contains commas and spaces of its own.
  const names = [value].flat().flatMap((entry) => String(entry).match(/[^\s,()]+(?:\([^)]*\))?/g) ?? []);
  return { tools: names.some((name) => /^(?:\*|all)$/i.test(name)) ? undefined : names, withoutTools: [] };
}
