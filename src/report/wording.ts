import { unique } from "../util/collections.ts";
import { clip, count, formatNumber, truncated } from "../util/text.ts";
import { FACTS, NO_PLAN, SEVERITIES } from "../verdict/constants.ts";
import { ranLowOnBudget, totalUsage, unexaminedIn } from "../verdict/coverage.ts";
import { isByModel, isOpen, isStepFinding, outcomeOf, worstFirst } from "../verdict/finding.ts";
import type { Attribution, Coverage, Evidence, Finding, Result, Review, Usage } from "../verdict/schema.ts";
import { capSeverity } from "../verdict/severity.ts";
import { gating, resultOf } from "../verdict/verdict.ts";
import { waiversIn } from "../verdict/waivers.ts";
import { oneLine } from "./escape.ts";
import { describeProgress } from "./step-wording.ts";

// Sentences that every format shares. They may hold untrusted text; each format escapes them.

const MAX_NAMED = 3;

export const isFactsOnly = ({ coverage }: Review) => coverage.every(({ reviewer }) => reviewer === FACTS);

function verdictLabel(verdict: string, reviews: Review[]): string {
  const factsOnly = reviews.length > 0 && reviews.every(isFactsOnly);
  return factsOnly && verdict.startsWith("GO") ? `${verdict} (facts only)` : verdict;
}

/** `withCause` is false where the text below it says why a reviewer did not finish. */
export function headlineOf(result: Result, { withCause = true } = {}): { label: string; reason: string } {
  const { verdict, reviews, override, skipped } = result;
  const label = skipped ? "SKIPPED" : `${verdictLabel(verdict, reviews)}${override ? ", overridden" : ""}`;
  const waived = summarizeWaivers(result);
  // A commit status is cut short, so the reason is clipped to leave room for who waived what.
  const brief = (reason: string) => (waived.length > 0 ? clip(reason, 30) : reason);
  const because = (...reasons: string[]) => ({ label, reason: reasons.join("; ") });
  if (skipped)
    return because(`${skipped.by} set the label \`${skipped.label}\`, so nothing was reviewed`, ...waived);
  if (override) return because(`${override.by} overrode the verdict: ${brief(override.reason)}`, ...waived);
  const caveats = [...describeAmendments(reviews), ...describeUnread(gating(reviews))];
  return because(...waived, reasonFor(result, withCause, waived.length > 0), ...caveats);
}

function summarizeWaivers(result: Result): string[] {
  const waivers = waiversIn(result);
  const [first, ...others] = waivers.flatMap(({ blockers }) => blockers.map(([title = ""]) => title));
  if (first === undefined) return [];
  const who = truncated(unique(waivers.map(({ by }) => by)), MAX_NAMED, (more) => `${more} more`).join(", ");
  // While the gate fails, the room is needed for the reason that it fails.
  const isClosed = !result.override && (result.verdict === "NO-GO" || result.verdict === "INCOMPLETE");
  const what = isClosed ? "" : `: ${withMore(first, others.length)}`;
  return [`${count(others.length + 1, "BLOCKER")} waived by ${who}${what}`];
}

const withMore = (title: string, more: number) =>
  `${title.replace(/\.$/, "")}${more > 0 ? ` (and ${more} more)` : ""}`;

function describeAmendments(reviews: Review[]): string[] {
  const texts = reviews
    .flatMap(({ amendment }) => amendment ?? [])
    .map((it) => (it.pending ? "an amendment is not accepted" : `amendment accepted by ${it.acceptedBy}`));
  return unique(texts);
}

/** What a finished review did not cover. */
function describeUnread(reviews: Review[]): string[] {
  const steps = reviews.flatMap(({ coverage }) => unexaminedIn(coverage)).length;
  const issues = reviews.filter(({ unreadComments }) => unreadComments).map(({ plan }) => plan);
  return [
    ...(steps > 0 ? [`${count(steps, "step")} not examined`] : []),
    ...(issues.length > 0 ? [`the comments of ${issues.join(" and ")} were not read`] : []),
  ];
}

/** Each waiver of a BLOCKER in full. */
export function describeWaivers(result: Result): string[] {
  return waiversIn(result).flatMap(({ by, how, reason, blockers }) =>
    blockers.map(
      (titles) => `BLOCKER waived by ${by} (${how}: ${reason}): ${titles.join(" Also raised as: ")}`,
    ),
  );
}

/** The one reason for the verdict. */
function reasonFor(
  { verdict, reviews: all, error, nothingToReview }: Result,
  withCause: boolean,
  hasWaiver: boolean,
): string {
  if (error) return error;
  if (all.length === 0) return nothingToReview ?? "no plan is added or edited";
  const reviews = gating(all);
  const unfinished = reviews.flatMap(({ coverage }) => coverage).filter(({ finished }) => !finished);
  const entry = unfinished.find(({ held }) => !held) ?? unfinished[0];
  if (verdict === "INCOMPLETE" && entry)
    return withCause || entry.held || entry.reviewer === FACTS
      ? describeUnfinished(entry)
      : `${describeAttribution(entry)} did not finish`;
  const findings = reviews.flatMap((review) => review.findings);
  const [worst, ...others] = findings.filter(isOpen).sort(worstFirst);
  if (worst && verdict !== "GO") {
    // Otherwise this finding would read as one of the waived ones that are named before it.
    const label = hasWaiver ? "still open: " : "";
    return label + (others.length > 0 ? withMore(worst.title, others.length) : worst.title);
  }

  const steps = all.flatMap((review) => review.steps ?? []);
  const advice = resultOf(
    all.filter(({ advisory }) => advisory).map((review) => ({ ...review, advisory: undefined })),
  );
  const progress = steps.length > 0 ? `${describeProgress(steps)}; ` : "";
  if (advice.verdict !== "GO") return `${progress}the advisory review of the code is ${advice.verdict}`;
  if (worst) return progress + count(others.length + 1, "minor finding");
  return progress + (findings.length > 0 ? `no open findings (${describeCounts(findings)})` : "no findings");
}

/** A model's finding on code is placed at its first quotation. All others, and unfinished steps, are in the plan. */
export function placeOf(finding: Finding, { kind, plan }: Review): { path: string; line: number } {
  const { line, evidence } = finding;
  const quote = evidence.find((item) => item.kind === "quote");
  return kind === "implementation" && isByModel(finding) && !isStepFinding(finding) && quote && !quote.from
    ? quote
    : { path: finding.file ?? plan, line };
}

/** Each open finding, worst first, for a tool that pins it to a line. Advisory ones are shown as MINOR. */
export function annotationsOf(reviews: Review[]) {
  return reviews
    .flatMap((review) =>
      review.findings.filter(isOpen).map((finding) => {
        const { path, line } = placeOf(finding, review);
        const shownSeverity = capSeverity(finding.severity, { advisory: review.advisory });
        return { finding, review, path, line, shownSeverity };
      }),
    )
    .sort((a, b) => worstFirst(a.finding, b.finding));
}

/** A finding's evidence, with the plan's own words first if it quotes none. */
export function shownEvidenceOf({ evidence, line, planText }: Finding): Evidence[] {
  const quotesPlan = evidence.some(({ kind }) => kind === "plan");
  return quotesPlan || !planText ? evidence : [{ kind: "plan", line, text: planText }, ...evidence];
}

/** Names the plan or code that was reviewed. `quote` formats a path. */
export function subjectOf({ kind, plan }: Review, quote: (path: string) => string): string {
  if (kind === "plan") return quote(plan);
  return plan === NO_PLAN ? "The code, which has no plan" : `The code for ${quote(plan)}`;
}

export function describeReview(review: Review): string {
  const advisory = review.advisory ? ", advisory" : "";
  return `${verdictLabel(review.verdict, [review])}${advisory}, ${describeCounts(review.findings)}`;
}

/** The notices that are shown above the findings. */
export function describeNotices({ reviews, override, error, notices = [] }: Result): string[] {
  const stuck = override ? [] : reviews.filter(({ stuckAfter }) => stuckAfter);
  return [
    ...(override && error ? [error] : []),
    ...reviews
      .filter(({ landed }) => landed)
      .map(({ plan }) => `The work of \`${plan}\` is already in the repository.`),
    ...stuck.map(
      ({ kind, plan, stuckAfter = 0 }) =>
        `A person must decide: ${kind === "plan" ? "" : "the code for "}\`${plan}\` is still NO-GO after ${count(stuckAfter, "round")}, so automatic model reviews have stopped. Someone with write access can ask for another with \`/review-plan\`, dismiss a finding or override the verdict.`,
    ),
    ...notices,
  ];
}

export function describeMarks({ new: isNew }: Finding): string {
  return isNew === undefined ? "" : isNew ? " (new)" : " (open)";
}

export const describeState = (finding: Finding) => outcomeOf(finding).replace("-", " ");

export function describeClosure(finding: Finding): string {
  const { closedAs, dismissal, recheck } = finding;
  if (dismissal) return `${describeState(finding)} by ${dismissal.by}: ${dismissal.reason}`;
  if (closedAs === "put-off") return "put off: the change no longer claims its step";
  if (closedAs === "exempted") return "exempted: an ignore marker or rule covers it";
  return recheck?.reason && finding.status === "fixed" ? `fixed: ${recheck.reason}` : finding.status;
}

export function describeAttribution({ reviewer, role, definition }: Attribution): string {
  // "refuter" is the published name of the role that does triage.
  return role
    ? `${reviewer} as ${definition ?? role.replace("-", " ").replace("refuter", "triage")}`
    : reviewer;
}

export function describeUnfinished(entry: Coverage): string {
  if (entry.held) return `no model has read this version: ${entry.reason}`;
  return entry.reviewer === FACTS
    ? `not checked: ${entry.reason}`
    : `${describeAttribution(entry)} did not finish: ${entry.reason}`;
}

/** A sentence for each reviewer that did not finish. */
export function describeAllUnfinished(coverage: Coverage[]): string[] {
  return coverage.filter(({ finished }) => !finished).map(describeUnfinished);
}

/** A line for each reviewer, then their total. */
export function describeReviewers({ coverage, spent }: Review): string[] {
  const rows = coverage.map((entry) => {
    const usage = entry.usage?.turns ? ` (${describeUsage(entry.usage)})` : "";
    const parts = [describeAttribution(entry) + usage];
    if (entry.held) parts.push("not run");
    else if (!entry.finished) parts.push("unfinished");
    else if (ranLowOnBudget(entry)) parts.push("cut short by its budget");
    if (entry.reused) parts.push("reused from an earlier run");
    return parts.join(", ");
  });
  const usages = coverage.map(({ usage }) => usage).filter((usage) => usage?.turns);
  const total = totalUsage(usages);
  return [
    ...rows,
    ...(usages.length > 1 ? [`in all: ${describeUsage(total)}`] : []),
    ...(spent && spent.turns > total.turns ? [`in all runs so far: ${describeUsage(spent)}`] : []),
  ];
}

export function describeUsage({ turns, inputTokens, cachedTokens, outputTokens, cost }: Usage): string {
  if (inputTokens + outputTokens === 0) return count(turns, "turn");
  return [
    count(turns, "turn"),
    `${count(inputTokens, "token")} in`,
    ...(cachedTokens > 0 ? [`${formatNumber(cachedTokens)} of them cached`] : []),
    `${formatNumber(outputTokens)} out`,
    ...(cost === undefined ? [] : [cost > 0 && cost < 0.005 ? "under $0.01" : `about $${cost.toFixed(2)}`]),
  ].join(", ");
}

/** Says who else raised a finding, with their titles, in case they meant another defect. */
export function describeAgreement(finding: Finding): string[] {
  const own = describeAttribution(finding);
  const { agreed = [] } = finding;
  const merged = agreed.filter((other) => describeAttribution(other) === own);
  const others = agreed
    .filter((other) => !merged.includes(other))
    .map((other) => {
      const isSame = other.title === finding.title && other.severity === finding.severity;
      return `${describeAttribution(other)}${isSame ? "" : ` (${other.severity}: ${other.title})`}`;
    });
  return [
    ...merged.map(({ severity, title }) => `Also raised as ${severity}: ${title}`),
    ...(others.length > 0
      ? [`Raised by ${others.length + 1} reviewers: ${[own, ...others].join("; ")}`]
      : []),
  ];
}

/** The JSON calls a wrong reference `refuted`, which elsewhere means a finding that is false. */
export const describeReferenceState = (state: keyof Review["references"]) =>
  state === "refuted" ? "wrong" : state;

export function describeReferences({ references: { confirmed, refuted, unchecked } }: Review): string {
  return `${confirmed} confirmed, ${refuted} wrong, ${unchecked} unchecked`;
}

function describeCounts(findings: Finding[]): string {
  const kinds = findings.map((finding) => (isOpen(finding) ? finding.severity : describeState(finding)));
  const counts = [...SEVERITIES, "fixed", "dismissed", "put off", "exempted"].flatMap((kind) => {
    const amount = kinds.filter((other) => other === kind).length;
    return amount > 0 ? [`${amount} ${kind}`] : [];
  });
  return counts.join(", ") || "no findings";
}

const MAX_LENGTH = 140;

export function renderStatus(result: Result, isUnstored = false): string {
  const { label, reason } = headlineOf(result);
  const text = oneLine(`${label}${isUnstored ? " (not stored)" : ""}: ${reason}`);
  // GitHub refuses a description with characters of four bytes, such as emoji.
  return clip(text.replace(/[\u{10000}-\u{10ffff}`]/gu, ""), MAX_LENGTH);
}
