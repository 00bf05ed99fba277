import type { Coverage, Finding, Triage } from "../verdict/schema.ts";
import { proposedSeverity } from "../verdict/severity.ts";

const REACH: Record<Triage["reach"], string> = {
  ordinary: "On the ordinary path",
  secondary: "On a secondary path",
  rare: "On a rare path",
};
const HARM: Record<Triage["harm"], string> = {
  irreversible: "the harm cannot be undone",
  broken: "it does not work",
  degraded: "it works, but worse",
  cosmetic: "it does no real harm",
};
const CAUGHT: Record<Triage["caught"], string> = {
  users: "no test would notice",
  "first-run": "no test would notice, but the first run would",
  build: "the build or a test would catch it",
};

/** Triage's answers in words, then its ruling and its reason, unless `coverage` gives that reason already. */
export function describeTriage(finding: Finding, coverage: Coverage[] = []): string[] {
  const { refutation, triage } = finding;
  if (!refutation) return [];
  const { ruling, reason } = refutation;
  if (ruling === "untested" && coverage.some((entry) => entry.reason === reason))
    return [`${describeRuling(finding)}.`];
  const answers =
    triage && ruling !== "rejected"
      ? `${REACH[triage.reach]}; ${HARM[triage.harm]}; ${CAUGHT[triage.caught]}. `
      : "";
  return [`${answers}${describeRuling(finding)}: ${reason}`];
}

function describeRuling(finding: Finding): string {
  const proposed = proposedSeverity(finding);
  const ruling = finding.refutation?.ruling;
  if (ruling === "untested") return `Proposed as a ${proposed}, but triage did not rule on it`;
  if (ruling === "rejected") return "Triage refuted it";
  if (ruling === "lowered") return `Triage lowered it from ${proposed}`;
  if (finding.role === "refuter") return "Triage added it";
  return proposed === "MAJOR" && finding.severity === "BLOCKER"
    ? "Triage raised it from MAJOR"
    : "Triage upheld it";
}

/** What the reader must confirm, because the finding depends on something that no evidence shows. */
export function describeToConfirm({ triage, confirm }: Finding): string[] {
  const basis = "This rests on a model's memory of a library or service, not on its source.";
  return confirm ? [`${confirm} (${basis})`] : triage?.holds === "recalled" ? [basis] : [];
}
