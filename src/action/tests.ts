import type { Change } from "../change/change.ts";
import type { Ledger, TestOutcome } from "../ledger/schema.ts";
import type { TestResult } from "../review/options.ts";
import { InputError } from "../util/errors.ts";
import { clip } from "../util/text.ts";
import { TEST_OUTCOMES } from "../verdict/constants.ts";
import type { ActionContext } from "./context.ts";
import type { PullRequest } from "./pull-request.ts";

const NOT_ARRIVED =
  "The tests' result for this commit has not arrived. If the job that brings it was cancelled in the queue, run that job again, and add `queue: max` to its `concurrency`.";

/** The possible results of a job, and the further ones of a whole workflow run. */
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

/** The outcome that the `tests` input gives. Of several results the worst counts. */
export function testOutcomeIn(input: string): TestOutcome | undefined {
  const given = (input.toLowerCase().match(/[^\s,"[\]]+/g) ?? []).map((word) => {
    const outcome = OUTCOMES.get(word);
    if (outcome) return outcome;
    throw new InputError(
      `The input "tests" cannot be "${clip(input, 80)}". Give it a job's result: success, failure, cancelled or skipped.`,
    );
  });
  // A skipped job, as on a label or an edit, must not replace the stored result.
  return TEST_OUTCOMES.find((outcome) => outcome !== "skipped" && given.includes(outcome));
}

/** The commit that the workflow's other jobs tested. Undefined for a comment's run, which is on the default branch. */
const testedIn = ({ github: { payload } }: ActionContext) =>
  payload.pull_request?.head?.sha ?? payload.workflow_run?.head_sha;

export function withTestResult(ledger: Ledger, head: string, context: ActionContext): Ledger {
  const outcome = testOutcomeIn(context.inputs.tests);
  if (!outcome || testedIn(context) !== head) return ledger;
  const isKnown = outcome === "cancelled" && ledger.tests?.head === head;
  return isKnown ? ledger : { ...ledger, tests: { head, outcome } };
}

/** A result also applies to another commit with the same tree, so that a force-push does not remove a failure. */
export async function testResultForHead({ store, head }: Change, ledger: Ledger, input: string) {
  const { tests } = ledger;
  const tree = tests && (await store.treeIdOf(head));
  if (tests && (tests.head === head || (tree && tests.tree === tree)))
    return { ledger: { ...ledger, tests: { ...tests, tree } }, tests: { outcome: tests.outcome } };
  return { ledger, tests: input ? { outcome: "skipped" as const } : undefined };
}

/** Warns if no test result has arrived. This job may have replaced the queued job that was to bring it. */
export function noticesOnTests(
  tests: TestResult | undefined,
  pull: PullRequest,
  context: ActionContext,
): string[] {
  // A fork's run cannot store its result.
  const isAwaited =
    tests?.outcome === "skipped" && pull.forkOwner === undefined && testedIn(context) !== pull.head;
  return isAwaited ? [NOT_ARRIVED] : [];
}
