import { isClaimed, type StepClaim } from "../../../change/implementation/claims.ts";
import type { CheckedStep } from "../../../facts/diff/step.ts";
import type { Requirement } from "../../../ledger/schema.ts";
import { type Plan, type Step, stepAt } from "../../../plan/plan.ts";
import { QuotationFinder } from "../../../util/quotation.ts";
import { withoutSpace } from "../../../util/text.ts";

// If the parsed steps do not cover the plan's work, the verifier lists the plan's requirements by quoting them. Each
// requirement is then judged and remembered like a step. A `Plan:` line still claims only parsed steps.

const MAX_REQUIREMENTS = 40;
const SHORTEST_WORDS = 5;
const LONGEST_WORDS = 200;
const UNJUDGED = "Only a model can judge it";

export const parsedSteps = (steps: CheckedStep[]) => steps.filter(({ step }) => !step.isRequirement);

export const requirementsAmong = (steps: CheckedStep[]): Requirement[] =>
  steps.flatMap(({ step }) => (step.isRequirement ? { line: step.start, words: step.title } : []));

/** The stored requirements whose words the plan still has. */
export function requirementsIn(plan: Plan, stored: Requirement[] = []): Step[] {
  const steps: Step[] = [];
  for (const requirement of stored) {
    const step = locate(requirement, plan, steps);
    if (step) steps.push(step);
  }
  return steps;
}

function locate({ line, words }: Requirement, plan: Plan, others: Step[]): Step | undefined {
  const title = words.replace(/\s+/g, " ").trim().slice(0, LONGEST_WORDS);
  const range = new QuotationFinder(plan.lines).locate(title, Math.floor(line));
  if (!range || withoutSpace(title).length < SHORTEST_WORDS) return undefined;
  const onLine = others.filter((other) => other.isRequirement && other.start === range.start).length;
  const id = `L${range.start}${onLine > 0 ? `.${onLine + 1}` : ""}`;
  return { id, title, ...range, isTicked: false, isRequirement: true };
}

/** A requirement is claimed with the step that contains it. One outside every step is claimed with the whole plan. */
export function claimOn({ start }: Step, steps: CheckedStep[]): StepClaim {
  const parsed = parsedSteps(steps);
  const parentStep = stepAt({ steps: parsed.map(({ step }) => step) }, start);
  const own = parsed.filter(({ step }) => (parentStep ? step === parentStep : !step.isOptional));
  const inChange = own.filter(({ status }) => status !== "not-in-this-change");
  if (!inChange[0]) return "outside";
  if (parentStep) return inChange[0].claim;
  return inChange.length === own.length && own.every(({ claim }) => isClaimed(claim))
    ? "with-all"
    : "expected";
}

export function asChecked(step: Step, claim: StepClaim): CheckedStep {
  const isOutside = claim === "outside" || claim === "put-off";
  const [status, reason] = isOutside
    ? (["not-in-this-change", ""] as const)
    : (["unverifiable", UNJUDGED] as const);
  return { step, claim, status, reason, observations: [], files: [] };
}

/** A longer or shorter quotation of the same words is the same requirement. */
function isSame(known: Step, listed: Step): boolean {
  const [a, b] = [withoutSpace(known.title), withoutSpace(listed.title)];
  const isInSamePlace = known.isRequirement && known.start <= listed.end && listed.start <= known.end;
  return isInSamePlace ? a.includes(b) || b.includes(a) : a === b;
}

/** Collects the requirements that the verifiers list in one run. */
export class Requirements {
  readonly listed: CheckedStep[] = [];

  constructor(
    private readonly plan: Plan,
    private readonly steps: CheckedStep[],
  ) {}

  add(requirement: Requirement): CheckedStep | { fault: string } {
    const all = [...this.steps, ...this.listed];
    const step = locate(
      requirement,
      this.plan,
      all.map(({ step }) => step),
    );
    if (!step) return { fault: "the plan does not have these words" };
    const same = all.find((other) => isSame(other.step, step));
    const checked = same ?? asChecked(step, claimOn(step, this.steps));
    if (checked.status === "not-in-this-change") return { fault: "it belongs to another change" };
    if (same) return same;
    if (requirementsAmong(all).length >= MAX_REQUIREMENTS)
      return {
        fault: `a plan has at most ${MAX_REQUIREMENTS} requirements. Report what is lacking as a finding`,
      };
    this.listed.push(checked);
    return checked;
  }
}
