import type { Change } from "../change/change.ts";
import type { Ledger, TestOutcome } from "../ledger/schema.ts";
import type { TestResult } from "../review/options.ts";
import { InputError } from "../util/errors.ts";
import { clip } from "../util/text.ts";
import { TEST_OUTCOMES } from "../verdict/constants.ts";
import { testedCommit } from "./events.ts";
import type { PullRequest } from "./pull-request.ts";

/** A job's results, and the further conclusions of a whole workflow run. */
const OUTCOMES = new Map<string, TestOutcome>([
  ["success", "passed"],
  ["failure", "failed"],
  ["timed_out", "failed"],
  ["cancelled", "cancelled"],
  ["startup_failure", "cancelled"],
  ["stale", "cancelled"],
  ["action_required", "cancelled"],
  ["skipped", "skipped"],
  ["neutral", "skipped"],
]);

/** Enters the `tests` input, if it is about the pull request's head. Of several results the worst counts. */
export function withTestResult(ledger: Ledger, input: string, { head }: PullRequest): Ledger {
  const given = (input.toLowerCase().match(/[^\s,"[\]]+/g) ?? []).map((word) => {
    const outcome = OUTCOMES.get(word);
    if (outcome) return outcome;
    throw new InputError(
      `The input "tests" cannot be "${clip(input, 80)}". Give it a job's result: success, failure, cancelled or skipped.`,
    );
  });
  // A job that is skipped, as it may be for a label or an edit, says nothing new.
  const outcome = TEST_OUTCOMES.find((candidate) => candidate !== "skipped" && given.includes(candidate));
  if (!outcome || testedCommit() !== head) return ledger;
  const isKnown = outcome === "cancelled" && ledger.tests?.head === head;
  return isKnown ? ledger : { ...ledger, tests: { head, outcome } };
}

/** A result holds for the same content under another commit, so that a force-push does not shed a failure. */
export async function testsOn(
  { store, head }: Change,
  ledger: Ledger,
  input: string,
): Promise<{ ledger: Ledger; tests?: TestResult }> {
  const { tests } = ledger;
  const tree = tests && (await store.treeIdOf(head));
  if (tests && (tests.head === head || tests.tree === tree))
    return { ledger: { ...ledger, tests: { ...tests, tree } }, tests: { outcome: tests.outcome } };
  return { ledger, tests: input === "" ? undefined : { outcome: "skipped" } };
}
