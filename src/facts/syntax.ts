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

const MAX_ABOVE = 40;
const MAX_BELOW = 30;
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

/** A range of lines, from 1, widened to the function that holds it, or else by a little context. */
export function widened(lines: string[], { start, end }: Range): Range {
  const first = functionStart(lines, start - 1, MAX_ABOVE);
  if (first === undefined)
    return { start: Math.max(1, start - CONTEXT), end: Math.min(lines.length, end + CONTEXT) };
  const indent = indentOf(lines[first] ?? "");
  const limit = Math.min(lines.length, end + MAX_BELOW);
  const after = Math.max(end - 1, first + 1);
  const closing = lines
    .slice(after, limit)
    .findIndex((line) => indentOf(line) >= 0 && indentOf(line) <= indent && !/^\s*[){]/.test(line));
  if (closing < 0) return { start: first + 1, end: limit };
  const isOwnLine = /^\s*(?:[}\]]|end\b)/.test(lines[after + closing] ?? "");
  return { start: first + 1, end: Math.max(Math.min(end, limit), after + closing + (isOwnLine ? 1 : 0)) };
}
