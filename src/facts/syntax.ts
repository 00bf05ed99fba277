import type { Range } from "../plan/plan.ts";

// Guesses at the structure of source code, in any language.

const KEYWORD =
  "def|defp|fn|func|fun|function\\*?|class|struct|enum|trait|interface|protocol|type|typealias|module|mod|object|const|let|var|val|static|case|table|macro_rules!|#define";

const DEFINITION = new RegExp(
  [
    // func (c *Cart) Total, def self.total, let mut total
    String.raw`(?<!\w)(?:${KEYWORD})\s+(?!\w+(?:::|\.[A-Z]))(?:\([^()]*\)\s*|self\.|mut\s+|<[^<>]*>\s*)?(\w+)`,
    // total(items) {, public int total(
    String.raw`^\s*(?:[\w<>[\],*&?]+\s+){0,5}(?!if\b|for\b|while\b|switch\b|catch\b)(\w+)\s*\([^()]*\)\s*(?::[^={]{1,80})?\{`,
    // TOTAL = …
    String.raw`^(\w+)\s*(?::(?!:)[^=]{1,80})?=(?![=>])`,
  ].join("|"),
  "g",
);

/** The names that a line of code defines. */
export function namesDefinedIn(line: string): string[] {
  if (line.length > 400) return [];
  return [...line.matchAll(DEFINITION)].flatMap(([, ...names]) => names.find(Boolean) ?? []);
}

const COMMENT_OR_STRING =
  /(?<![^\s;,)])(?:\/\*.*?\*\/|<!--.*?-->|(?:\/\/|#|--\s)[^\n]*)|("""|''').*?\1|`(?:\\.|[^`\\])*`|(["'])(?:\\.|(?!\2)[^\\\n])*\2/gs;

/** The same lines without comments, or strings of several words. Each further line of such a string is indented. */
export function withoutProse(lines: string[]): string[] {
  const emptied = (found: string) => {
    const isString = /^["'`]/.test(found);
    if (isString && !/\s/.test(found)) return found;
    const parts = found.split("\n").map(() => (isString ? '""' : ""));
    return parts.join(isString ? "\n".padEnd(100) : "\n");
  };
  return lines.join("\n").replace(COMMENT_OR_STRING, emptied).split("\n");
}

/** Of a longer function, only a part is shown. */
const MAX_FUNCTION_LINES = 200;
const CONTEXT = 4;
const FUNCTION =
  /\b(?:def|fn|func|fun|function)\b|^\s*(?!if\b|for\b|while\b|switch\b|catch\b|\})[^=]*\w\(.*\)[^=]*\{\s*$|^\S.*=>\s*\{\s*$/;

const indentOf = (line: string) => line.search(/\S/);

/** The index of the line that opens the function around index `at`, going by indentation. */
export function functionStart(lines: string[], at: number, reach: number): number | undefined {
  let indent = Number.POSITIVE_INFINITY;
  for (let index = at; index >= Math.max(0, at - reach); index--) {
    const line = (lines[index] ?? "").slice(0, 300);
    // The ")" that ends a long parameter list is level with the line that opens it.
    if (indentOf(line) < 0 || indentOf(line) >= indent || /^\s*[){]/.test(line)) continue;
    if (FUNCTION.test(line)) return index;
    indent = indentOf(line);
    if (indent === 0) break;
  }
  return undefined;
}

/** The lines, from 1, of the function or other block that opens at index `first`. */
export function blockAt(lines: string[], first: number): Range {
  const indent = indentOf(lines[first] ?? "");
  const body = withoutProse(lines.slice(first)).slice(1);
  const after = body.findIndex(
    (line) => indentOf(line) >= 0 && indentOf(line) <= indent && !/^\s*[){]|^\w+:$/.test(line),
  );
  const closing = body[after] ?? "";
  const isClosed = indentOf(closing) === indent && /^\s*(?:[}\]]|end\b)/.test(closing);
  const length = after < 0 ? body.length : after + Number(isClosed);
  return { start: first + 1, end: first + 2 + body.slice(0, length).findLastIndex((line) => line.trim()) };
}

/** The blocks of a file that define `name`. */
export function definitionsIn(lines: string[], name: string): Range[] {
  return lines.flatMap((text, index) =>
    text.includes(name) && namesDefinedIn(text).includes(name) ? blockAt(lines, index) : [],
  );
}

/** A range of lines, from 1, widened to the function that holds it, or else by a little context. */
export function widened(lines: string[], { start, end }: Range): Range {
  const first = functionStart(lines, start - 1, MAX_FUNCTION_LINES);
  const whole = first === undefined ? undefined : blockAt(lines, first);
  const last = Math.min(end, start + MAX_FUNCTION_LINES, lines.length);
  return whole && whole.end - whole.start < MAX_FUNCTION_LINES
    ? { start: whole.start, end: Math.max(whole.end, last) }
    : { start: Math.max(1, start - CONTEXT), end: Math.min(lines.length, last + CONTEXT) };
}
