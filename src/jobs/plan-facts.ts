import { editsOfMerged, mergedTextOf } from "../change/documents.ts";
import type { PlanJob } from "../change/job.ts";
import { Code } from "../code/code.ts";
import type { Settings } from "../config/schema.ts";
import { checkFacts, type Facts } from "../facts/check.ts";
import { checkWithCovered, exempted } from "../facts/exemptions.ts";
import type { ReviewRecord } from "../ledger/schema.ts";
import type { Place, PlanDocument } from "../plan/plan.ts";
import { planIn } from "../plan/read.ts";
import { changesBetween } from "../repo/history.ts";
import type { IgnoreRules } from "../repo/ignored.ts";
import { authorIn, type ReviewOptions } from "../review/options.ts";
import { filterAsync } from "../util/collections.ts";
import { nameOf } from "../util/paths.ts";
import { withoutSpace } from "../util/text.ts";
import { findingId, isByModel, isOpen, isSerious, planLinesOf } from "../verdict/finding.ts";
import type { Evidence, Finding } from "../verdict/schema.ts";
import { capSeverity } from "../verdict/severity.ts";

// The fact check of a plan within a change. The change may add exemptions, and may have written only part of the plan.

export async function factsOf(
  job: PlanJob,
  documents: PlanDocument[],
  record: ReviewRecord | undefined,
  options: ReviewOptions,
): Promise<Facts> {
  const withMentions = Boolean(
    options.teamFor || options.ledger || options.withBrief || options.withExplanations,
  );
  const reported = record?.findings.filter(({ status }) => status !== "fixed");
  const check = (own: PlanDocument[], ignoreRules?: IgnoreRules) =>
    checkFacts(job, own, options.settings, { withMentions, reported, ignoreRules });
  // Exemptions count as waivers only if a change adds them.
  if (!job.base && !options.author) return check(documents);

  const { withThem, withoutThem, covered } = await checkWithCovered(check, documents, {
    trees: [...(job.mergeBase ? [job.head.store.tree(job.mergeBase)] : []), ...(job.base ? [job.base] : [])],
    textOf: (file) => mergedTextOf(job, file),
  });
  const ignoredLater = await ignoredAtHead(withThem);
  const waived = await Promise.all(
    [...covered, ...ignoredLater].map((it) => exempted(it, documents, authorIn(options), job.issue?.author)),
  );
  const findings = [...withThem.findings.filter((it) => !ignoredLater.includes(it)), ...waived];
  return { ...(waived.some(isOpen) ? withoutThem : withThem), findings };
}

/** The findings on missing files that a `.gitignore` rule covers, if that rule came after the plan's last edit. */
async function ignoredAtHead({ job: { head, mergeBase }, findings }: Facts): Promise<Finding[]> {
  const missing = findings.filter(({ rule }) => rule === "missing-file");
  const changes =
    mergeBase && missing.length > 0 ? await changesBetween(head.store, mergeBase, head.commit) : [];
  if (head.workTree || !changes.some(({ path }) => nameOf(path) === ".gitignore")) return [];
  const code = await Code.open(head);
  return filterAsync(missing, ({ subject = "" }) => code.whyHidden(subject));
}

/** The ids of earlier fact findings whose reference is still in the plan, but is no longer checked. */
export async function noLongerChecked(record: ReviewRecord | undefined, facts: Facts, { rules }: Settings) {
  const { planIndex, code, resolve } = facts.tree;
  const notIgnored = new Set(facts.checked);
  const gone = (record?.findings ?? []).filter(
    (old) => !isByModel(old) && !facts.findings.some(({ id }) => id === old.id),
  );
  const unchecked = await filterAsync(gone, async ({ id, rule }) => {
    const references = planIndex.all.filter(
      (it) => it.intent !== "creates" && findingId(rule, it.subject) === id,
    );
    const [first] = references;
    if (first && (rules[rule] === "off" || references.some((it) => !notIgnored.has(it)))) return true;
    return first?.kind === "path" && !resolve(first.subject)[0] && code.whyHidden(first.subject);
  });
  return new Set(unchecked.map(({ id }) => id));
}

/**
 * Returns a function that lowers a finding if the merged plan has the same fault, or the plan's work may be the cause.
 */
export async function capsFor(facts: Facts, settings: Settings): Promise<(finding: Finding) => Finding> {
  const { job, isImplemented } = facts;
  const edits = editsOfMerged(job, facts.tree.planIndex.documents);
  const isUnchanged = ({ file, line }: Place) =>
    edits.some((own) => own.file === file && !own.edited.has(line));
  // Removing the step that creates a file breaks unchanged lines that use it. So the merged plan is checked too.
  const isInDoubt = facts.findings.some((finding) => isSerious(finding) && isUnchanged(finding));
  const merged = (isInDoubt ? edits : []).flatMap(({ file, mergedText }) => {
    const plan = planIn(Buffer.from(mergedText));
    return plan ? [{ file, plan }] : [];
  });
  const before = isInDoubt ? (await checkFacts(job, merged, settings)).findings : facts.findings;

  const comparable = (text: string) => withoutSpace(text).toLowerCase();
  const showsRemoval = (item: Evidence) =>
    edits.some(
      ({ file = job.path, removed }) =>
        item.kind === "search" &&
        item.absent?.path === file &&
        comparable(removed.join("")).includes(comparable(item.absent.text)),
    );
  // A model shows that an edit causes a defect elsewhere by quoting that edit.
  const isMerged = (finding: Finding) => {
    const evidence = [...finding.evidence, ...(finding.refutation?.evidence ?? [])];
    const isOld = planLinesOf(finding, evidence).every(isUnchanged) && !evidence.some(showsRemoval);
    return isOld && (isByModel(finding) || before.some(({ id }) => id === finding.id));
  };
  return (finding) => ({
    ...finding,
    severity: capSeverity(finding.severity, {
      alreadyMerged: isMerged(finding),
      alreadyImplemented: isImplemented && finding.rule === "phantom-reference",
    }),
  });
}
