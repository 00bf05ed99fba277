import { memoize } from "../util/collections.ts";
import { clip } from "../util/text.ts";
import { parsePath } from "./mentions.ts";
import { type Passage, wordsOf } from "./passage.ts";
import type { Plan } from "./plan.ts";
import { namedNumber } from "./step-labels.ts";
import { FIELDS, TOPICS } from "./vocabulary.ts";

// Decides from the headings above a passage whether the passage is about this plan's work.

/** Matches "Phase 2" and later. These may be listed under "Future work", so they do not end such a section. */
const LATER_PHASE = /^\W*(?:phase|milestone|stage) (?:[2-9]|\d\d)/i;
/** Matches a heading that names another repository, such as "Changes (billing repo)" or "Upstream". */
const NAMES_REPOSITORY =
  /(?:^\W*|\(|\bin )upstream\W*$|(?:\(|\bin )[^()]*(?<!\b(?:this|the|our)) repo\b|\brepo(?:sitory)?:|仓库/i;
/** "Backend repo" is another repository, but "Task 2: Order repo" is a class. */
const isOfOtherRepository = memoize(
  ({ prose, headingLevel }: Passage) =>
    headingLevel !== 1 &&
    (NAMES_REPOSITORY.test(prose.slice(0, 200)) || /^\W*(?!this |the )\S+ repo\W*$/i.test(prose)),
);

/** The plan's own title does not count, since a plan may well be called "Follow-ups". */
const isNonGoalsTitle = memoize(
  ({ prose, headingLevel }: Passage) =>
    headingLevel !== 1 && prose.length < 60 && (TOPICS.excluded.test(prose) || TOPICS.postponed.test(prose)),
);
const isStepTitle = memoize(
  ({ prose }: Passage) => namedNumber(prose) !== undefined && !LATER_PHASE.test(prose),
);

function nonGoalsTitlesOf({ headings, leadIn }: Passage): Passage[] {
  const label = leadIn && leadIn.prose.length < 40 ? [leadIn] : [];
  // Tasks often follow "Non-goals" with no heading of their own, so headings above the last step title are ignored.
  return [...headings.slice(Math.max(0, headings.findLastIndex(isStepTitle))), ...label].filter(
    isNonGoalsTitle,
  );
}

/** Whether a passage is about the work to be done in this repository. Any other passage only mentions things. */
export function isAboutThisWork(passage: Passage): boolean {
  return (
    nonGoalsTitlesOf(passage).length === 0 &&
    !passage.headings.some(isOfOtherRepository) &&
    !passage.columns?.some((title) => /^repo(?:sitory)?$/i.test(title)) &&
    (FIELDS.writes.test(passage.field ?? "") || !FIELDS.notToday.test(passage.field ?? ""))
  );
}

export function nonGoalsIn(passages: Passage[]): string[] {
  const isNonGoal = (passage: Passage) =>
    nonGoalsTitlesOf(passage).some(
      ({ prose }) => !TOPICS.withGoals.test(prose) || TOPICS.excluded.test(passage.prose.slice(0, 40)),
    );
  return passages.filter(isNonGoal).map((passage) => clip(wordsOf(passage), 200));
}

/** The folders that a heading names, such as `billing/` or `~/code/billing`, but not a route such as `/api/cart`. */
export const foldersNamedIn = memoize((heading: Passage) => {
  const title = wordsOf(heading).slice(0, 300);
  return (title.match(/[\w.~/@-]+/g) ?? [])
    .filter((word) => /^(?:~|\.\.|\/home|\/Users)\/|\w{2}\/$/.test(word) && parsePath(word)?.shape !== "file")
    .map((word) => word.replace(/\/$/, ""));
});

/** Whether a line is under a heading such as "Verification", where a file may be made only to try the work out. */
export function isAmongChecks({ headings }: Pick<Plan, "headings">, line: number): boolean {
  const { title = "", level = 1 } = headings.findLast((heading) => heading.line <= line) ?? {};
  return level > 1 && TOPICS.checks.test(title) && !TOPICS.work.test(title);
}
