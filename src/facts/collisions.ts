import { posix } from "node:path";
import { placeIn } from "../change/folder-plan.ts";
import type { PlanJob } from "../change/job.ts";
import type { Settings } from "../config/schema.ts";
import { planTextAt, type Reference } from "../plan/plan.ts";
import { flatMapAsync, groupBy } from "../util/collections.ts";
import { nameOf } from "../util/paths.ts";
import type { Finding } from "../verdict/schema.ts";
import { findingFor, referencesToCheck } from "./check.ts";
import type { RuleContext } from "./context.ts";
import { isUse, removesDefinition } from "./rules/deleted-earlier.ts";
import { isTickedOff } from "./stale.ts";

/** What an open step does to a file or a function. */
/** By each plan's path. */
type Folders = Map<string, PlanJob["folder"]>;

interface Act {
  verb: "creates" | "removes" | "needs";
  target: string;
  reference: Reference;
  context: RuleContext;
}

/** The findings of each plan that needs what another removes, or creates the file that another creates. */
export async function collisionsAmong(plans: RuleContext[], settings: Settings, folders: Folders) {
  const acts = await flatMapAsync(plans, (context) =>
    flatMapAsync(referencesToCheck(context.plan, settings), (reference) => actsOf(reference, context)),
  );
  const found = new Map(plans.map(({ planPath }): [string, Finding[]] => [planPath, []]));
  for (const onTarget of groupBy(acts, ({ target }) => target).values()) {
    const changes = onTarget.filter(({ verb }) => verb !== "needs");
    for (const own of onTarget) {
      const other = changes.find((act) => collides(own, act));
      if (other) found.get(own.context.planPath)?.push(...findingOf(own, other, settings, folders));
    }
  }
  return found;
}

async function actsOf(reference: Reference, context: RuleContext): Promise<Act[]> {
  if (isTickedOff(reference, context)) return [];
  const { intent, certainty, subject } = reference;
  const act = (verb: Act["verb"], target: string) => [{ verb, target, reference, context }];
  const own = context.created.lifecycleOf(reference).map((other) => other.intent);
  // What a plan removes and writes again is replaced, and what it removes itself it does not need afterwards.
  const isRemoval = intent === "deletes" && certainty === "stated" && !own.includes("creates");
  const isNeed = isUse(reference) && own.length === 0;
  if (reference.kind === "symbol") {
    const isRemoved = isRemoval && reference.isCode && (await removesDefinition(reference, context));
    if (!isRemoved && !isNeed) return [];
    return act(isRemoved ? "removes" : "needs", `${reference.owner ?? ""}.${reference.name}()`);
  }
  if (reference.kind !== "path") return [];
  const found = context.resolve(subject);
  if (intent === "creates") {
    const isNew = certainty === "stated" && reference.shape === "file" && found.length === 0;
    return isNew && subject.includes("/") ? act("creates", subject) : [];
  }
  const [path] = found[0] === subject || found.length === 1 ? found : [];
  if (!path) return [];
  if (!isRemoval) return isNeed ? act("needs", path) : [];
  const inside = context.index.folders.has(path) ? [...context.index.files.keys()] : [];
  return [path, ...inside.filter((file) => file.startsWith(`${path}/`))].flatMap((file) =>
    act("removes", file),
  );
}

function collides(own: Act, other: Act): boolean {
  const isAtOdds = other.verb === "removes" ? own.verb === "needs" : own.verb === "creates";
  return isAtOdds && own.context !== other.context && !areOneWork(own.context, other.context);
}

const KIND_OF_DOCUMENT = /(?:[-_. ]?(?:design|plan|impl|implementation|spec|tasks|proposal))*\.\w+$/i;

/** A design and its tasks say the same things, and a plan that names another has taken it into account. */
function areOneWork(a: RuleContext, b: RuleContext): boolean {
  const topicOf = ({ planPath }: RuleContext) => planPath.replace(KIND_OF_DOCUMENT, "");
  const names = (one: RuleContext, { planPath }: RuleContext) => {
    const name = topicOf(one).endsWith("/") ? nameOf(posix.dirname(planPath)) : nameOf(planPath);
    return one.plan.lines.some((text) => text.includes(planPath) || text.split(/[^\w.-]+/).includes(name));
  };
  return topicOf(a) === topicOf(b) || names(a, b) || names(b, a);
}

function findingOf(
  { reference: { line, subject }, context }: Act,
  other: Act,
  settings: Settings,
  folders: Folders,
) {
  const { planPath, plan } = other.context;
  const at = other.reference.line;
  const folder = folders.get(planPath);
  const { file: path = planPath, line: ownLine } = folder ? placeIn(folder, at) : { line: at };
  return findingFor(
    {
      severity: "MAJOR",
      title:
        other.verb === "removes"
          ? `This plan needs \`${subject}\`, which \`${path}\` removes`
          : `This plan creates \`${subject}\`, and so does \`${path}\``,
      fix: "Decide which plan goes first, and name it in the other.",
      evidence: [{ kind: "quote", path, line: ownLine, text: planTextAt(plan.lines, at) }],
    },
    { rule: "plan-collision", line, subject },
    context.plan,
    settings,
  );
}
