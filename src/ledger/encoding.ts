import { deflateRawSync, inflateRawSync } from "node:zlib";
import { InputError } from "../util/errors.ts";
import { clip } from "../util/text.ts";
import { type Finding, isBlocking } from "../verdict/finding.ts";
import type { ImplementationRecord, Ledger, PlanRecord, ReviewRecord } from "./ledger.ts";
import { ledgerSchema } from "./schema.ts";
import { FACTS } from "../verdict/result.ts";

const FORMAT = 1;
const MAX_INFLATED_BYTES = 2 ** 25;
/** Only at the very end: a quotation further up can look the same. */
const BLOCK = /<!-- plangate-ledger:(\d+):([\w+/=]*) -->\s*$/;

type AnyRecord = ReviewRecord & Partial<PlanRecord & ImplementationRecord>;
type Economy = (record: AnyRecord) => AnyRecord;
const mapFindings =
  (change: (finding: Finding) => Finding): Economy =>
  (record) => ({ ...record, findings: record.findings.map(change) });
const keepFindings =
  (isKept: (finding: Finding) => boolean): Economy =>
  (record) => ({ ...record, findings: record.findings.filter(isKept) });

const outline = ({
  id,
  severity,
  status,
  rule,
  line,
  subject,
  title,
  reviewer,
  role,
  late,
  refutation,
  new: isNew,
}: Finding): Finding => ({
  ...{ id, severity, status, rule, line, subject, title, reviewer, role, late, new: isNew },
  refutation: refutation && { ...refutation, reason: "", evidence: [] },
  fix: "",
  evidence: [],
});

/** What goes, in order, until the ledger fits. A model's open findings and all decisions stay. */
const ECONOMIES: Economy[] = [
  mapFindings((finding) => (finding.reviewer === FACTS ? outline(finding) : finding)),
  (record) => ({ ...record, refuted: [], attempt: record.attempt && { ...record.attempt, dropped: [] } }),
  (record) => ({ ...record, attempt: record.attempt && { ...record.attempt, lookups: undefined } }),
  (record) => ({
    ...record,
    // Of a step's evidence, only which files it quotes is needed to tell when it is due again.
    reading: record.reading && {
      ...record.reading,
      steps: record.reading.steps.map((step) => ({
        ...step,
        reason: clip(step.reason, 80),
        evidence: step.evidence.map((item) => ({ ...item, text: clip(item.text, 40) })),
      })),
    },
  }),
  mapFindings((finding) =>
    isBlocking(finding) ? finding : { ...outline(finding), fix: clip(finding.fix, 200) },
  ),
  keepFindings(({ reviewer, status }) => (reviewer === FACTS ? status === "dismissed" : status !== "fixed")),
  mapFindings((finding) => ({ ...outline(finding), title: clip(finding.title, 80) })),
  (record) => ({ ...record, lines: undefined, basis: record.basis && { ...record.basis, lines: undefined } }),
  (record) => ({ ...record, outline: undefined, reading: undefined }),
  keepFindings(({ reviewer }) => reviewer !== FACTS),
  mapFindings((finding) => ({ ...finding, title: clip(finding.title, 20) })),
];

/**
 * One line that Markdown hides. It is compressed in a file too, where its words would otherwise be taken
 * for the repository's own.
 */
export function encodeLedger(ledger: Ledger, maxLength = Number.POSITIVE_INFINITY): string {
  let { plans, implementations }: { plans: AnyRecord[]; implementations?: AnyRecord[] } = ledger;
  for (const economy of ECONOMIES) {
    plans = plans.map(economy);
    implementations = implementations?.map(economy);
    const json = JSON.stringify(ledgerSchema.parse({ ...ledger, plans, implementations }));
    const block = `<!-- plangate-ledger:${FORMAT}:${deflateRawSync(json).toString("base64")} -->`;
    if (block.length <= maxLength) return block;
  }
  throw new Error("there are too many findings and decisions to store in a comment. Split the change");
}

/** The ledger that `text` ends with; nothing if there is none, or it is damaged. */
export function decodeLedger(text: string): Ledger | undefined {
  const [, format, data = ""] = BLOCK.exec(text) ?? [];
  if (Number(format) > FORMAT) {
    throw new InputError(
      `The ledger is in format ${format}, from a later release of plangate. Upgrade, or delete it to start afresh.`,
    );
  }
  try {
    const json = inflateRawSync(Buffer.from(data, "base64"), { maxOutputLength: MAX_INFLATED_BYTES });
    return ledgerSchema.parse(JSON.parse(json.toString()));
  } catch {
    return undefined;
  }
}
