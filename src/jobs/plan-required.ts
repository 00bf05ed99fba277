import { pathMatcher } from "../config/globs.ts";
import { dismissalsFor } from "../ledger/dismissals.ts";
import { replaceRecord } from "../ledger/ledger.ts";
import { withHistory } from "../ledger/lifecycle.ts";
import type { ReviewOptions } from "../review/options.ts";
import { groupBy } from "../util/collections.ts";
import { clip, count } from "../util/text.ts";
import { FACTS, NO_PLAN, PLAN_REQUIRED } from "../verdict/constants.ts";
import { findingId } from "../verdict/finding.ts";
import type { Finding, Review } from "../verdict/schema.ts";
import { verdictOf } from "../verdict/verdict.ts";
import { EMPTY_REVIEW, type JobResult } from "./reviewed.ts";

/** A BLOCKER for each glob of `require-plan` that the paths match, so that waiving one does not waive the others. */
export function reviewMissingPlan(paths: string[], { settings, ledger }: ReviewOptions): JobResult {
  const matchers = (settings["require-plan"] ?? []).map((glob) => ({ glob, matches: pathMatcher([glob]) }));
  const byGlob = groupBy(paths, (path) => matchers.find(({ matches }) => matches(path))?.glob ?? "");
  const record = ledger?.implementations?.find(({ path }) => path === NO_PLAN);
  const findings = withHistory(
    [...byGlob].map(([glob, same]) => findingOn(glob, same)),
    { record, planDigest: "", dismissals: dismissalsFor(ledger, [NO_PLAN]) },
    () => undefined,
  ).map((finding) => ({ ...finding, new: undefined }));
  const parts = { ...EMPTY_REVIEW, coverage: [{ reviewer: FACTS, finished: true }], findings };
  const review: Review = {
    kind: "implementation",
    plan: NO_PLAN,
    verdict: verdictOf(parts),
    ...parts,
    steps: [],
    unplanned: paths,
  };
  const next = { path: NO_PLAN, planDigest: "", findings, refuted: [] };
  return {
    review,
    addTo: (old) => ({ ...old, implementations: replaceRecord(old.implementations, record, next) }),
  };
}

function findingOn(glob: string, [file = "", ...others]: string[]): Finding {
  const id = findingId(PLAN_REQUIRED, glob);
  const more = others.length > 0 ? ` and ${count(others.length, "other file")}` : "";
  return {
    id,
    severity: "BLOCKER",
    status: "open",
    rule: PLAN_REQUIRED,
    file,
    line: 1,
    title: `A change to \`${clip(glob, 100)}\` needs a plan, and none is linked`,
    consequence: `It touches \`${clip(file, 200)}\`${more}, for which the config's \`require-plan\` asks for a plan.`,
    fix: `Add a plan to this change, or name a merged one in the description or a commit message with a line such as \`Plan: plans/tax.md (steps 1-2)\`. To do without one, someone with write access can comment \`/review-plan dismiss ${id} REASON\`.`,
    evidence: [],
    reviewer: FACTS,
  };
}
