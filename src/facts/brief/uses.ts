import { groupBy, unique } from "../../collections.ts";
import { isProse, isTest } from "../../file-kinds.ts";
import type { Reference } from "../../plan/plan.ts";
import { type Hit, search } from "../../repo/search.ts";
import { clip, count } from "../../text.ts";
import { namesDefinedIn } from "../definitions.ts";
import { nameOf } from "../path-index.ts";
import type { Scene } from "../scene.ts";
import { withoutExtension } from "../similar.ts";
import { functionStart } from "./enclosing.ts";

/** A name with more uses is a common word, and a list of them would help nobody. */
const MOST_HITS = 150;
const MOST_LISTED = 8;
const IMPORT = /^\s*(?:import|from|use|require)\b/;

/** For each symbol that the repository defines: where, and who uses it, with the places that the plan omits first. */
export async function symbolUses(scene: Scene): Promise<string[]> {
  const symbols = scene.plan.references
    .filter((reference) => reference.kind === "symbol")
    .filter(({ intent }) => intent !== "creates");
  const isInPlan = coveredByPlan(scene);
  const entries = await Promise.all(
    [...groupBy(symbols, ({ name }) => name)].map(async ([name, mentions]) => {
      const hits = await scene.words.occurrences(name);
      if (hits.filter(({ path }) => !isProse(path)).length > MOST_HITS) return [];
      const sites = await sitesOf(hits, scene);
      const definitions = sites.filter(({ text }) => namesDefinedIn(text).includes(name));
      if (definitions.every(({ path }) => isTest(path))) return [];

      const uses = sites.filter((site) => !definitions.includes(site) && !IMPORT.test(site.text));
      const text = [
        `### ${name} (plan line ${mentions[0]?.line}${mentions.some(({ intent }) => intent === "deletes") ? ", removed or renamed" : ""})`,
        ...definitions
          .slice(0, 3)
          .map(({ path, line, text }) => `- defined: ${path}:${line}: ${clip(text, 160)}`),
        ...describe(uses, hits, scene, isInPlan),
      ].join("\n");
      const overlooked = uses.some((site) => !isTest(site.path) && !isInPlan(site));
      return [
        {
          text,
          rank:
            Math.max(...mentions.map(weightOf)) +
            Math.min(mentions.length, 3) +
            (overlooked ? 3 : 0) -
            Math.min(definitions.length - 1, 4),
        },
      ];
    }),
  );
  return entries
    .flat()
    .sort((a, b) => b.rank - a.rank)
    .map(({ text }) => text);
}

function weightOf(reference: Reference): number {
  const isCode = reference.kind === "symbol" && reference.isCode;
  return (reference.intent === "deletes" ? 4 : reference.intent === "exists" ? 2 : 0) + (isCode ? 2 : 0);
}

/** Lines that name a file which the plan deletes or moves. */
export async function deletedFileUses(scene: Scene): Promise<string[]> {
  const written = scene.plan.references.filter(({ kind, intent }) => kind === "path" && intent === "deletes");
  const deleted = unique(written.flatMap(({ subject }) => scene.filesAt(subject).slice(0, 1)));
  // Imports leave the extension out.
  const spellings = (path: string) => [
    nameOf(path),
    ...(withoutExtension(path).length > 5 ? [withoutExtension(path)] : []),
  ];
  const { hits } = await search(scene.tree, {
    patterns: deleted.flatMap(spellings),
    syntax: "literal",
    wholeWord: true,
    onlyMatch: true,
  });
  const isInPlan = coveredByPlan(scene);
  const entries = await Promise.all(
    deleted.map(async (path) => {
      const own = hits.filter((hit) => spellings(path).includes(hit.text) && !deleted.includes(hit.path));
      const rows = describe(await sitesOf(own.slice(0, MOST_HITS), scene), own, scene, isInPlan);
      return rows.length > 0 ? [[`### ${path}`, ...rows].join("\n")] : [];
    }),
  );
  return entries.flat();
}

interface Site extends Hit {
  /** The function that it is in. */
  within?: string;
}

async function sitesOf(hits: Hit[], scene: Scene): Promise<Site[]> {
  const once = groupBy(
    hits.filter(({ path }) => !isProse(path)),
    ({ path, line }) => `${path}:${line}`,
  );
  return Promise.all(
    [...once.values()]
      .flatMap((same) => same.slice(0, 1))
      .map(async ({ path, line }) => {
        const lines = (await scene.lines(path)) ?? [];
        const opening = lines[functionStart(lines, line - 1, 400) ?? -1];
        return {
          path,
          line,
          text: lines[line - 1]?.trim() ?? "",
          within: opening && namesDefinedIn(opening)[0],
        };
      }),
  );
}

function describe(sites: Site[], hits: Hit[], scene: Scene, isInPlan: (site: Site) => boolean): string[] {
  const code = sites
    .filter(({ path }) => !isTest(path))
    .sort((a, b) => Number(isInPlan(a)) - Number(isInPlan(b)));
  const files = (label: string, found: Hit[]) => {
    const paths = unique(found.map(({ path }) => path)).filter((path) => path !== scene.planPath);
    const more = paths.length > 3 ? ` and ${count(paths.length - 3, "other")}` : "";
    return paths.length > 0 ? [`- ${label}: ${paths.slice(0, 3).join(", ")}${more}`] : [];
  };
  return [
    ...code
      .slice(0, MOST_LISTED)
      .map(
        (site) =>
          `- ${isInPlan(site) ? "used" : "used, not in the plan"}: ${site.path}:${site.line}${site.within ? ` in ${site.within}` : ""}: ${clip(site.text, 140)}`,
      ),
    ...(code.length > MOST_LISTED ? [`- ${count(code.length - MOST_LISTED, "more use")} in code`] : []),
    ...files(
      "tests",
      sites.filter(({ path }) => isTest(path)),
    ),
    ...files(
      "documents",
      hits.filter(({ path }) => isProse(path)),
    ),
  ];
}

/** A place counts as in the plan if the plan names its file. */
function coveredByPlan(scene: Scene): (site: Site) => boolean {
  const named = new Set(
    scene.plan.references.flatMap(({ kind, subject }) => (kind === "path" ? scene.filesAt(subject) : [])),
  );
  return ({ path }) => named.has(path);
}
