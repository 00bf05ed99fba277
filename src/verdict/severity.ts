import { SEVERITIES } from "./constants.ts";
import type { Finding, Severity, Triage } from "./schema.ts";

// A rule or a model proposes a severity. Whatever lowers or raises it afterwards goes through this file. To see when
// a cap applies, search for its key.

/** Each reason to lower a finding, and the worst that the finding can then be. */
const CAPS = {
  /** The line was ticked when it was first committed, so it records work, which may have removed what it names. */
  cameTicked: "MAJOR",
  /** A merged plan with no ticks has been begun, so its own work may have changed it. */
  mayBeOwnWork: "MINOR",
  /** It was there when the plan was written, and the base branch has removed it since. */
  removedSince: "MAJOR",
  /** The cited or quoted lines were there when the plan was merged. Any edit of the file, its own too, moves them. */
  linesMoved: "MINOR",
  /** A later commit of the change has the file, as when an earlier pull request of a stack is squashed into it. */
  addedLater: "MAJOR",
  /** The base branch already has that part of the plan, so this change did not write it. */
  alreadyMerged: "MINOR",
  /** The change does not claim to carry the step out. */
  unclaimedStep: "MINOR",
  /** The diff only suggests that the step is lacking. */
  uncertainInDiff: "MINOR",
  /** The plan's work is in the tree, and may have removed it. */
  landed: "MAJOR",
  /** The plan was merged with it open, and no recheck has found it in this change's code. */
  inherited: "MAJOR",
  /** Triage did not rule on it. */
  untested: "MAJOR",
  /** Triage says that it does no harm. */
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

/** The config's `rules` replace what a rule proposed, its own caps included. The caps on the line apply after it. */
export function configuredSeverity(severity: Severity, setting: string | undefined): Severity {
  return SEVERITIES.find((name) => name === setting?.toUpperCase()) ?? severity;
}

/** What triage asks for, unless its own answers or the finding's kind rule that out. */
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

/** Triage did not rule on it, or an earlier release capped it for coming late. Its severity may be too low. */
export function awaitsTriage({ status, refutation, late, severity }: Finding): boolean {
  return (
    status !== "dismissed" && (refutation?.ruling === "untested" || (late === true && severity !== "MINOR"))
  );
}

/** Such a finding as it was proposed, with no ruling, so that the next round weighs it. */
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
