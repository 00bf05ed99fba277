import * as z from "zod";
import { cleanPath } from "../evidence/codebase.ts";
import type { Patches } from "./patches.ts";
import { defineTool, type Tool, ToolError } from "./tool.ts";

const PAGE_CHARACTERS = 60_000;

export function diffTool(patches: Patches): Tool {
  return defineTool(
    "diff",
    "Shows what the change does to one file, removed lines included. A long diff comes in pages.",
    z.object({
      path: z.string().describe("From the repository root"),
      page: z.number().default(1).describe("From 1"),
    }),
    async ({ path, page }) => {
      const file = patches.diff.changeOf(cleanPath(path));
      if (!file) throw new ToolError(`The change does not touch ${path}.`);
      const pages = await patches.pagesOf(file, PAGE_CHARACTERS);
      if ("unreadable" in pages) throw new ToolError(`${path} ${pages.unreadable}.`);
      const text = pages[Math.max(1, Math.floor(page)) - 1];
      if (text === undefined) throw new ToolError(`The last page is ${pages.length}.`);
      return text;
    },
  );
}
