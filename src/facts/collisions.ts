import type { PlanInTree } from "../code/plan-in-tree.ts";
import type { Settings } from "../config/schema.ts";
import { planTextAt, type Reference } from "../plan/plan.ts";
import { flatMapAsync, groupBy } from "../util/collections.ts";
import { folderOf, nameOf } from "../util/paths.ts";
import type { Finding } from "../verdict/schema.ts";
import { findingFor, referencesToCheck } from "./findings.ts";
import { wrong } from "./rule.ts";
import { isNeeded, removesDefinition } from "./rules/deleted-earlier.ts";

/** What an unticked step does to a file or a function. */
interface Effect {
  verb: "creates" | "removes" | "needs";
  target: string;
  reference: Reference;
  plan: PlanInTree;
}

/** The findings of each plan that needs what another removes, or creates the file that another creates. */
export async function collisionsAmong(plans: PlanInTree[], settings: Settings) {
  const effects = await flatMapAsync(plans, (plan) =>
    flatMapAsync(referencesToCheck(plan.planIndex, settings), async (it) =>
      plan.planIndex.isTickedOff(it) ? [] : effectsOf(it, plan),
    ),
  );
  const found = new Map(plans.map(({ planPath }): [string, Finding[]] => [planPath, []]));
  for (const onTarget of groupBy(effects, ({ target }) => target).values()) {
    const changes = onTarget.filter(({ verb }) => verb !== "needs");
    for (const own of onTarget) {
      const other = changes.find((effect) => collides(own, effect));
      if (other) found.get(own.plan.planPath)?.push(...findingOf(own, other, settings));
    }
  }
  return found;
}

async function effectsOf(reference: Reference, plan: PlanInTree): Promise<Effect[]> {
  const { intent, subject } = reference;
  const effect = (verb: Effect["verb"]) => (target: string) => ({ verb, target, reference, plan });
  const own = plan.planIndex.onSame(reference).map((other) => other.intent);
  // A plan that removes a thing and creates it again only replaces it. A plan does not need what it removes itself.
  const removes =
    intent === "deletes" && !own.includes("creates") && (await removesDefinition(reference, plan));
  const needs = isNeeded(reference) && !own.includes("creates") && !own.includes("deletes");
  if (reference.kind === "symbol")
    return removes || needs ? [effect(removes ? "removes" : "needs")(`${subject}()`)] : [];
  if (reference.kind !== "path") return [];
  const found = plan.resolve(subject);
  if (intent === "creates" && reference.shape === "file" && !found[0] && subject.includes("/"))
    return [effect("creates")(subject)];
  const paths = found[0] === subject || found.length === 1 ? found.slice(0, 1) : [];
  if (!removes) return needs ? paths.map(effect("needs")) : [];
  const inside = [...plan.code.index.files.keys()].filter((file) => file.startsWith(`${paths[0]}/`));
  return [...paths, ...inside].map(effect("removes"));
}

function collides(own: Effect, other: Effect): boolean {
  const isAtOdds = other.verb === "removes" ? own.verb === "needs" : own.verb === "creates";
  return isAtOdds && own.plan !== other.plan && !areOneWork(own.plan, other.plan);
}

/** Matches the end of a document's name, such as "-design.md" or "tasks.md". */
const KIND_OF_DOCUMENT = /(?:[-_. ]?(?:design|plan|impl|implementation|spec|tasks|proposal))*\.\w+$/i;

/** Such plans do not collide: a design and its tasks say the same, and a plan that names another knows about it. */
function areOneWork(a: PlanInTree, b: PlanInTree): boolean {
  const topicOf = ({ planPath }: PlanInTree) => planPath.replace(KIND_OF_DOCUMENT, "");
  const names = (one: PlanInTree, { planPath }: PlanInTree) =>
    one.planIndex.linesWith(topicOf(one).endsWith("/") ? nameOf(folderOf(planPath)) : nameOf(planPath))
      .length > 0;
  return topicOf(a) === topicOf(b) || names(a, b) || names(b, a);
}

function findingOf({ reference, plan }: Effect, other: Effect, settings: Settings) {
  const { line, subject } = reference;
  const { file: path = other.plan.planPath, plan: theirs } = other.plan.planIndex.documentOf(other.reference);
  const title =
    other.verb === "removes"
      ? `This plan needs \`${subject}\`, which \`${path}\` removes`
      : `This plan creates \`${subject}\`, and so does \`${path}\``;
  const shown = { path, line: other.reference.line, text: planTextAt(theirs.lines, other.reference.line) };
  const fix = "Decide which plan goes first, and name it in the other.";
  const problem = wrong("MAJOR", title, fix, undefined, shown);
  const at = { rule: "plan-collision", line, subject } as const;
  return findingFor(problem, at, plan.planIndex.documentOf(reference), settings);
}
