import type { Reference } from "../../plan/plan.ts";
import { nameOf } from "../../util/paths.ts";
import type { CapReasons } from "../../verdict/severity.ts";
import type { RuleContext } from "../context.ts";
import { CreatedByPlan } from "../created.ts";

/** Another plan that creates, or may create, a missing path or name. */
interface SiblingMatch {
  path: string;
  /** Absent if the sibling is about to create it. Otherwise the finding stands, with these caps. */
  caps?: CapReasons;
}

export function siblingCreatingPath(path: string, context: RuleContext) {
  return bestMatch(nameOf(path), context, (created) => {
    const creations = created.creationsOfPath(path);
    return creations.some(isDefinite) ? "creates" : creations.length > 0 && "lists";
  });
}

export function siblingCreatingName(name: string, context: RuleContext) {
  return bestMatch(
    name,
    context,
    (created) => (created.defined.has(name) || created.creationsOfName(name).some(isDefinite)) && "creates",
  );
}

const isDefinite = (creation: Reference) =>
  creation.certainty !== "hedged" || (creation.kind === "path" && creation.placement === "declared");

async function bestMatch(
  name: string,
  context: RuleContext,
  actionOf: (created: CreatedByPlan) => "creates" | "lists" | false,
): Promise<SiblingMatch | undefined> {
  const matches = (await context.siblings.mentioning(name)).flatMap(({ path, plan }): SiblingMatch[] => {
    const action = actionOf(CreatedByPlan.of(plan));
    if (!action) return [];
    const { promised, present } = context.progressOf(plan);
    // If most of its files exist, the sibling was carried out, and this one was probably removed since.
    if (present > promised / 2) return [{ path, caps: { createdByFinishedSibling: true } }];
    return [action === "lists" ? { path, caps: { listedBySibling: true } } : { path }];
  });
  return matches.find(({ caps }) => !caps) ?? matches.find(({ caps }) => caps?.listedBySibling) ?? matches[0];
}
