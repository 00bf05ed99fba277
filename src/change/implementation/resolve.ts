import { posix } from "node:path";
import { closest } from "fastest-levenshtein";
import { unique } from "../../util/collections.ts";
import { isProse } from "../../util/file-kinds.ts";
import { endsWithPath } from "../../util/paths.ts";
import type { Change } from "../change.ts";
import type { PlanLine } from "./plan-lines.ts";

export type Resolution = { path: string } | { nearest: string | undefined };

/** The document that a `Plan:` line means; undefined if it is no path, as in "Plan: caching". */
export async function resolvePlanLine(
  { path: written, isInSentence }: PlanLine,
  change: Change,
  isPlan: (path: string) => boolean,
): Promise<Resolution | undefined> {
  const trees = await Promise.all(
    [change.head, change.base, change.mergeBase].map((commit) => change.store.tree(commit).paths()),
  );
  // A commit's line may name a plan that a later commit moved or deleted.
  const passing = (await change.commitsFor(".md")).flatMap(({ changes }) => changes.map(({ path }) => path));
  const documents = unique([...trees.flat(), ...passing].filter(isProse));
  const plans = documents.filter(isPlan);
  const folded = written.normalize().toLowerCase();
  const isFile = isProse(written);
  const among = (paths: string[], matches: (path: string) => boolean) =>
    paths.filter((path) => matches(path.normalize().toLowerCase()));

  const isInPlansFolder =
    isPlan(`${written}.md`) ||
    among(plans, (path) => path.startsWith(`${posix.dirname(folded)}/`)).length > 0;
  const byStem = among(plans, (path) => path.endsWith(`/${folded}.md`));
  if (!isFile && !written.includes("/") && byStem.length !== 1) return undefined;
  // "Plan: README.md gets a new section" is a sentence.
  if (isInSentence && !isInPlansFolder && among(plans, (path) => endsWithPath(path, folded)).length === 0)
    return undefined;

  const guesses = [
    documents.filter((path) => path === written),
    among(documents, (path) => path === folded || path === `${folded}.md`),
    among(plans, (path) => path.endsWith(`/${folded}`)),
    byStem,
    // A link's branch, or the author's own folders, may come first.
    among(documents, (path) => path.includes("/") && folded.endsWith(`/${path}`))
      .sort((a, b) => b.length - a.length)
      .slice(0, 1),
    ...["tasks.md", "plan.md"].map((name) => among(documents, (path) => path === `${folded}/${name}`)),
    among(plans, (path) => path.startsWith(`${folded}/`)),
  ];
  const found = guesses.find((paths) => paths.length > 0) ?? [];
  if (found.length === 1 && found[0]) return { path: found[0] };
  if (!isFile && !isInPlansFolder && found.length === 0) return undefined;
  const candidates = [
    found,
    among(plans, (path) => path.includes(posix.parse(folded).name)),
    plans,
    documents,
  ].find((paths) => paths.length > 0);
  return { nearest: candidates && closest(written, candidates) };
}
