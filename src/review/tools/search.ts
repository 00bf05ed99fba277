import * as z from "zod";
import { type Site, sitesOf } from "../../facts/brief/sites.ts";
import { namesDefinedIn } from "../../facts/syntax.ts";
import type { Hit, Query } from "../../repo/search.ts";
import { groupBy, memoize } from "../../util/collections.ts";
import { isProse } from "../../util/file-kinds.ts";
import { clip, count, numbered, truncated } from "../../util/text.ts";
import { type Codebase, globMatcher } from "../evidence/codebase.ts";
import { defineTool, type Tool, ToolError } from "./tool.ts";

const MAX_HITS = 80;
const MAX_HITS_WITH_CONTEXT = 20;
const MAX_CONTEXT = 10;
const MAX_PATHS = 200;
const MAX_SITES = 500;

const scope = z
  .string()
  .default("")
  .describe("A file, folder or glob to search; with no slash, at any depth; empty for the whole repository");

export function grepTool(codebase: Codebase): Tool {
  const parameters = z.object({
    pattern: z.string().describe("A Perl-style regular expression, matched against single lines"),
    glob: scope,
    exclude: z.array(z.string()).default([]).describe("Files, folders or globs to leave out"),
    context: z.number().default(0).describe(`Lines to show on each side of a match, at most ${MAX_CONTEXT}`),
    ignore_case: z.boolean().default(false),
  });
  return defineTool(
    "grep",
    `Finds up to ${MAX_HITS} lines that match a pattern, the first ${MAX_HITS_WITH_CONTEXT} with any context. Long lines are cut short.`,
    parameters,
    async (input) => {
      const query = { patterns: [input.pattern], syntax: "perl", ignoreCase: input.ignore_case } as const;
      const { hits, caveat } = await find(codebase, query, input.glob);
      const exclusions = input.exclude.filter((glob) => glob.trim()).map(globMatcher);
      const found = hits
        .filter(({ path }) => !exclusions.some((matches) => matches(path)))
        .toSorted((a, b) => Number(isProse(a.path)) - Number(isProse(b.path)));
      const context = Math.min(Math.floor(input.context), MAX_CONTEXT);
      if (context <= 0) return listed(found.map(hitRow), MAX_HITS) + caveat;
      const excerpts = await inContext(found.slice(0, MAX_HITS_WITH_CONTEXT), context, codebase);
      const rest = found.slice(MAX_HITS_WITH_CONTEXT).map(hitRow);
      return listed([...excerpts, ...rest], MAX_HITS) + caveat;
    },
  );
}

export function globTool(codebase: Codebase): Tool {
  const parameters = z.object({ pattern: z.string().describe("A folder or a glob, such as src/**/*.ts") });
  return defineTool("glob", "Lists the files whose paths match.", parameters, async ({ pattern }) =>
    listed(await codebase.paths(pattern), MAX_PATHS),
  );
}

export function referencesTool(codebase: Codebase): Tool {
  return defineTool(
    "references",
    "Lists where a name is defined and used, with the function around each use. It matches the word, and knows no types.",
    z.object({ name: z.string().describe("One identifier"), glob: scope }),
    async ({ name: written, glob }) => {
      const name = /([\w$-]+)[?!]?(?:\(.*\))?$/.exec(written.trim())?.[1] ?? written;
      const { hits, caveat } = await find(
        codebase,
        { patterns: [name], syntax: "literal", wholeWord: true },
        glob,
      );
      if (hits.length > MAX_SITES)
        throw new ToolError(`${name} is on ${count(hits.length, "line")}. Narrow the search with a glob.`);
      const sites = await sitesOf(hits, { lines: memoize((path: string) => codebase.lines(path)) });
      const kindOf = ({ inTest, text }: Site) =>
        inTest ? "Tests" : namesDefinedIn(text).includes(name) ? "Definitions" : "Uses";
      const groups = [
        ...["Definitions", "Uses", "Tests"].map((kind) => ({
          kind,
          members: sites.filter((site) => kindOf(site) === kind),
        })),
        { kind: "Documents", members: hits.filter(({ path }) => isProse(path)) },
      ];
      const sections = groups
        .filter(({ members }) => members.length > 0)
        .map(
          ({ kind, members }) => `${kind}:\n${listed(members.map(hitRow), kind === "Uses" ? MAX_HITS : 15)}`,
        );
      return (sections.join("\n\n") || "No matches.") + caveat;
    },
  );
}

async function find(
  codebase: Codebase,
  query: Query,
  glob: string,
): Promise<{ hits: Hit[]; caveat: string }> {
  if (!query.patterns.every((pattern) => /^[^\n]+$/.test(pattern)))
    throw new ToolError("What is searched for must be one line, and not empty.");
  const { hits, unread, failure } = await codebase.search(query, glob);
  if (failure) throw new ToolError(`The search failed (${failure}). Try a simpler or rarer pattern.`);
  if (hits.length === 0 && (await codebase.scopeOf(glob)).length === 0)
    throw new ToolError(`No file matches ${glob}.`);
  return {
    hits,
    caveat:
      unread.length > 0
        ? `\n(${count(unread.length, "path")} could not be searched, such as ${unread[0]})`
        : "",
  };
}

function hitRow({ path, line, text, within }: Hit & { within?: string }): string {
  return `${path}:${line}${within ? ` in ${within}` : ""}: ${clip(text.trim(), 200)}`;
}

/** An excerpt for each file, in which no line is shown twice. */
function inContext(hits: Hit[], context: number, codebase: Codebase): Promise<string[]> {
  return Promise.all(
    [...groupBy(hits, ({ path }) => path)].map(async ([path, own]) => {
      const lines = (await codebase.lines(path)) ?? [];
      let shownUpTo = 0;
      const parts = own.flatMap(({ line }) => {
        const first = Math.max(shownUpTo + 1, line - context);
        const gap = shownUpTo > 0 && first > shownUpTo + 1 ? ["…"] : [];
        shownUpTo = line + context;
        const shown = lines.slice(first - 1, shownUpTo).map((text) => clip(text, 200));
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
