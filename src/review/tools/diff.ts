import * as z from "zod";
import type { Diff } from "../../facts/diff/diff.ts";
import { type FileChange, hunksBetween } from "../../repo/history.ts";
import { contentOf, type FileContent, NOT_FETCHED } from "../../repo/tree.ts";
import { memoize } from "../../util/collections.ts";
import { clip } from "../../util/text.ts";
import { cleanPath } from "../evidence/codebase.ts";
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

const MAX_LINE_LENGTH = 1000;

export function describeChange({ path, from, before, after }: FileChange): string {
  return `${path} (${!before ? "added" : !after ? "deleted" : from === path ? "changed" : `moved from ${from}`})`;
}

/** Renders the diff for a model. Each line of the head commit has its line number, so that the model can cite it. */
export class Patches {
  constructor(readonly diff: Diff) {}

  /** A file's diff, cut between lines into pages of about `characters`. */
  async pagesOf(file: FileChange, characters: number): Promise<string[] | { unreadable: string }> {
    const content = await this.rowsOf(file);
    if ("unreadable" in content) return content;
    const pages = [""];
    for (const row of content.lines) {
      const page = pages.pop() ?? "";
      pages.push(
        ...(page && page.length + row.length > characters ? [page, `\n${row}`] : [`${page}\n${row}`]),
      );
    }
    const place = (index: number) => (pages.length > 1 ? `, page ${index + 1} of ${pages.length}` : "");
    return pages.map((page, index) => `=== ${describeChange(file)}${place(index)}${page}`);
  }

  private readonly rowsOf = memoize(async ({ path, before, after }: FileChange): Promise<FileContent> => {
    const end = (after ? this.diff.after : this.diff.before).code;
    const { store } = end.tree;
    if (before === after) return { lines: [] };
    if (end.index.files.get(path)?.kind === "submodule") return { unreadable: "is a submodule" };
    const bytes = await store.blob(after ?? before ?? "");
    const content = bytes ? contentOf(bytes) : NOT_FETCHED;
    if ("unreadable" in content) return content;
    const hunks =
      before && after && (await store.blob(before))
        ? await hunksBetween(store, before, after)
        : content.lines.map((line) => `${after ? "+" : "-"}${line}`);
    return { lines: numberedHunks(hunks) };
  });
}

function numberedHunks(hunks: string[]): string[] {
  let line = 1;
  return hunks.flatMap((row) => {
    const [, start, within] = /^@@ -\S+ \+(\d+)\S* @@(.*)/.exec(row) ?? [];
    if (start) line = Number(start);
    if (start || row.startsWith("\\")) return start ? [`…${within}`] : [];
    return [`${row.charAt(0)}${row.startsWith("-") ? "" : line++}| ${clip(row.slice(1), MAX_LINE_LENGTH)}`];
  });
}
