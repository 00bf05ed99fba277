import * as z from "zod";
import { revisionsOf } from "../../repo/history.ts";
import { clip } from "../../util/text.ts";
import { type Codebase, cleanPath } from "../evidence/codebase.ts";
import { defineTool, type Tool, ToolError } from "./tool.ts";

const MAX_COMMITS = 8;
const MAX_LINES = 6;

/** It stops at the baseline, so it cannot show the plan's own implementation. */
export function historyTool({ tree }: Codebase): Tool {
  return defineTool(
    "history",
    `Lists the last ${MAX_COMMITS} commits that added or removed a line with a name in it, in one file. Use it to learn why code is as it is.`,
    z.object({
      name: z.string().describe("An identifier, or other literal text"),
      path: z.string().describe("The file"),
    }),
    async ({ name, path: written }) => {
      const path = cleanPath(written);
      if (!(await tree.entries()).has(path))
        throw new ToolError(`${written} is not a file of the repository.`);
      if (/[\n\0]/.test(name)) throw new ToolError("The name must be one line.");
      const revisions = await revisionsOf(tree.store, tree.commit, path, name, MAX_COMMITS);
      if (!revisions) throw new ToolError("This clone cannot give that history.");
      const cutOff = tree.store.shallowCommits();
      const entries = revisions.map(({ commit, date, subject, lines }) =>
        cutOff.has(commit)
          ? `(This clone's history ends on ${date}, when the name was already there.)`
          : [`${commit.slice(0, 7)} ${date} ${subject}`, ...lines.slice(0, MAX_LINES)]
              .map((line) => clip(line, 200))
              .join("\n"),
      );
      return entries.join("\n\n") || "No commit changed such a line.";
    },
  );
}
