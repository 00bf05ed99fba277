import * as z from "zod";
import { isProse } from "../file-kinds.ts";
import { QuotationFinder } from "../quotation.ts";
import { search } from "../repo/search.ts";
import type { Tree } from "../repo/tree.ts";
import { clip, withoutSpace } from "../text.ts";
import type { Evidence } from "../verdict/finding.ts";
import { cleanPath, globMatcher } from "./tree-tools.ts";

/** Anything shorter, such as a brace, is found in every file and proves nothing. */
const SHORTEST_QUOTATION = 5;
const LONGEST_SHOWN = 1200;

export const citationSchema = z.object({
  kind: z.enum(["quote", "plan", "absent"]),
  path: z.string().default("").describe("quote: the file. absent: a glob, or empty. plan: empty"),
  line: z.number().default(0).describe("Where the quotation starts; 0 for absent"),
  text: z.string().default(""),
});
type Citation = z.output<typeof citationSchema>;

export interface Sources {
  tree: Tree;
  /** Later trees, in which something said to be absent must be absent too. */
  witnesses: Tree[];
  planPath: string;
  planLines: string[];
}

type Checked = { evidence: Evidence } | { fault: string };

/** Re-reads a quotation or re-runs a search. What is reported is the source's text, not the model's copy. */
export async function checkCitation(citation: Citation, sources: Sources): Promise<Checked> {
  const path = cleanPath(citation.path);
  if (citation.kind === "absent") return checkAbsence(citation.text.trim(), path, sources);
  if (citation.kind === "plan" || path === sources.planPath) {
    const found = findQuotation(citation, sources.planLines, "the plan");
    return "fault" in found ? found : { evidence: { kind: "plan", ...found } };
  }
  const content = await sources.tree.read(path);
  if ("unreadable" in content) return { fault: `${path} ${content.unreadable}` };
  const found = findQuotation(citation, content.lines, path);
  return "fault" in found ? found : { evidence: { kind: "quote", path, ...found } };
}

function findQuotation(
  citation: Citation,
  lines: string[],
  place: string,
): { line: number; text: string } | { fault: string } {
  const quotation = citation.text.replace(/^ *\d+\| ?/gm, "");
  if (withoutSpace(quotation).length < SHORTEST_QUOTATION) {
    return { fault: `the quotation from ${place} is too short to prove anything` };
  }
  const range = new QuotationFinder(lines).locate(quotation, Math.floor(citation.line));
  if (!range) return { fault: `${place} does not contain "${clip(quotation.trim(), 120)}"` };
  return { line: range.start, text: clip(lines.slice(range.start - 1, range.end).join("\n"), LONGEST_SHOWN) };
}

async function checkAbsence(
  text: string,
  glob: string,
  { tree, witnesses, planPath }: Sources,
): Promise<Checked> {
  const inGlob = globMatcher(glob);
  const inScope = (path: string) => path !== planPath && inGlob(path) && (glob !== "" || !isProse(path));
  const entries = [...(await tree.entries())];
  const opaque = entries.find(([path, { kind }]) => kind !== "file" && glob.startsWith(`${path}/`));
  if (opaque) return { fault: `${opaque[0]} is a ${opaque[1].kind}, so what it holds cannot be seen` };
  if (text.includes("\n")) return { fault: "a search covers one line at a time" };
  if (text !== "" && !entries.some(([path]) => inScope(path)))
    return { fault: `no file matches ${glob}, so a search there proves nothing` };

  for (const place of [tree, ...witnesses]) {
    const fault = await objectionToAbsence(text, inScope, place);
    if (fault)
      return { fault: place === tree ? fault : `${fault} in ${place.label}, on which the plan may build` };
  }
  const found =
    text === "" ? `No file matches ${glob}.` : `"${text}" occurs nowhere in ${glob || "the code"}.`;
  return { evidence: { kind: "search", text: found } };
}

async function objectionToAbsence(text: string, inScope: (path: string) => boolean, tree: Tree) {
  if (text === "") {
    const file = (await tree.paths()).find(inScope);
    return file && `${file} exists`;
  }
  const { hits, unread, failure } = await search(tree, {
    patterns: [text],
    syntax: "literal",
    onlyMatch: true,
  });
  const hit = hits.find(({ path }) => inScope(path));
  if (hit) return `"${text}" does occur, at ${hit.path}:${hit.line}`;
  return failure || unread.some(inScope) ? `the search for "${text}" could not cover every file` : undefined;
}
