import type { PlanJob } from "../change/job.ts";
import { pathMatcher, planMatcher } from "../config/globs.ts";
import type { Settings } from "../config/schema.ts";
import { type Plan, planTextAt, type Reference } from "../plan/plan.ts";
import { groupBy } from "../util/collections.ts";
import { FACTS } from "../verdict/constants.ts";
import { findingId } from "../verdict/finding.ts";
import type { RuleId } from "../verdict/rules.ts";
import type { Finding, Review } from "../verdict/schema.ts";
import { type CapReasons, capSeverity, configuredSeverity } from "../verdict/severity.ts";
import { judgeAll, RULES, type Ruling } from "./judge.ts";
import { MADE_BY_PLAN, type Refutation } from "./rule.ts";
import { vagueSteps } from "./rules/vague-step.ts";
import type { Scene } from "./scene.ts";
import { Siblings } from "./siblings.ts";

export interface Facts {
  findings: Finding[];
  references: Review["references"];
  /** References that could not be settled. The brief lists them for the model. */
  leads: { reference: Reference; why: string }[];
  scene: Scene;
}

/** Looks up everything that a plan names. */
export async function checkFacts(job: PlanJob, plan: Plan, settings: Settings): Promise<Facts> {
  const references = referencesToCheck(plan, settings);
  const siblings = new Siblings(job.head, job.path, planMatcher(settings.plans));
  const rules = RULES.filter(({ id }) => settings.rules[id] !== "off");
  const { scene, rulings } = await judgeAll(job, { plan, planPath: job.path, siblings }, references, rules);

  const finding = (
    rule: RuleId,
    line: number,
    subject: string,
    refutation: Refutation,
    caps: CapReasons = {},
  ): Finding => ({
    id: findingId(rule, subject),
    severity: capSeverity(configuredSeverity(refutation.severity, settings.rules[rule]), caps),
    status: "open",
    rule,
    line,
    subject: refutation.subject ?? subject,
    title: refutation.title,
    fix: refutation.fix,
    evidence: [{ kind: "plan", line, text: planTextAt(plan.lines, line) }, ...refutation.evidence],
    reviewer: FACTS,
  });
  const capsOn = ({ certainty, line }: Reference) => ({
    hedged: certainty === "hedged",
    ticked: plan.ticked.has(line),
  });
  const refutations = rulings.flatMap(({ rule, reference, judgement }) =>
    judgement.state === "refuted"
      ? [finding(rule.id, reference.line, reference.subject, judgement, capsOn(reference))]
      : [],
  );
  const vague = (settings.rules["vague-step"] === "off" ? [] : vagueSteps(plan))
    .filter(({ line }) => !plan.exempt.has(line))
    .map((step) => finding("vague-step", step.line, step.subject, step));
  return { findings: [...refutations, ...vague], ...tally(references, rulings), scene };
}

export function referencesToCheck(plan: Plan, settings: Settings): Reference[] {
  const isIgnored = pathMatcher(settings.ignore);
  return plan.references.filter(
    (reference) => !plan.exempt.has(reference.line) && !namesOf(reference).some(isIgnored),
  );
}

function namesOf(reference: Reference): string[] {
  if ("paths" in reference) return reference.paths.slice(0, 1);
  return reference.kind === "symbol" && reference.home
    ? [reference.subject, reference.home]
    : [reference.subject];
}

/** Counts each subject once: refuted if any mention of it is, else confirmed if any is, else unchecked. */
function tally(references: Reference[], rulings: Ruling[]): Pick<Facts, "references" | "leads"> {
  const keyOf = ({ kind, subject }: Reference) => `${kind} ${subject}`;
  const judged = groupBy(rulings, ({ reference }) => keyOf(reference));
  const counts = { confirmed: 0, refuted: 0, unchecked: 0 };
  const leads: Facts["leads"] = [];
  for (const [key, mentions] of groupBy(references, keyOf)) {
    const judgements = (judged.get(key) ?? []).map(({ judgement }) => judgement);
    const states = judgements.map(({ state }) => state);
    const state = (["refuted", "confirmed"] as const).find((wanted) => states.includes(wanted));
    const doubts = judgements.filter((judgement) => judgement.state === "unchecked");
    const isOwnWork =
      mentions.some(({ intent }) => intent === "creates") || doubts.some(({ why }) => why === MADE_BY_PLAN);
    if (!state && isOwnWork) continue;
    counts[state ?? "unchecked"]++;
    const [reference] = mentions;
    if (!state && reference && doubts[0]) leads.push({ reference, why: doubts[0].why });
  }
  return { references: counts, leads };
}
