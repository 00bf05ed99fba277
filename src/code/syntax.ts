import type { Range } from "../plan/plan.ts";
import { namesDefinedIn } from "../util/definitions.ts";
import { withoutProse } from "../util/source-text.ts";

// Guesses at the structure of source code, in any language.

/** Of a longer function, only a part is shown. */
const MAX_FUNCTION_LINES = 200;
const CONTEXT = 4;
const FUNCTION =
  /\b(?:def|fn|func|fun|function)\b|^\s*(?!if\b|for\b|while\b|switch\b|catch\b|\})[^=]*\w\(.*\)[^=]*\{\s*$|^\S.*=>\s*\{\s*$/;

const indentOf = (line: string) => line.search(/\S/);

/** The index of the line that opens the function around index `at`, going by indentation. */
export function functionStart(lines: string[], at: number, reach: number): number | undefined {
  let indent = Number.POSITIVE_INFINITY;
  for (let index = at; index >= Math.max(0, at - reach) && indent > 0; index--) {
    const line = lines[index] ?? "";
    // The ")" that ends a long parameter list is level with the line that opens it.
    if (indentOf(line) < 0 || indentOf(line) >= indent || /^\s*(?:[){]|\/\/|#)/.test(line)) continue;
    if (FUNCTION.test(line.slice(0, 300))) return index;
    indent = indentOf(line);
  }
  return undefined;
}

/** The lines, from 1, of the function or other block that opens at index `first`. */
function blockAt(lines: string[], first: number): Range {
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
