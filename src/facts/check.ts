import type { PlanJob } from "../change/job.ts";
import { pathMatcher, planMatcher } from "../config/globs.ts";
import type { Settings } from "../config/schema.ts";
import { type Plan, planTextAt, type Reference } from "../plan/plan.ts";
import { changesBetween } from "../repo/history.ts";
import type { Tree } from "../repo/tree.ts";
import { flatMapAsync, groupBy } from "../util/collections.ts";
import { FACTS } from "../verdict/constants.ts";
import { findingId } from "../verdict/finding.ts";
import type { DiffRuleId, RuleId } from "../verdict/rules.ts";
import type { Finding, Review } from "../verdict/schema.ts";
import { type CapReasons, capSeverity, configuredSeverity } from "../verdict/severity.ts";
import { RuleContext } from "./context.ts";
import type { Landed } from "./landed.ts";
import { findLanded } from "./landed.ts";
import { PathIndex } from "./path-index.ts";
import { CREATED_BY_PLAN, type Problem, type Rule, type RuleOutcome } from "./rule.ts";
import { deletedEarlier } from "./rules/deleted-earlier.ts";
import { fileExists } from "./rules/file-exists.ts";
import { lineOutOfRange } from "./rules/line-out-of-range.ts";
import { misplacedSymbol } from "./rules/misplaced-symbol.ts";
import { missingFile } from "./rules/missing-file.ts";
import { missingImport } from "./rules/missing-import.ts";
import { missingScript } from "./rules/missing-script.ts";
import { missingSymbol } from "./rules/missing-symbol.ts";
import { staleQuote } from "./rules/stale-quote.ts";
import { Siblings } from "./siblings.ts";

const RULES: Rule[] = [
  missingFile,
  fileExists,
  deletedEarlier,
  lineOutOfRange,
  staleQuote,
  missingSymbol,
  misplacedSymbol,
  missingImport,
  missingScript,
];

export interface RuleResult {
  rule: Rule;
  reference: Reference;
  outcome: RuleOutcome;
}

export interface Facts {
  findings: Finding[];
  references: Review["references"];
  /** References that could not be settled. The brief lists them for the model. */
  unsettled: { reference: Reference; why: string }[];
  /** The references that are not ignored, and what each rule made of them. */
  checked: Reference[];
  results: RuleResult[];
  context: RuleContext;
  /** The job as it was checked. Its baseline is an earlier one if the plan's work has landed. */
  job: PlanJob;
  landed?: Landed;
}

/** Looks up everything that a plan names. */
export async function checkFacts(given: PlanJob, plan: Plan, settings: Settings): Promise<Facts> {
  const references = referencesToCheck(plan, settings);
  const siblings = new Siblings(given.head, given.path, planMatcher(settings.plans));
  const first = await RuleContext.open({ plan, planPath: given.path, siblings }, given.baseline, references);
  const found = await findLanded(first);
  // What is added to a merged plan is about today's code.
  const landed = found && given.merged && !given.merged.wasDraft ? {} : found;
  const job = landed?.before
    ? { ...given, baseline: landed.before, laterTrees: [given.baseline, ...given.laterTrees] }
    : given;
  const context = job === given ? first : await first.at(job.baseline, references);
  const rules = RULES.filter(({ id }) => settings.rules[id] !== "off");
  const results = await flatMapAsync(references, (reference) =>
    flatMapAsync(rules, async (rule) => {
      const outcome = await rule.check(reference, context);
      return outcome ? [{ rule, reference, outcome }] : [];
    }),
  );
  await clearInOtherTrees(job, context, results);
  await capFilesAddedLater(job, results);

  const findings = results.flatMap(({ rule, reference: { line, subject, certainty }, outcome }) => {
    if (outcome.state !== "refuted") return [];
    const caps = { hedged: certainty === "hedged", ticked: plan.ticked.has(line) };
    return findingFor(outcome, { rule: rule.id, line, subject, caps }, plan, settings);
  });
  const vague = plan.vaguePhrases.flatMap(({ line, phrase }) =>
    findingFor(vagueStep(phrase), { rule: "vague-step", line, subject: phrase }, plan, settings),
  );
  return {
    findings: [...findings, ...vague],
    ...tally(references, results),
    checked: references,
    results,
    context,
    job,
    landed,
  };
}

/** A problem as a finding; none if its rule is off or its line is ignored. */
export function findingFor(
  problem: Problem,
  at: { rule: RuleId | DiffRuleId; line: number; step?: string; subject: string; caps?: CapReasons },
  plan: Plan,
  { rules }: Settings,
): Finding[] {
  const { rule, line, step, subject, caps = {} } = at;
  if (rules[rule] === "off" || plan.ignoredLines.has(line)) return [];
  return [
    {
      id: findingId(rule, subject),
      severity: capSeverity(configuredSeverity(problem.severity, rules[rule]), caps),
      status: "open",
      rule,
      line,
      ...(step !== undefined && { step }),
      subject: problem.subject ?? subject,
      title: problem.title,
      fix: problem.fix,
      evidence: [{ kind: "plan", line, text: planTextAt(plan.lines, line) }, ...problem.evidence],
      reviewer: FACTS,
    },
  ];
}

export function referencesToCheck(plan: Plan, settings: Settings): Reference[] {
  const isIgnored = pathMatcher(settings.ignore);
  return plan.references.filter(
    (reference) => !plan.ignoredLines.has(reference.line) && !namesOf(reference).some(isIgnored),
  );
}

function namesOf(reference: Reference): string[] {
  if ("paths" in reference) return reference.paths.slice(0, 1);
  return reference.kind === "symbol" && reference.file
    ? [reference.subject, reference.file]
    : [reference.subject];
}

/** A reference that is refuted at the baseline stays so only if no other tree of the job clears it. */
async function clearInOtherTrees(
  { laterTrees, merged }: PlanJob,
  baseline: RuleContext,
  results: RuleResult[],
) {
  for (const tree of laterTrees) await clearIn(tree, baseline, results);
  if (!merged) return;
  // A merged plan's own steps may have changed what it names, so check that against the tree it was written for.
  const named = results.filter(({ reference }) => merged.text.includes(spellingOf(reference)));
  if (merged.origin) return clearIn(merged.origin, baseline, named);
  // A shallow history lacks that tree.
  for (const { outcome } of named)
    if (outcome.state === "refuted")
      outcome.severity = capSeverity(outcome.severity, { alreadyMerged: true });
}

async function capFilesAddedLater({ head }: PlanJob, results: RuleResult[]): Promise<void> {
  for (const { rule, reference, outcome } of results) {
    if (rule !== missingFile || outcome.state !== "refuted" || outcome.severity !== "BLOCKER") continue;
    if ((await PathIndex.of(head)).endingIn(reference.subject).length === 0) continue;
    outcome.severity = capSeverity(outcome.severity, { addedLater: true });
    outcome.fix = "A later commit of this change adds it. Say in the plan where it comes from.";
  }
}

/** Runs the refuted checks again in another tree, and takes its outcome wherever it is better. */
async function clearIn(tree: Tree, baseline: RuleContext, results: RuleResult[]): Promise<void> {
  const refuted = results.filter(({ outcome }) => outcome.state === "refuted");
  if (refuted.length === 0) return;
  const changes = await changesBetween(tree.store, baseline.tree.commit, tree.commit);
  // The working tree has ignore rules of its own, even with the same files.
  if (!tree.workTree && changes.every(({ path }) => path === baseline.planPath)) return;
  const references = refuted.map(({ reference }) => reference);
  const context = await baseline.at(tree, references);
  await Promise.all(
    refuted.map(async (result) => {
      const outcome = await result.rule.check(result.reference, context);
      if (outcome && outcome.state !== "refuted") result.outcome = outcome;
    }),
  );
}

function spellingOf(reference: Reference): string {
  if (reference.kind === "symbol") return reference.name;
  return reference.kind === "lines" ? `${reference.ranges[0]?.start}` : reference.subject;
}

/** Counts each subject once: refuted if any mention of it is, else confirmed if any is, else unchecked. */
function tally(references: Reference[], results: RuleResult[]): Pick<Facts, "references" | "unsettled"> {
  const keyOf = ({ kind, subject }: Reference) => `${kind} ${subject}`;
  const byKey = groupBy(results, ({ reference }) => keyOf(reference));
  const counts = { confirmed: 0, refuted: 0, unchecked: 0 };
  const unsettled: Facts["unsettled"] = [];
  for (const [key, mentions] of groupBy(references, keyOf)) {
    const outcomes = (byKey.get(key) ?? []).map(({ outcome }) => outcome);
    const states = outcomes.map(({ state }) => state);
    const state = (["refuted", "confirmed"] as const).find((wanted) => states.includes(wanted));
    const unchecked = outcomes.filter((outcome) => outcome.state === "unchecked");
    const isNew =
      mentions.some(({ intent }) => intent === "creates") ||
      unchecked.some(({ why }) => why === CREATED_BY_PLAN);
    const isOthers = mentions[0]?.kind === "import" && outcomes.length === 0;
    if (isOthers || (!state && isNew)) continue;
    counts[state ?? "unchecked"]++;
    const [reference] = mentions;
    if (!state && reference && unchecked[0]) unsettled.push({ reference, why: unchecked[0].why });
  }
  return { references: counts, unsettled };
}

/** A step leaves its work open. It is not a `Rule`, because it checks no reference. */
const vagueStep = (phrase: string): Problem => ({
  severity: "MINOR",
  title: `"${phrase}" leaves the work open`,
  fix: "Say which files or callers change, and how.",
  evidence: [],
});
