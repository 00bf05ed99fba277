import type { PlanJob } from "../change/job.ts";
import { pathMatcher, planMatcher } from "../config/globs.ts";
import type { Settings } from "../config/schema.ts";
import { type Plan, planTextAt, type Reference } from "../plan/plan.ts";
import { relativeTo } from "../plan/relative.ts";
import { flatMapAsync, groupBy } from "../util/collections.ts";
import { FACTS } from "../verdict/constants.ts";
import { findingId } from "../verdict/finding.ts";
import type { DiffRuleId, RuleId } from "../verdict/rules.ts";
import type { Finding, Review } from "../verdict/schema.ts";
import { type CapReasons, capSeverity, configuredSeverity } from "../verdict/severity.ts";
import { RuleContext } from "./context.ts";
import type { Landed } from "./landed.ts";
import { findLanded } from "./landed.ts";
import { capFilesAddedLater, clearInOtherTrees, refuteRemovedFromBase } from "./other-trees.ts";
import { CREATED_BY_PLAN, type Problem, type Rule, type RuleResult } from "./rule.ts";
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
import { keepStale, type Standing } from "./stale.ts";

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
export async function checkFacts(
  given: PlanJob & { standing?: Standing },
  written: Plan,
  settings: Settings,
): Promise<Facts> {
  const plan = relativeTo(given.head.workTree, written);
  const references = referencesToCheck(plan, settings);
  const siblings = new Siblings(given.head, given.path, planMatcher(settings.plans));
  const first = await RuleContext.open({ plan, planPath: given.path, siblings }, given.baseline, references);
  const { standing } = given;
  const found = standing ? undefined : await findLanded(first);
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
  if (!landed && !job.merged && !job.isOnBase) await refuteRemovedFromBase(job, context, results);
  if (standing) await keepStale(standing, context, results);

  const findings = results.flatMap(({ rule, reference: { line, subject, certainty }, outcome }) => {
    if (outcome.state !== "refuted") return [];
    const caps = { hedged: certainty === "hedged", ticked: plan.ticked.has(line) };
    return findingFor(outcome, { rule: rule.id, line, subject, caps }, plan, settings);
  });
  const vague = plan.vaguePhrases.flatMap(({ line, phrase }) =>
    findingFor(vagueStep(phrase), { rule: "vague-step", line, subject: phrase }, plan, settings),
  );
  return {
    findings: [...findings, ...(standing?.collisions ?? vague)],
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
