import { SEVERITIES } from "./constants.ts";
import type { Finding, Severity, Triage } from "./schema.ts";

// A rule or a model proposes a severity. Whatever lowers or raises it afterwards goes through this file. To see when
// a cap applies, search for its key.

/** Each reason to lower a finding, with the highest severity that the finding can then have. */
const CAPS = {
  /** The line was ticked when first committed. It describes finished work, which may have removed what it names. */
  cameTicked: "MAJOR",
  /** Work on a merged plan with no ticks has begun, and may itself have changed what the plan mentions. */
  mayBeOwnWork: "MINOR",
  /** The reference existed when the plan was written, and the base branch has removed it since. */
  removedSince: "MAJOR",
  /** The cited lines were right when the plan was merged. Any edit of the file moves them, the plan's own work too. */
  linesMoved: "MINOR",
  /** A later commit of the change adds the file, as when an earlier pull request of a stack is squashed into it. */
  addedLater: "MAJOR",
  /** The base branch already has that part of the plan, so this change did not write it. */
  alreadyMerged: "MINOR",
  /** The change does not claim to carry the step out. */
  unclaimedStep: "MINOR",
  /** The diff suggests that the step is unfinished, but does not prove it. */
  uncertainInDiff: "MINOR",
  /** The plan is already implemented, and that work may have removed what it names. */
  alreadyImplemented: "MAJOR",
  /** The plan was merged with the finding open, and no recheck has found the defect in this change's code. */
  inherited: "MAJOR",
  /** Triage did not rule on the finding. */
  untested: "MAJOR",
  /** Triage says that the defect does no harm. */
  cosmetic: "MINOR",
  /** The review does not count towards the verdict. */
  advisory: "MINOR",
} satisfies Record<string, Severity>;

/** Kinds of a model's finding that never block. */
const CAPS_BY_RULE: Record<string, Severity> = {
  simplification: "MINOR",
  "needs-evidence": "MAJOR",
  "scope-creep": "MAJOR",
  "untested-risk": "MAJOR",
};

type CapReason = keyof typeof CAPS;
export type CapReasons = Partial<Record<CapReason, boolean>>;

export function capSeverity(severity: Severity, reasons: CapReasons): Severity {
  const applying = (Object.keys(reasons) as CapReason[]).filter((reason) => reasons[reason]);
  return applying.map((reason): Severity => CAPS[reason]).reduce(atMost, severity);
}

export function capByRule(severity: Severity, rule: string): Severity {
  return atMost(severity, CAPS_BY_RULE[rule] ?? "BLOCKER");
}

/** A severity in the config's `rules` replaces the rule's own. Caps that depend on the plan's line apply afterwards. */
export function configuredSeverity(severity: Severity, setting: string | undefined): Severity {
  return SEVERITIES.find((name) => name === setting?.toUpperCase()) ?? severity;
}

/** The severity that triage asks for, capped by the finding's rule and by triage's own answer on harm. */
export function severityAfterTriage(
  { rule }: Finding,
  asked: Severity,
  answers: Triage | undefined,
): Severity {
  return capSeverity(capByRule(asked, rule), { cosmetic: answers?.harm === "cosmetic" });
}

/** The severity that a finding had when it came to triage. */
export function proposedSeverity({ severity, refutation }: Finding): Severity {
  return refutation ? (refutation.proposed ?? "BLOCKER") : severity;
}

/** Whether a severity may be too low, because triage gave no ruling or an earlier release capped it as `late`. */
export function awaitsTriage({ status, refutation, late, severity }: Finding): boolean {
  return (
    status !== "dismissed" && (refutation?.ruling === "untested" || (late === true && severity !== "MINOR"))
  );
}

/** Restores the proposed severity of a finding that awaits triage, so that the next round rules on it. */
export function dueForTriage(finding: Finding): Finding {
  return awaitsTriage(finding)
    ? { ...finding, severity: proposedSeverity(finding), refutation: undefined }
    : { ...finding, late: undefined };
}

export function isWorse(severity: Severity, than: Severity): boolean {
  return SEVERITIES.indexOf(severity) < SEVERITIES.indexOf(than);
}

function atMost(severity: Severity, cap: Severity): Severity {
  return isWorse(severity, cap) ? cap : severity;
}
