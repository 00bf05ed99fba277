import * as z from "zod";
import { clip, count, numbered } from "../../util/text.ts";
import type { Codebase } from "../evidence/codebase.ts";
import { defineTool, type Tool, ToolError } from "./tool.ts";

const MAX_RANGES = 10;
const MAX_LINES = 400;
const MAX_LINE_LENGTH = 400;
const MAX_CHARACTERS = 100_000;

const rangeSchema = z.object({
  path: z.string().describe("From the repository root"),
  start_line: z.number().default(1).describe("From 1"),
  end_line: z.number().default(0).describe("0 for as far as allowed"),
});

export function readTool(codebase: Codebase): Tool {
  return defineTool(
    "read",
    `Reads numbered lines: up to ${MAX_RANGES} ranges of ${MAX_LINES} lines, from any files, within ${MAX_CHARACTERS} characters in all. Long lines are cut short.`,
    // Models that know other read tools send one range bare.
    z.preprocess(
      (input) => (input instanceof Object && "path" in input ? { ranges: [input] } : input),
      z.object({ ranges: z.array(rangeSchema) }),
    ),
    async ({ ranges }) => {
      if (ranges.length === 0 || ranges.length > MAX_RANGES)
        throw new ToolError(`Give 1 to ${MAX_RANGES} ranges.`);
      const contents = await Promise.all(
        ranges.map(async (range) => ({ range, content: await codebase.read(range.path) })),
      );
      let room = MAX_CHARACTERS;
      const parts = contents.map(({ range, content }) => {
        const text =
          "lines" in content ? excerpt(content.lines, range, room) : `${range.path} ${content.unreadable}.`;
        room -= text.length;
        return text;
      });
      if (contents.every(({ content }) => "unreadable" in content)) throw new ToolError(parts.join(" "));
      return parts.join("\n\n");
    },
  );
}

function excerpt(all: string[], range: z.output<typeof rangeSchema>, characters: number): string {
  const start = Math.max(1, Math.floor(range.start_line));
  if (start > all.length) return `${range.path} has ${count(all.length, "line")}.`;
  const wantedEnd = Math.min(range.end_line >= start ? range.end_line : all.length, all.length);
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
  return `${range.path}, lines ${start}-${end} of ${all.length}\n${numbered(lines, start)}${rest}`;
}
