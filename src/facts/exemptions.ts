import type { Author } from "../change/job.ts";
import { closed } from "../ledger/lifecycle.ts";
import type { PlanDocument } from "../plan/plan.ts";
import { planIn } from "../plan/read.ts";
import { IgnoreRules } from "../repo/ignored.ts";
import type { Tree } from "../repo/tree.ts";
import type { Finding } from "../verdict/schema.ts";
import { isWorse } from "../verdict/severity.ts";

// An ignore marker or a .gitignore rule on the base branch is the team's decision. One that the change adds is a waiver
// by its author: it counts only if the author may waive, and the findings that it covers are reported.

/** The trees and the plan's text from before the change. */
interface Before {
  trees: Tree[];
  textOf(file: string | undefined): string | undefined;
}

/**
 * Runs a check without the markers and ignore rules that the change adds and, if it adds any, again with them.
 * `covered` are the findings that those markers and rules remove or lower.
 */
export async function checkWithCovered<Checked extends { findings: Finding[] }>(
  check: (documents: PlanDocument[], rules?: IgnoreRules) => Promise<Checked>,
  documents: PlanDocument[],
  before: Before,
) {
  const rules = new IgnoreRules(before.trees);
  const unmarked = documents.map((document) => withoutAddedMarkers(document, before.textOf(document.file)));
  const withoutThem = await check(unmarked, rules);
  const addsSome = rules.hasAddedRule || unmarked.some((document) => !documents.includes(document));
  const withThem = addsSome ? await check(documents) : withoutThem;
  const isCovered = ({ id, severity }: Finding) =>
    !withThem.findings.some((other) => other.id === id && !isWorse(severity, other.severity));
  return { withThem, withoutThem, covered: addsSome ? withoutThem.findings.filter(isCovered) : [] };
}

/**
 * Removes the ignore markers that the change added. A marker is old if all its line's references were exempt before.
 */
function withoutAddedMarkers(document: PlanDocument, earlierText: string | undefined): PlanDocument {
  const { plan } = document;
  if (plan.ignoredLines.size === 0) return document;
  const earlier = earlierText === undefined ? undefined : planIn(Buffer.from(earlierText));
  const exempt = new Set(
    earlier?.references.flatMap((it) => (earlier.ignoredLines.has(it.line) ? it.subject : [])),
  );
  const added = new Set(plan.references.flatMap((it) => (exempt.has(it.subject) ? [] : it.line)));
  const ignoredLines = new Set([...plan.ignoredLines].filter((line) => !added.has(line)));
  return ignoredLines.size === plan.ignoredLines.size
    ? document
    : { ...document, plan: { ...plan, ignoredLines } };
}

/**
 * Exempts a covered finding in the author's name, or leaves it open and says why. A marker in an issue is a waiver by
 * the `issueAuthor`.
 */
export async function exempted(
  finding: Finding,
  documents: PlanDocument[],
  author: Author,
  issueAuthor?: Author,
): Promise<Finding> {
  const isMarked = documents.some(
    ({ file, plan }) => file === finding.file && plan.ignoredLines.has(finding.line),
  );
  const by = (isMarked && issueAuthor) || author;
  const means = `a ${isMarked ? "`plangate-ignore` marker" : "`.gitignore` rule"} in ${by === issueAuthor ? "the issue" : "this change"}`;
  const refusal = await by.whyNotWaive();
  return refusal
    ? { ...finding, fix: `${finding.fix} It is not waived by ${means}: ${refusal}` }
    : { ...closed(finding, "exempted"), dismissal: { by: by.name, reason: means } };
}
