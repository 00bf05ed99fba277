import type { Range } from "../plan/plan.ts";
import { namesDefinedIn } from "../util/definitions.ts";
import { withoutProse } from "../util/source-text.ts";
import { escapeRegExp } from "../util/text.ts";

// Guesses at the structure of source code, in any language.

/** A longer function is shown only in part. */
const MAX_FUNCTION_LINES = 200;
const MAX_HEADER_LINES = 40;
const CONTEXT = 4;
/** Matches a line that opens a function: `def total(`, `int total(Cart cart) {` or `const total = () => {`. */
const FUNCTION =
  /\b(?:def|fn|func|fun|function)\b|^\s*(?!if\b|for\b|while\b|switch\b|catch\b|\})[^=]*\w\(.*\)[^=]*\{\s*$|^\S.*=>\s*\{\s*$/;

/** Matches a line that is level with a block's first line but still in the block: `> extends Base {` or a label. */
const CONTINUES = /^\s*(?:[){>]|[}\]].*[{(<:]\s*$|(?:where|extends|implements)\b)|^\w+:$/;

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
    (line) => indentOf(line) >= 0 && indentOf(line) <= indent && !CONTINUES.test(line),
  );
  const closing = body[after] ?? "";
  const isClosed = indentOf(closing) === indent && /^\s*(?:[}\]]|end\b)/.test(closing);
  const length = after < 0 ? body.length : after + Number(isClosed);
  return { start: first + 1, end: first + 2 + body.slice(0, length).findLastIndex((line) => line.trim()) };
}

/** Whether a line may open a method with a long header. Only the header's end tells it from a call: see `hasBody`. */
const opensMethod = (line: string, name: string) =>
  new RegExp(
    String.raw`^\s*(?!(?:await|return|new|yield|throw|else)\b)(?:[\w<>[\],]+\s+){0,5}#?${escapeRegExp(name)}\s*[(<]`,
  ).test(line.slice(0, 400));

export const mayOpenDefinition = (line: string, name: string) =>
  namesDefinedIn(line).includes(name) || opensMethod(line, name);

/** The blocks of a file that define `name`. */
export function definitionsIn(lines: string[], name: string): Range[] {
  const candidates = lines.flatMap((text, index) =>
    text.includes(name) && mayOpenDefinition(text, name) ? index : [],
  );
  const code = candidates.length > 0 ? withoutProse(lines) : [];
  const defining = candidates.filter((index) => {
    const line = code[index] ?? "";
    if (!namesDefinedIn(line).includes(name))
      return opensMethod(line, name) && hasBody(code.slice(index, index + MAX_HEADER_LINES));
    return !isLocalVariable(code, index, name);
  });
  return defining.map((index) => blockAt(lines, index));
}

/** Whether a body follows the parentheses that open in the first line. */
function hasBody(lines: string[]): boolean {
  const text = lines.join("\n");
  let depth = 0;
  for (const { 0: mark, index } of text.matchAll(/[()]/g)) {
    depth += mark === "(" ? 1 : -1;
    if (depth === 0) return /^\)(?:\s*(?:throws [\w., ]+)?\s*\{|:)/.test(text.slice(index));
  }
  return false;
}

/** Whether a line only declares a local variable, as `const total = total(items)` does inside a function. */
function isLocalVariable(code: string[], index: number, name: string): boolean {
  const line = code[index] ?? "";
  const isVariable = new RegExp(
    String.raw`^\s+(?:const|let|var|val|case)\s+(?:mut\s+)?${escapeRegExp(name)}\b`,
  ).test(line);
  return (
    isVariable &&
    !/=>|\bfunc(?:tion)?\b|[(|{]\s*$/.test(line) &&
    functionStart(code, index, MAX_FUNCTION_LINES) !== undefined
  );
}

/** A range of lines, from 1, widened to the function that contains it, or else by a little context. */
export function widened(lines: string[], { start, end }: Range): Range {
  const first = functionStart(lines, start - 1, MAX_FUNCTION_LINES);
  const whole = first === undefined ? undefined : blockAt(lines, first);
  const last = Math.min(end, start + MAX_FUNCTION_LINES, lines.length);
  return whole && whole.end - whole.start < MAX_FUNCTION_LINES
    ? { start: whole.start, end: Math.max(whole.end, last) }
    : { start: Math.max(1, start - CONTEXT), end: Math.min(lines.length, last + CONTEXT) };
}
