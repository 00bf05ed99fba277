import { pastedIn, type Range, stepAt } from "../plan/plan.ts";
import { commitsBeforeChanges } from "../repo/history.ts";
import { flatMapAsync, memoize, unique } from "../util/collections.ts";
import { isProse, isSource } from "../util/file-kinds.ts";
import { QuotationFinder } from "../util/quotation.ts";
import type { RuleContext } from "./context.ts";

const MIN_LINES = 3;
const SHARE_PRESENT = 0.8;
const MAX_FILES = 30;
const MAX_COMMITS = 10;

/**
 * Whether the step at `line` seems to be carried out already, as when a plan is committed late.
 * Its line numbers, quotations and deletions are then out of date through no fault of the plan.
 */
export async function isCarriedOut(line: number, context: RuleContext): Promise<boolean> {
  const { promised, present } = context.progressOf(context.plan);
  if (present >= 2 && present > promised / 2) return true;
  return (await areRemovalsDone(context)) || pastedCodeIsPresent(context)(stepAt(context.plan, line));
}

/** Whether the plan removes several names, and all are gone already. */
export const areRemovalsDone = memoize(async ({ plan, words }: RuleContext) => {
  const names = unique(
    plan.references.flatMap((it) => (it.kind === "symbol" && it.intent === "deletes" ? it.name : [])),
  );
  const hits = await flatMapAsync(names, (name) => words.occurrences(name));
  return names.length >= 2 && hits.every(({ path }) => isProse(path));
});

/** Whether the plan's files had the name just before one of their last changes. */
export async function wasRemovedLately(name: string, context: RuleContext): Promise<boolean> {
  return (await wordsOfLateVersions(context)).has(name);
}

const wordsOfLateVersions = memoize(async (context: RuleContext) => {
  const { store, commit } = context.tree;
  const paths = context.namedFiles().filter(isSource).slice(0, MAX_FILES);
  const commits = paths.length > 0 ? await commitsBeforeChanges(store, commit, paths, MAX_COMMITS) : [];
  const lines = await flatMapAsync(commits, (before) =>
    flatMapAsync(paths, async (path) => (await store.tree(before).lines(path)) ?? []),
  );
  return new Set(unique(lines).flatMap((text) => text.match(/\w+/g) ?? []));
});

const pastedCodeIsPresent = memoize((context: RuleContext) =>
  memoize(async (step: Range | undefined) => {
    const { plan } = context;
    const range = step ?? { start: 1, end: plan.lines.length };
    const references = plan.references.filter(({ line }) => range.start <= line && line <= range.end);
    const pasted = pastedIn(plan, range).filter((text) => text.trim().length >= 12);
    if (pasted.length < MIN_LINES) return false;

    const paths = unique(
      references.flatMap(({ kind, subject }) => (kind === "path" ? context.filesAt(subject) : [])),
    );
    const contents = await Promise.all(paths.slice(0, MAX_FILES).map(context.lines));
    const finder = new QuotationFinder(contents.flatMap((lines) => lines ?? []));
    return pasted.filter((text) => finder.has(text)).length >= SHARE_PRESENT * pasted.length;
  }),
);
