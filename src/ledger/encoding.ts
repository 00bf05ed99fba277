import { deflateRawSync, inflateRawSync } from "node:zlib";
import { InputError } from "../util/errors.ts";
import { clip } from "../util/text.ts";
import { isBlocking, isByModel } from "../verdict/finding.ts";
import type { Finding } from "../verdict/schema.ts";
import { NO_DIGESTS } from "./lines.ts";
import {
  commandQueueSchema,
  type ImplementationRecord,
  ledgerSchema,
  type PlanRecord,
  type ReviewRecord,
  type StoredState,
} from "./schema.ts";

const FORMAT = 1;
const MAX_INFLATED_BYTES = 2 ** 25;
/** Matches only at the very end, because a quotation further up can look the same. */
const BLOCK = /<!-- plangate-ledger:(\d+):([\w+/=]*) -->\s*$/;

type Trim = <R extends ReviewRecord & Partial<PlanRecord & ImplementationRecord>>(record: R) => R;
const mapFindings =
  (change: (finding: Finding) => Finding): Trim =>
  (record) => ({ ...record, findings: record.findings.map(change) });
const keepFindings =
  (isKept: (finding: Finding) => boolean): Trim =>
  (record) => ({ ...record, findings: record.findings.filter(isKept) });

function withoutDetail(finding: Finding): Finding {
  const { id, severity, status, closedAs, rule, file, line, step, subject, title, reviewer, role } = finding;
  const { late, repeats, sameAs, refutation } = finding;
  return {
    ...{ id, severity, status, closedAs, rule, file, line, step, subject, title, reviewer, role },
    ...{ late, repeats, sameAs, new: finding.new },
    refutation: refutation && { ...refutation, reason: "", evidence: [] },
    triage: finding.triage && { ...finding.triage, why: "" },
    fix: "",
    evidence: [],
  };
}

/**
 * Ways to shrink a ledger. The first always applies, and the rest in order until it fits. Waivers and the models' open
 * findings are never removed.
 */
const TRIMS: (Trim | "tallies")[] = [
  mapFindings((finding) => (isByModel(finding) ? finding : withoutDetail(finding))),
  (record) => ({ ...record, revised: undefined }),
  (record) => ({
    ...record,
    // A refuted fact finding stays, since it would block again without its entry.
    refuted: record.refuted.filter((finding) => !isByModel(finding)),
    lastRun: record.lastRun && { ...record.lastRun, dropped: [] },
  }),
  (record) => ({ ...record, lastRun: record.lastRun && { ...record.lastRun, lookups: undefined } }),
  (record) => ({ ...record, summary: undefined, lastOutline: undefined, lastEdit: undefined }),
  (record) => ({
    ...record,
    // Only the quoted paths are needed to tell when a step must be verified again.
    progress: record.progress && {
      ...record.progress,
      steps: record.progress.steps.map((step) => ({
        ...step,
        reason: clip(step.reason, 80),
        evidence: step.evidence.map((item) => ({ ...item, text: clip(item.text, 40) })),
      })),
    },
  }),
  mapFindings((finding) =>
    isBlocking(finding) ? finding : { ...withoutDetail(finding), fix: clip(finding.fix, 200) },
  ),
  keepFindings((finding) =>
    isByModel(finding) ? finding.status !== "fixed" : finding.status === "dismissed",
  ),
  // No review needs the counts for `plangate stats`, whereas each later trim makes the next review worse.
  "tallies",
  mapFindings((finding) => ({ ...withoutDetail(finding), title: clip(finding.title, 80) })),
  (record) => ({
    ...record,
    ...NO_DIGESTS,
    lastReviewed: record.lastReviewed && { ...record.lastReviewed, ...NO_DIGESTS },
  }),
  (record) => ({ ...record, outline: undefined, progress: undefined }),
  keepFindings(isByModel),
  (record) => (record.refuted.length > 0 ? { ...record, refuted: [], lastRun: undefined } : record),
  mapFindings((finding) => ({ ...finding, title: clip(finding.title, 20) })),
];

/**
 * Encodes the state as a one-line HTML comment. It is compressed even in a file, or a search of the repository would
 * find the very names that its findings report as missing.
 */
export function encodeLedger(
  { ledger: given, queue }: StoredState,
  maxLength = Number.POSITIVE_INFINITY,
): string {
  // Issue bodies are needed only after an edit, so they get at most half of the room. The counts get a tenth.
  const { issues = [] } = given;
  const totalsOnly = given.tallies?.map((it) => ({ ...it, findings: undefined, isPartial: true }));
  const fitsIn = (room: number) => (list?: object) =>
    list !== undefined && compressed(JSON.stringify(list)).length <= room;
  const ledger = { ...given, tallies: [given.tallies, totalsOnly].find(fitsIn(maxLength / 10)) };
  const block =
    (issues.length === 0 || fitsIn(maxLength / 2)(issues)) && trimmed({ ledger, queue }, maxLength);
  const digests = issues.map((issue) => ({ ...issue, body: undefined }));
  const fitting =
    block || (issues.length > 0 && trimmed({ ledger: { ...ledger, issues: digests }, queue }, maxLength));
  if (fitting) return fitting;
  throw new Error("there are too many findings and decisions to store in a comment. Split the change");
}

const compressed = (json: string) => deflateRawSync(json).toString("base64");

function trimmed({ ledger, queue }: StoredState, maxLength: number): string | undefined {
  let { plans, implementations, inherited, tallies } = ledger;
  for (const trim of TRIMS) {
    if (trim === "tallies") tallies = undefined;
    else {
      plans = plans.map(trim);
      implementations = implementations?.map(trim);
      inherited = inherited?.map(trim);
    }
    // The schemas also strip what is not stored, such as each run's own token counts.
    const stored = ledgerSchema.encode({ ...ledger, plans, implementations, inherited, tallies });
    const json = JSON.stringify({ ...stored, ...commandQueueSchema.encode(queue) });
    const block = `<!-- plangate-ledger:${FORMAT}:${compressed(json)} -->`;
    if (block.length <= maxLength) return block;
  }
  return undefined;
}

export const withoutLedger = (text: string) => text.replace(BLOCK, "");

/** Decodes the ledger at the end of `text`. Undefined if there is none, or it is damaged. */
export function decodeLedger(text: string): StoredState | undefined {
  const [, format, data = ""] = BLOCK.exec(text) ?? [];
  if (Number(format) > FORMAT) {
    throw new InputError(
      `The ledger is in format ${format}, from a later release of plangate. Upgrade, or delete it to start afresh.`,
    );
  }
  try {
    const json = inflateRawSync(Buffer.from(data, "base64"), { maxOutputLength: MAX_INFLATED_BYTES });
    const stored: unknown = JSON.parse(json.toString());
    return { ledger: ledgerSchema.parse(stored), queue: commandQueueSchema.parse(stored) };
  } catch {
    return undefined;
  }
}
