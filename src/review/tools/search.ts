import * as z from "zod";
import type { Hit, Query } from "../../repo/search.ts";
import { groupBy, unique } from "../../util/collections.ts";
import { isGeneratedPath, isProse } from "../../util/file-kinds.ts";
import { clip, count, numbered, truncated } from "../../util/text.ts";
import { type Codebase, globMatcher } from "../evidence/codebase.ts";
import { defineTool, type Tool, ToolError } from "./tool.ts";

const MAX_HITS = 80;
const MAX_HITS_WITH_CONTEXT = 20;
const MAX_CONTEXT = 10;
const MAX_PATHS = 200;
/** A longer line is cut to the part around the match. The `read` tool shows all of it. */
const MAX_LINE_LENGTH = 1000;
const BEFORE_MATCH = 200;

const scope = z
  .string()
  .default("")
  .describe("A file, folder or glob to search; with no slash, at any depth; empty for the whole repository");

/** Adds each file that it shows with context to `opened`. */
export function grepTool(codebase: Codebase, opened?: Set<string>): Tool {
  const parameters = z.object({
    pattern: z.string().describe("A Perl-style regular expression, matched against single lines"),
    glob: scope,
    exclude: z.array(z.string()).default([]).describe("Files, folders or globs to leave out"),
    context: z.number().default(0).describe(`Lines to show on each side of a match, at most ${MAX_CONTEXT}`),
    ignore_case: z.boolean().default(false),
  });
  return defineTool(
    "grep",
    `Finds up to ${MAX_HITS} lines that match a pattern, the first ${MAX_HITS_WITH_CONTEXT} with any context. It skips vendored and generated files unless the glob names them.`,
    parameters,
    async (input) => {
      const query = { patterns: [input.pattern], syntax: "perl", ignoreCase: input.ignore_case } as const;
      const { hits, caveat } = await find(codebase, query, input.glob);
      const exclusions = input.exclude.filter((glob) => glob.trim()).map(globMatcher);
      const wanted = hits.filter(({ path }) => !exclusions.some((matches) => matches(path)));
      const { shown, note } = withoutVendored(wanted, ({ path }) => path, input.glob, codebase);
      const found = shown.toSorted((a, b) => Number(isProse(a.path)) - Number(isProse(b.path)));
      const context = Math.min(Math.floor(input.context), MAX_CONTEXT);
      const first = context > 0 ? found.slice(0, MAX_HITS_WITH_CONTEXT) : [];
      for (const { path } of first) opened?.add(path);
      const shorten = await shortener(found.slice(0, MAX_HITS), query, input.glob, codebase);
      const rest = found.slice(first.length).map((hit) => `${hit.path}:${hit.line}: ${shorten(hit).trim()}`);
      const rows = [...(await inContext(first, context, codebase, shorten)), ...rest];
      return listed(rows, MAX_HITS) + note + caveat + (await codebase.noteOnVersions(input.glob));
    },
  );
}

export function globTool(codebase: Codebase): Tool {
  const parameters = z.object({ pattern: z.string().describe("A folder or a glob, such as src/**/*.ts") });
  return defineTool("glob", "Lists the files whose paths match.", parameters, async ({ pattern }) => {
    await assertAvailable(pattern, codebase);
    const { shown, note } = withoutVendored(await codebase.paths(pattern), (path) => path, pattern, codebase);
    return listed(shown, MAX_PATHS) + note + (await codebase.noteOnVersions(pattern));
  });
}

/** Vendored and generated files count only if the glob asks for them, or if nothing else matches. */
function withoutVendored<Item>(
  items: Item[],
  pathOf: (item: Item) => string,
  glob: string,
  codebase: Codebase,
) {
  const isAskedFor =
    codebase.originOf(glob) === "installed" || isGeneratedPath(glob) || isGeneratedPath(`${glob}/`);
  const own = items.filter((item) => !isGeneratedPath(pathOf(item)));
  if (isAskedFor || own.length === 0 || own.length === items.length) return { shown: items, note: "" };
  const hidden = unique(items.map(pathOf).filter(isGeneratedPath));
  const note = `\n(Also in ${count(hidden.length, "vendored or generated file")}, such as ${hidden[0]}. Name them to see them.)`;
  return { shown: own, note };
}

async function assertAvailable(glob: string, codebase: Codebase): Promise<void> {
  const cause = await codebase.whyUnavailable(glob);
  if (cause) throw new ToolError(`${cause}.`);
}

async function find(
  codebase: Codebase,
  query: Query,
  glob: string,
): Promise<{ hits: Hit[]; caveat: string }> {
  if (!query.patterns.every((pattern) => /^[^\n]+$/.test(pattern)))
    throw new ToolError("What is searched for must be one line, and not empty.");
  const { hits, unread, failure } = await codebase.search(query, glob);
  await assertAvailable(glob, codebase);
  if (failure) throw new ToolError(`The search failed (${failure}). Try a simpler or rarer pattern.`);
  if (hits.length === 0 && (await codebase.scopeOf(glob)).length === 0)
    throw new ToolError(`No file matches ${glob}.`);
  const caveat = `\n(${count(unread.length, "path")} could not be searched, such as ${unread[0]})`;
  return { hits, caveat: unread.length > 0 ? caveat : "" };
}

/** Returns a function that cuts a long line around its match. Git finds the match, as JavaScript's syntax differs. */
async function shortener(hits: Hit[], query: Query, glob: string, codebase: Codebase) {
  const isLong = ({ text }: Hit) => text.length > MAX_LINE_LENGTH;
  const matches = hits.some(isLong) ? (await codebase.search({ ...query, onlyMatch: true }, glob)).hits : [];
  return (hit: Hit) => {
    if (!isLong(hit)) return hit.text;
    const match = matches.find(({ path, line }) => path === hit.path && line === hit.line)?.text ?? "";
    const start = Math.max(0, hit.text.indexOf(match) - BEFORE_MATCH);
    return `${start > 0 ? "…" : ""}${clip(hit.text.slice(start), MAX_LINE_LENGTH)} (\`read\` shows more of this line)`;
  };
}

/** An excerpt for each file, in which no line is shown twice. */
function inContext(
  hits: Hit[],
  context: number,
  codebase: Codebase,
  shorten: (hit: Hit) => string,
): Promise<string[]> {
  return Promise.all(
    [...groupBy(hits, ({ path }) => path)].map(async ([path, own]) => {
      const lines = (await codebase.lines(path)) ?? [];
      let shownUpTo = 0;
      const parts = own.flatMap(({ line }) => {
        const first = Math.max(shownUpTo + 1, line - context);
        const gap = shownUpTo > 0 && first > shownUpTo + 1 ? ["…"] : [];
        shownUpTo = line + context;
        const shown = lines
          .slice(first - 1, shownUpTo)
          .map((text, index) => shorten({ path, line: first + index, text }));
        return shown.length > 0 ? [...gap, numbered(shown, first)] : [];
      });
      return [`${path}:${own.map(({ line }) => line).join(",")}`, ...parts].join("\n");
    }),
  );
}

function listed(rows: string[], most: number): string {
  if (rows.length === 0) return "No matches.";
  return truncated(rows, most, (amount) => `(${amount} more; narrow the search)`).join("\n");
}
