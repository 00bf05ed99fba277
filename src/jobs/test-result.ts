import type { Tree } from "../repo/tree.ts";
import type { TestResult } from "../review/options.ts";
import { clip } from "../util/text.ts";
import { FACTS, TESTS_FAILED } from "../verdict/constants.ts";
import { findingId } from "../verdict/finding.ts";
import type { Review } from "../verdict/schema.ts";
import { unreviewed } from "./reviewed.ts";

export async function reportOnTests(tests: TestResult | undefined, head: Tree) {
  const coverage = [{ reviewer: FACTS, finished: true }];
  const report: Pick<Review, "findings" | "coverage" | "notes"> = { findings: [], coverage, notes: [] };
  if (tests?.outcome === "passed") report.notes.push("The tests passed.");
  if (tests?.outcome === "skipped") report.notes.push("The tests have no result for this commit.");
  if (tests?.outcome === "cancelled")
    report.coverage = unreviewed("the tests were cancelled. Run them again").coverage;
  if (tests?.outcome === "failed") {
    const ran = tests.command ? `\`${clip(tests.command, 200)}\` failed` : "The job of the tests failed";
    report.findings.push({
      // The id depends on the tree, so that dismissing a flaky run does not cover a later failure.
      id: findingId(TESTS_FAILED, await head.contentId()),
      severity: "BLOCKER",
      status: "open",
      rule: TESTS_FAILED,
      line: 1,
      title: "The tests failed",
      consequence: `${ran}, so no model has been asked about this version.`,
      fix: "Make the tests pass.",
      evidence: [],
      output: tests.output || undefined,
      reviewer: FACTS,
    });
  }
  return report;
}
