import { posix } from "node:path";
import type { PlanInTree } from "../../code/plan-in-tree.ts";
import { isWork } from "../../plan/plan.ts";
import type { Tree } from "../../repo/tree.ts";
import { unique } from "../../util/collections.ts";
import { isConventions, isGeneratedPath } from "../../util/file-kinds.ts";
import { clip, entriesThatFit, numbered } from "../../util/text.ts";

const MAX_FILES = 4;
const MAX_CHARACTERS = 4500;
/** Matches words that mark a passage as a rule, such as "must" or "never". */
const RULE = /\b(?:must|never|always|don't|do not|avoid|only|forbidden|required?|instead|no)\b/i;
/** Matches the start of a heading, list item or table row. */
const STARTS_PASSAGE = /^(?:#|[-*] |\d+\. |\|)/;

/** The project's written rules for the files that the plan names. A long file is cut to its most relevant passages. */
export async function conventionsFor(tree: PlanInTree, base: Tree, characters: number): Promise<string[]> {
  const read = async (path: string) => ({ path, lines: (await base.lines(path)) ?? [] });
  const files = await Promise.all((await nearestFiles(tree, base)).map(read));
  // CLAUDE.md is often a copy of AGENTS.md.
  const texts = files.map(({ lines }) => lines.join("\n"));
  const distinct = files.filter((_, at) => texts[at] && texts.indexOf(texts[at]) === at);
  const planWords = new Set(
    wordsIn(tree.planIndex.documents.flatMap(({ plan }) => plan.visibleText()).join(" ")),
  );
  return distinct.map(({ path, lines }) => {
    const room = Math.min(characters, MAX_CHARACTERS) / distinct.length;
    const passages = passagesOf(lines).map((text) => clip(text, room / 2));
    const scored = passages.map((text) => ({ text, score: relevanceOf(text, planWords) }));
    const best = scored.sort((a, b) => b.score - a.score).map(({ text }) => text);
    const kept = new Set(entriesThatFit(best, room));
    const part = kept.size < passages.length ? ` (a part of its ${lines.length} lines)` : "";
    return [`### ${path}${part}`, ...passages.filter((text) => kept.has(text))].join("\n");
  });
}

/** The conventions files in the folders above the plan's files, deepest first. */
async function nearestFiles(tree: PlanInTree, base: Tree): Promise<string[]> {
  const named = [...tree.namedFiles(), ...tree.planIndex.paths.filter(isWork).map(({ subject }) => subject)];
  const scopeOf = (path: string) => posix.dirname(path).replace(/^(?:\.|\.github|\.claude|docs)$/, "");
  return (await base.paths())
    .filter((path) => isConventions(path) && !isGeneratedPath(path))
    .filter((path) => scopeOf(path) === "" || named.some((file) => file.startsWith(`${scopeOf(path)}/`)))
    .sort((a, b) => scopeOf(b).length - scopeOf(a).length || a.length - b.length)
    .slice(0, MAX_FILES);
}

/** Splits a file into paragraphs, list items and table rows, with line numbers. */
function passagesOf(lines: string[]): string[] {
  const starts = [...lines.keys()].filter(
    (index) => lines[index]?.trim() && (!lines[index - 1]?.trim() || STARTS_PASSAGE.test(lines[index] ?? "")),
  );
  return starts.map((start, position) => {
    const own = lines.slice(start, starts[position + 1]).filter((line) => line.trim());
    return numbered(own, start + 1);
  });
}

const wordsIn = (text: string) => unique(text.toLowerCase().match(/[a-z][\w-]{4,}/g) ?? []);

function relevanceOf(passage: string, planWords: Set<string>): number {
  const words = wordsIn(passage);
  const share = words.filter((word) => planWords.has(word)).length / (words.length + 5);
  return share + (RULE.test(passage) ? 0.3 : 0);
}
