import type { SymbolReference } from "../../plan/plan.ts";
import { search } from "../../repo/search.ts";
import { flatMapAsync, groupBy, unique } from "../../util/collections.ts";
import { isProse } from "../../util/file-kinds.ts";
import { nameOf, withoutExtension } from "../../util/paths.ts";
import { clip } from "../../util/text.ts";
import type { RuleContext } from "../context.ts";
import { namesDefinedIn } from "../syntax.ts";
import { SiteLister, sitesOf } from "./sites.ts";

/** A name with more uses is a common word, and a list of them would help nobody. */
const MAX_HITS = 150;
const MAX_DEFINITIONS = 3;
/** Also one name on a line of a long import or export list. */
const IMPORT = /^(?:import|from|use|require)\b|^["']?\w+["']?,$/;

/** Where each symbol is defined and used, starting with those that the plan depends on most. */
export async function symbolUses(context: RuleContext): Promise<string[]> {
  const symbols = context.plan.references
    .filter((reference) => reference.kind === "symbol")
    .filter(({ intent }) => intent !== "creates");
  const byName = groupBy(symbols, ({ name }) => name);
  const lister = new SiteLister(context);
  const entries = await flatMapAsync(byName, async ([name, mentions]) => {
    const hits = await context.words.occurrences(name);
    if (hits.filter(({ path }) => !isProse(path)).length > MAX_HITS) return [];
    const sites = await sitesOf(hits, context);
    const definitions = sites.filter(({ text }) => namesDefinedIn(text).includes(name));
    const inCode = definitions.filter(({ inTest }) => !inTest);
    if (inCode.length === 0 || inCode.length > MAX_DEFINITIONS) return [];

    const { rows, isOverlooked } = lister.list(
      sites.filter((site) => !definitions.includes(site) && !IMPORT.test(site.text)),
      hits,
    );
    const isRemoved = mentions.some(({ intent }) => intent === "deletes");
    const text = [
      `### ${name} (plan line ${mentions[0]?.line}${isRemoved ? ", removed or renamed" : ""})`,
      ...inCode.map(({ path, line, text }) => `- defined: ${path}:${line}: ${clip(text, 160)}`),
      ...rows,
    ].join("\n");
    return [{ text, rank: importanceOf(mentions) + (isOverlooked ? 3 : 0) - inCode.length }];
  });
  return entries.sort((a, b) => b.rank - a.rank).map(({ text }) => text);
}

function importanceOf(mentions: SymbolReference[]): number {
  const has = (test: (mention: SymbolReference) => boolean) => Number(mentions.some(test));
  return (
    Math.min(mentions.length, 3) +
    4 * has(({ intent }) => intent === "deletes") +
    2 * has(({ intent }) => intent === "exists") +
    2 * has(({ isCode }) => isCode)
  );
}

/** Lines that name a file which the plan deletes or moves. */
export async function deletedFileUses(context: RuleContext): Promise<string[]> {
  const written = context.namedPaths().filter(({ intent }) => intent === "deletes");
  const deleted = unique(written.flatMap(({ subject }) => context.filesAt(subject).slice(0, 1)));
  // Imports leave the extension out.
  const spellings = (path: string) => [
    nameOf(path),
    ...(withoutExtension(path).length > 5 ? [withoutExtension(path)] : []),
  ];
  const { hits } = await search(context.tree, {
    patterns: deleted.flatMap(spellings),
    syntax: "literal",
    wholeWord: true,
    onlyMatch: true,
  });
  const lister = new SiteLister(context);
  return flatMapAsync(deleted, async (path) => {
    const own = hits.filter((hit) => spellings(path).includes(hit.text) && !deleted.includes(hit.path));
    const { rows } = lister.list(await sitesOf(own.slice(0, MAX_HITS), context), own);
    return rows.length > 0 ? [[`### ${path}`, ...rows].join("\n")] : [];
  });
}
