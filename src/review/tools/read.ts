import * as z from "zod";
import { definitionsIn, mayOpenDefinition } from "../../code/syntax.ts";
import { flatMapAsync, unique } from "../../util/collections.ts";
import { isGeneratedPath, isProse, isTest } from "../../util/file-kinds.ts";
import { clip, count, numbered } from "../../util/text.ts";
import { type Codebase, cleanPath } from "../evidence/codebase.ts";
import { defineTool, type Tool, ToolError } from "./tool.ts";

const MAX_RANGES = 20;
const MAX_LINES = 400;
/** Only minified code and embedded data have longer lines. */
const MAX_LINE_LENGTH = 20_000;
const MAX_CHARACTERS = 100_000;
const MAX_DEFINITIONS = 4;
/** One line does not always tell a definition from a call, so each candidate file is read, up to this many. */
const MAX_FILES_SEARCHED = 30;

const rangeSchema = z.object({
  path: z.string().default("").describe("From the repository root. With a name, empty for any file"),
  name: z.string().trim().default("").describe("A function or type to read whole; else empty"),
  start_line: z.number().default(1).describe("From 1"),
  end_line: z.number().default(0).describe("0 for as far as allowed"),
});
type Wanted = z.output<typeof rangeSchema>;
type Found = { path: string; lines: string[]; start: number; end: number } | { fault: string };

/** Adds each file that it shows to `opened`. */
export function readTool(codebase: Codebase, opened?: Set<string>): Tool {
  return defineTool(
    "read",
    `Reads definitions by name, or ranges of up to ${MAX_LINES} lines: up to ${MAX_RANGES} at once, within ${MAX_CHARACTERS} characters in all.`,
    // Models that are used to other read tools send a single range without the `ranges` list.
    z.preprocess(
      (input) =>
        input instanceof Object && ("path" in input || "name" in input) ? { ranges: [input] } : input,
      z.object({ ranges: z.array(rangeSchema) }),
    ),
    async ({ ranges }) => {
      if (ranges.length === 0 || ranges.length > MAX_RANGES)
        throw new ToolError(`Give 1 to ${MAX_RANGES} ranges.`);
      const all = await flatMapAsync(ranges, (wanted) => (wanted.name ? byName : byLines)(wanted, codebase));
      let room = MAX_CHARACTERS;
      const parts = all.map((found) => {
        if ("fault" in found) return found.fault;
        const { text, isEmpty } = excerpt(found, room);
        if (!isEmpty) opened?.add(cleanPath(found.path));
        room -= text.length;
        return text;
      });
      if (all.every((found) => "fault" in found)) throw new ToolError(parts.join(" "));
      const notes = await Promise.all(ranges.map(({ path }) => codebase.noteOnVersions(path)));
      return parts.join("\n\n") + unique(notes).join("");
    },
  );
}

async function byLines({ path, start_line, end_line }: Wanted, codebase: Codebase): Promise<Found[]> {
  const content = await codebase.read(path);
  if ("unreadable" in content) return [{ fault: `${path} ${content.unreadable}.` }];
  const { lines } = content;
  const start = Math.max(1, Math.floor(start_line));
  return [{ path, lines, start, end: Math.min(end_line >= start ? end_line : lines.length, lines.length) }];
}

async function byName({ path, name: written }: Wanted, codebase: Codebase): Promise<Found[]> {
  // Takes `total` from `Cart.total()`.
  const name = /(\w+)[?!]?(?:\(.*\))?$/.exec(written)?.[1];
  const cause = await codebase.whyUnavailable(path);
  if (cause) return [{ fault: `${cause}.` }];
  const { hits = [] } = name
    ? await codebase.search({ patterns: [name], syntax: "literal", wholeWord: true }, path)
    : {};
  const rank = (file: string) => Number(isTest(file)) + 2 * Number(isGeneratedPath(file));
  const files = unique(
    hits
      .filter((hit) => !isProse(hit.path) && name && mayOpenDefinition(hit.text, name))
      .map((hit) => hit.path),
  ).sort((a, b) => rank(a) - rank(b));
  const found = await flatMapAsync(files.slice(0, MAX_FILES_SEARCHED), async (file) => {
    const lines = (await codebase.lines(file)) ?? [];
    return definitionsIn(lines, name ?? "").map((range) => ({ path: file, lines, ...range }));
  });
  const place = path || "the repository";
  if (found.length === 0)
    return [{ fault: `No definition of ${written} was recognised in ${place}. Try grep.` }];
  if (found.length <= MAX_DEFINITIONS) return found;
  const more = { fault: `(${written} has more definitions. Give a path or lines.)` };
  return [...found.slice(0, MAX_DEFINITIONS), more];
}

function excerpt(
  { path, lines: all, start, end: wantedEnd }: Exclude<Found, { fault: string }>,
  characters: number,
) {
  if (start > all.length)
    return { text: `${path} has ${count(all.length, "line")}.`, isEmpty: all.length > 0 };
  let room = characters;
  const lines = all
    .slice(start - 1, Math.min(wantedEnd, start + MAX_LINES - 1))
    .map((line) => clip(line, MAX_LINE_LENGTH))
    .filter((line) => {
      room -= line.length;
      return room >= 0;
    });
  const end = start + lines.length - 1;
  const rest = end < wantedEnd ? `\n(Cut short. Read on from line ${end + 1}.)` : "";
  const text = `${path}, lines ${start}-${end} of ${all.length}\n${numbered(lines, start)}${rest}`;
  return { text, isEmpty: lines.length === 0 };
}
