import type { PlanInTree } from "../../code/plan-in-tree.ts";
import { IMPORT, type Site, sitesOf } from "../../code/sites.ts";
import type { Facts } from "../../facts/check.ts";
import { describePlace, isRemoval, type SymbolReference } from "../../plan/plan.ts";
import { search } from "../../repo/search.ts";
import { flatMapAsync, groupBy, unique } from "../../util/collections.ts";
import { namesDefinedIn } from "../../util/definitions.ts";
import { isGeneratedPath, isProse, isTest } from "../../util/file-kinds.ts";
import { nameOf, withoutExtension } from "../../util/paths.ts";
import { clip } from "../../util/text.ts";
import { SiteLister } from "./sites.ts";

/** A name with more uses is a common word, and a list of them would help nobody. */
const MAX_HITS = 150;
const MAX_DEFINITIONS = 3;
const MAX_SYMBOLS = 12;
const MAX_FILES = 30;
/** An all-lowercase name such as `run` is ambiguous once it is in more than a few files. */
const PLAIN_WORD = /^[a-z]+$/;
const MAX_FILES_OF_WORD = 4;

/** Where each symbol is defined and used, starting with those that the plan depends on most. */
export async function symbolUses(facts: Facts): Promise<string[]> {
  const { tree } = facts;
  const { planIndex, code } = tree;
  const old = planIndex.symbols.filter(({ intent }) => intent !== "creates");
  const byName = groupBy(old, ({ name }) => name);
  const rewritten = await rewrittenNames(tree);
  const named = new Set(tree.namedFiles());
  const lister = new SiteLister(facts);
  const entries = await flatMapAsync(unique([...byName.keys(), ...rewritten]), async (name) => {
    const mentions = byName.get(name) ?? [];
    const isRemoved = mentions.some(isRemoval);
    const hits = await code.words.occurrences(name);
    const own = hits.filter(({ path }) => !isProse(path) && !isGeneratedPath(path));
    const isCommon = PLAIN_WORD.test(name) && unique(own.map(({ path }) => path)).length > MAX_FILES_OF_WORD;
    if (own.length > MAX_HITS || (isCommon && !isRemoved)) return [];
    const sites = await sitesOf(hits, code);
    const definitions = sites.filter(({ text }) => namesDefinedIn(text).includes(name));
    const inCode = definitions.filter(({ inTest, within = name }) => !inTest && within === name);
    if (inCode.length === 0 || inCode.length > MAX_DEFINITIONS) return [];
    // Skip a function that the plan defines itself, and that only shares its name with one elsewhere.
    const isInPlan = inCode.some(({ path }) => named.has(path));
    if (!isInPlan && tree.planIndex.defined().has(name)) return [];

    const uses = sites.filter((site) => !definitions.includes(site) && !IMPORT.test(site.text));
    const { rows, isOverlooked } = lister.list(uses, hits, isRemoved);
    const isSecond = ({ path }: Site) => isInPlan && !named.has(path);
    const place = mentions[0] ? planIndex.placeOf(mentions[0]) : planIndex.defined().get(name);
    const text = [
      `### ${name} (plan ${describePlace(place ?? { line: 1 })}${isRemoved ? ", removed or renamed" : ""})`,
      ...inCode.map(
        (site) =>
          `- ${isSecond(site) ? "also defined, not in the plan" : "defined"}: ${site.path}:${site.line}: ${clip(site.text, 160)}`,
      ),
      ...rows,
    ].join("\n");
    const isChanged = isRemoved || rewritten.includes(name);
    const rank =
      importanceOf(mentions) + 4 * Number(isChanged) + 3 * Number(isOverlooked || inCode.some(isSecond));
    return [{ text, rank }];
  });
  return entries
    .sort((a, b) => b.rank - a.rank)
    .slice(0, MAX_SYMBOLS)
    .map(({ text }) => text);
}

/** The names that are defined both in a file that the plan changes and in the plan's pasted code. */
async function rewrittenNames(tree: PlanInTree): Promise<string[]> {
  const files = tree.editedFiles().filter((path) => !isTest(path));
  const lines = await tree.code.linesOf(files.slice(0, MAX_FILES));
  return unique(lines.flatMap(namesDefinedIn)).filter((name) => tree.planIndex.defined().has(name));
}

function importanceOf(mentions: SymbolReference[]): number {
  const signs = [mentions.some(({ intent }) => intent !== "mentions"), mentions.some(({ isCode }) => isCode)];
  return Math.min(mentions.length, 3) + 2 * signs.filter(Boolean).length;
}

/** Lines that name a file which the plan deletes or moves. */
export async function deletedFileUses(facts: Facts): Promise<string[]> {
  const { tree } = facts;
  const written = tree.planIndex.paths.filter(isRemoval);
  const deleted = unique(written.flatMap(({ subject }) => tree.filesAt(subject).slice(0, 1)));
  // Imports leave the extension out.
  const spellings = (path: string) => [
    nameOf(path),
    ...[withoutExtension(path)].filter((it) => it.length > 5),
  ];
  const query = { patterns: deleted.flatMap(spellings), wholeWord: true, onlyMatch: true };
  const { hits } = await search(tree.code.tree, { ...query, syntax: "literal" });
  const lister = new SiteLister(facts);
  return flatMapAsync(deleted, async (path) => {
    const own = hits.filter((hit) => spellings(path).includes(hit.text) && !deleted.includes(hit.path));
    const { rows } = lister.list(await sitesOf(own.slice(0, MAX_HITS), tree.code), own, true);
    return rows.length > 0 ? [[`### ${path}`, ...rows].join("\n")] : [];
  });
}
