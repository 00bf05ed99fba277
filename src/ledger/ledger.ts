import { groupBy } from "../util/collections.ts";
import {
  type DroppedFinding,
  type Finding,
  type Grounds,
  isGap,
  isOpen,
  isWorse,
  openFirst,
  type Severity,
  worstFirst,
} from "../verdict/finding.ts";
import { type Coverage, FACTS, type StepRuling } from "../verdict/result.ts";
import type { Usage } from "../verdict/coverage.ts";

/** What is remembered of a change between runs. `ledger-format.ts` stores it. */
export interface Ledger {
  plans: PlanRecord[];
  implementations?: ImplementationRecord[];
  /** How the tests ended on a head. A run that a comment starts is not told. */
  tests?: { head: string; tree?: string; outcome: TestOutcome };
  dismissals: Dismissal[];
  overrides: Override[];
  /** Reviews that a person asked for, and that no run has done yet. */
  requests: ReviewRequest[];
  /** Plans that a person asked for, which the change does not edit. */
  named: string[];
  /** Command comments up to this id are done. */
  lastCommand: number;
  /** The head that the comment last reported on, and the last comment that there was at the time. */
  reported?: { head: string; lastComment: number };
}

export const TEST_OUTCOMES = ["failed", "cancelled", "skipped", "passed"] as const;
export type TestOutcome = (typeof TEST_OUTCOMES)[number];

export interface ReviewRecord {
  path: string;
  /** A digest of the plan as it was last reported on, and one of each of its lines. */
  text: string;
  lines?: string;
  /** Fact findings are recomputed, and are here only to tell which are new or fixed. */
  findings: Finding[];
  refuted: Finding[];
  spent?: Usage;
}

export interface PlanRecord extends ReviewRecord {
  /** NO-GO rounds in a row. */
  rounds: number;
  /** The steps of the plan's first version. */
  outline?: StepOutline[];
  /** The last model review, finished or not. */
  attempt?: Attempt;
  /** What the last finished model review saw. */
  basis?: Basis;
}

export interface StepOutline {
  id: string;
  title: string;
  digest: string;
}

export interface ImplementationRecord extends ReviewRecord {
  reading?: Reading;
}

/** What the models have read of a diff, and what they made of it. */
export interface Reading {
  /** Digests of the models, prompts and budget, and of the plan. */
  setup: string;
  text: string;
  /** A short digest of each changed file that was read to its end. */
  files: string[];
  /** A digest of the name of each that belonged to no step. */
  loose: string[];
  steps: JudgedStep[];
  /** Whether the code avoids each open finding of the plan's review. */
  planFindings: (Grounds & { id: string; isFixed: boolean })[];
  /** A digest of the code and the plan at the last finished recheck, and the plan's findings that it was asked about. */
  rechecked?: { of: string; ids: string[] };
  /** The last run, finished or not. */
  last: Pick<Attempt, "key" | "coverage" | "dropped">;
}

export interface JudgedStep extends StepRuling {
  /** Digests of the step and its claim, of the files that the ruling rests on, and of others that could overturn it. */
  key: string;
  state: string;
  beyond: string;
}

export interface Attempt {
  /** A digest of all that the models were given. */
  key: string;
  /** What they read and searched, and a digest of the answers. Without these, the tree must be the same. */
  lookups?: string[];
  answers: string;
  tree: string;
  coverage: Coverage[];
  dropped: DroppedFinding[];
}

export interface Basis {
  text: string;
  /** Without these, no finding counts as late. */
  lines?: string;
  /** The baseline, then a commit near it that outlives a force-push. */
  commits: string[];
}

export interface Dismissal {
  ids: string[];
  /** How severe they were, where the ledger knew them. */
  severity?: Severity;
  by: string;
  reason: string;
}

export interface Override {
  head: string;
  by: string;
  reason: string;
}

export interface ReviewRequest {
  /** Empty for all. */
  plans: string[];
  focus: string;
  full: boolean;
}

export const EMPTY_LEDGER: Ledger = {
  plans: [],
  dismissals: [],
  overrides: [],
  requests: [],
  named: [],
  lastCommand: 0,
};

/** With a person's request for a review of every plan, which nothing holds back. */
export function asked(ledger: Ledger, full = false): Ledger {
  return { ...ledger, requests: [{ plans: [], focus: "", full }] };
}

export function withRecord(ledger: Ledger, earlier: PlanRecord | undefined, record: PlanRecord): Ledger {
  return { ...ledger, plans: [...ledger.plans.filter((other) => other !== earlier), record] };
}

export function withImplementation(
  ledger: Ledger,
  earlier: ImplementationRecord | undefined,
  record: ImplementationRecord,
): Ledger {
  const others = (ledger.implementations ?? []).filter((other) => other !== earlier);
  return { ...ledger, implementations: [...others, record] };
}

export function recordsIn({ plans, implementations = [] }: Ledger): ReviewRecord[] {
  return [...plans, ...implementations];
}

export function knownIds(ledger: Ledger): Set<string> {
  return new Set(recordsIn(ledger).flatMap(({ findings }) => findings.map(({ id }) => id)));
}

export function dismissing(ledger: Ledger, { ids, by, reason }: Dismissal): Ledger {
  const findings = recordsIn(ledger)
    .flatMap((record) => record.findings)
    .sort(worstFirst);
  const bySeverity = groupBy(ids, (id) => findings.find((finding) => finding.id === id)?.severity);
  const added = [...bySeverity].map(([severity, same]) => ({ ids: same, severity, by, reason }));
  return { ...ledger, dismissals: [...ledger.dismissals, ...added] };
}

export function withDismissals(findings: Finding[], dismissals: Dismissal[]): Finding[] {
  const byId = new Map(
    dismissals.flatMap((dismissal) => dismissal.ids.map((id) => [id, dismissal] as const)),
  );
  return findings.map((finding) => {
    const dismissal = byId.get(finding.id);
    // These keep their id as they grow worse, and setting aside a remark must not clear a blocker.
    const isOutgrown =
      (finding.reviewer === FACTS || isGap(finding)) &&
      dismissal?.severity &&
      isWorse(finding.severity, dismissal.severity);
    return dismissal && !isOutgrown
      ? { ...finding, status: "dismissed", dismissal: { by: dismissal.by, reason: dismissal.reason } }
      : finding;
  });
}

/** Adds the fact findings that have gone, and marks each finding new, fixed or dismissed. Open ones come first. */
export function settle(
  current: Finding[],
  earlier: Pick<ReviewRecord, "findings" | "text"> | undefined,
  text: string,
  dismissals: Dismissal[],
): Finding[] {
  const before = new Map(earlier?.findings.map((finding) => [finding.id, finding]));
  const ids = new Set(current.map(({ id }) => id));
  const gone = [...before.values()]
    .filter(({ id, reviewer }) => reviewer === FACTS && !ids.has(id))
    .map((finding): Finding => ({ ...finding, status: "fixed" }));
  // A finding stays new until the plan is edited, so that a repeated run says the same.
  const isNew = (old: Finding | undefined) =>
    old?.status !== "open" || (old.new === true && earlier?.text === text);
  return withDismissals([...current, ...gone], dismissals)
    .map((finding) => ({
      ...finding,
      new: isOpen(finding) ? isNew(before.get(finding.id)) : undefined,
    }))
    .sort(openFirst);
}
