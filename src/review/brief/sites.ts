import { COMMENT, type Site } from "../../code/sites.ts";
import type { Facts } from "../../facts/check.ts";
import type { Hit } from "../../repo/search.ts";
import { groupBy, unique } from "../../util/collections.ts";
import { isGeneratedPath, isProse, isSource } from "../../util/file-kinds.ts";
import { clip, count } from "../../util/text.ts";

const MAX_LISTED = 8;
const MAX_FILES = 3;

/** The index of a label is the rank of a use. Lower ranks are listed first. */
const LABELS = [
  "used, not in the plan",
  "used, in a function that the plan does not name",
  "used",
  "named in a comment or data",
] as const;

/** Lists where a name is used. Uses that the plan overlooks come first, and tests and documents last. */
export class SiteLister {
  private readonly files: Set<string>;

  constructor(private readonly facts: Facts) {
    this.files = new Set(facts.tree.namedFiles());
  }

  /** Comments and documents are listed only if the plan removes the name (`isRemoved`). */
  list(sites: Site[], hits: Hit[], isRemoved: boolean): { rows: string[]; isOverlooked: boolean } {
    // A binary file has hits but no lines.
    const code = sites.filter(
      ({ inTest, text }) => !inTest && text !== "" && (isRemoved || !COMMENT.test(text)),
    );
    const byFile = groupBy(code, ({ path }) => path);
    // List one use per function. Files take turns, so that one file with many uses cannot crowd out the others.
    const ranked = [...byFile.values()]
      .flatMap((inFile) =>
        inFile
          .filter(({ within }, index) => !within || within !== inFile[index - 1]?.within)
          .map((site) => ({ site, rank: this.rankOf(site, inFile) }))
          .sort((a, b) => a.rank - b.rank)
          .map((entry, turn) => ({ ...entry, turn })),
      )
      .sort((a, b) => a.turn - b.turn || a.rank - b.rank);
    const listed = ranked.slice(0, MAX_LISTED).sort((a, b) => a.rank - b.rank);
    const unlisted = ranked.slice(MAX_LISTED).map(({ site }) => site);
    const tests = sites.filter(({ inTest, text }) => inTest && text !== "");
    // Other plans record the past, and need no update.
    const documents = hits.filter(
      ({ path }) => isProse(path) && !isGeneratedPath(path) && !this.facts.siblings.includes(path),
    );
    const rows = [
      ...listed.map(
        ({ site: { path, line, within, text }, rank }) =>
          `- ${LABELS[rank]}: ${path}:${line}${within ? ` in ${within}` : ""}: ${clip(text, 140)}`,
      ),
      ...this.fileRow("also in", unlisted, 2 * MAX_LISTED),
      ...this.fileRow("tests", tests),
      ...this.fileRow("documents", isRemoved ? documents : []),
    ];
    return { rows, isOverlooked: ranked.some(({ rank }) => rank < 2) };
  }

  private rankOf({ path, text, within }: Site, inSameFile: Site[]): number {
    if (!isSource(path) || COMMENT.test(text)) return 3;
    if (!this.files.has(path)) return 0;
    const hasOtherUsers = inSameFile.some((other) => other.within !== within);
    return hasOtherUsers && within && this.facts.tree.planIndex.linesWith(within).length === 0 ? 1 : 2;
  }

  private fileRow(label: string, hits: Hit[], most = MAX_FILES): string[] {
    const paths = unique(hits.map(({ path }) => path)).filter((path) => path !== this.facts.job.path);
    const more = paths.length > most ? ` and ${count(paths.length - most, "other")}` : "";
    return paths.length > 0 ? [`- ${label}: ${paths.slice(0, most).join(", ")}${more}`] : [];
  }
}
