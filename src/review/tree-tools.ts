import * as z from "zod";
import { pathMatcher } from "../config/globs.ts";
import { isProse } from "../file-kinds.ts";
import { search } from "../repo/search.ts";
import type { Tree } from "../repo/tree.ts";
import { clip, count, numbered } from "../text.ts";
import { defineTool, type Tool, ToolError } from "./tool.ts";

const MAX_LINES_READ = 400;
const MAX_LINE_LENGTH = 400;
const MAX_READ_CHARACTERS = 40_000;
const MAX_HITS = 80;
const MAX_PATHS = 200;
const SEARCH_LIMITS = { timeoutMs: 20_000, maxBytes: 2 ** 25 };

export const cleanPath = (path: string) => path.trim().replaceAll("\\", "/").replace(/^\.\//, "");

/** As in ripgrep, a glob with no slash matches at any depth. The path itself matches even with brackets. */
export function globMatcher(glob: string): (path: string) => boolean {
  const clean = cleanPath(glob).replace(/\/$/, "");
  if (clean === "" || clean === ".") return () => true;
  const matches = pathMatcher([clean.includes("/") ? clean : `**/${clean}`]);
  return (path) => path === clean || path.startsWith(`${clean}/`) || matches(path);
}

/** They read git objects only, so no path can lead out of the tree. */
export function treeTools(tree: Tree): Tool[] {
  return [readTool(tree), grepTool(tree), globTool(tree)];
}

function readTool(tree: Tree): Tool {
  const parameters = z.object({
    path: z.string().describe("From the repository root"),
    start_line: z.number().default(1).describe("From 1"),
    end_line: z.number().default(0).describe("0 for as far as allowed"),
  });
  return defineTool(
    "read",
    `Reads up to ${MAX_LINES_READ} numbered lines of a file.`,
    parameters,
    async (input) => {
      const content = await tree.read(cleanPath(input.path));
      if ("unreadable" in content) throw new ToolError(`${input.path} ${content.unreadable}.`);
      const total = content.lines.length;
      const start = Math.max(1, Math.floor(input.start_line));
      if (start > total) return `${input.path} has ${count(total, "line")}.`;

      const end = Math.min(input.end_line >= start ? input.end_line : total, start + MAX_LINES_READ - 1);
      let room = MAX_READ_CHARACTERS;
      const lines = content.lines
        .slice(start - 1, end)
        .map((line) => clip(line, MAX_LINE_LENGTH))
        .filter((line) => {
          room -= line.length;
          return room >= 0;
        });
      return `${input.path}, lines ${start}-${start + lines.length - 1} of ${total}\n${numbered(lines, start)}`;
    },
  );
}

function grepTool(tree: Tree): Tool {
  const parameters = z.object({
    pattern: z.string().describe("A Perl-style regular expression, matched against single lines"),
    glob: z
      .string()
      .default("")
      .describe("A file, folder or glob to search; with no slash, at any depth; empty for everything"),
    ignore_case: z.boolean().default(false),
  });
  return defineTool(
    "grep",
    "Finds the lines that match a pattern. Long lines are cut short.",
    parameters,
    async (input) => {
      if (!/^[^\n]+$/.test(input.pattern))
        throw new ToolError("The pattern must be one line, and not empty.");
      const inScope = globMatcher(input.glob);
      const scope = (await tree.paths()).filter(inScope);
      if (scope.length === 0) throw new ToolError(`No file matches ${input.glob}.`);
      const within = scope.length <= MAX_PATHS ? scope.map((path) => `:(literal)${path}`) : undefined;
      const query = { patterns: [input.pattern], syntax: "perl", ignoreCase: input.ignore_case } as const;
      const { hits, unread, failure } = await search(tree, { ...query, ...SEARCH_LIMITS, within });
      if (failure) throw new ToolError(`The search failed (${failure}). Try a simpler or rarer pattern.`);

      const found = hits
        .filter(({ path }) => inScope(path))
        .toSorted((a, b) => Number(isProse(a.path)) - Number(isProse(b.path)))
        .map(({ path, line, text }) => `${path}:${line}: ${clip(text.trim(), 200)}`);
      const skipped = unread.filter(inScope).length;
      return (
        listed(found, MAX_HITS) + (skipped > 0 ? `\n(${count(skipped, "file")} could not be searched)` : "")
      );
    },
  );
}

function globTool(tree: Tree): Tool {
  const parameters = z.object({ pattern: z.string().describe("A folder or a glob, such as src/**/*.ts") });
  return defineTool("glob", "Lists the files whose paths match.", parameters, async ({ pattern }) =>
    listed((await tree.paths()).filter(globMatcher(pattern)), MAX_PATHS),
  );
}

function listed(rows: string[], most: number): string {
  if (rows.length === 0) return "No matches.";
  const rest = rows.length > most ? `\n(${rows.length - most} more; narrow the search)` : "";
  return rows.slice(0, most).join("\n") + rest;
}
