import { commitsChanging } from "../repo/history.ts";
import type { ObjectStore } from "../repo/tree.ts";
import { flatMapAsync } from "../util/collections.ts";
import { messageOf } from "../util/errors.ts";
import { clip } from "../util/text.ts";
import { isSerious } from "../verdict/finding.ts";
import type { Finding, Review } from "../verdict/schema.ts";

const MAX_COMMITS = 3;
/** A shorter line, such as `}`, occurs too often to identify the quoted code. */
const MIN_LINE = 8;
/** Findings of these rules quote no code, but their subject is a path. */
const RULES_ON_PATHS = ["missing-file", "file-exists"];

/** Gives each BLOCKER and MAJOR the first commits of `range` that touched the code it quotes. */
export async function withLaterCommits(review: Review, store: ObjectStore, range: string): Promise<Review> {
  const findings = [...review.findings];
  const notes = [...review.notes];
  for (const [index, finding] of findings.entries()) {
    if (!isSerious(finding)) continue;
    try {
      const found = await flatMapAsync(codeOf(finding), ({ path, lines }) =>
        commitsChanging(store, range, path, lines),
      );
      const laterCommits = [...new Map(found.map((item) => [item.commit, item])).values()]
        .slice(0, MAX_COMMITS)
        .map(({ commit, subject }) => ({ commit, subject: clip(subject, 100) }));
      findings[index] = { ...finding, laterCommits };
    } catch (error) {
      notes.push(`Later commits could not be searched for ${finding.id}: ${messageOf(error)}`);
    }
  }
  return { ...review, findings, notes };
}

function codeOf({ rule, subject = "", evidence }: Finding): { path: string; lines?: string[] }[] {
  // Git refuses a path that leaves the tree.
  if (RULES_ON_PATHS.includes(rule)) return /^\/|^$|\.\.\//.test(subject) ? [] : [{ path: subject }];
  return evidence.flatMap((item) => {
    if (item.kind !== "quote" || item.from === "installed") return [];
    const lines = item.text
      .replace(/…$/, "")
      .split("\n")
      .map((line) => line.trim())
      .filter((line) => line.length >= MIN_LINE);
    return lines.length > 0 ? [{ path: item.path, lines }] : [];
  });
}
