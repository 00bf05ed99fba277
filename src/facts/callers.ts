import type { PlanInTree } from "../code/plan-in-tree.ts";
import { COMMENT, IMPORT, sitesOf } from "../code/sites.ts";
import { isRemoval, type SymbolReference } from "../plan/plan.ts";
import { flatMapAsync, unique } from "../util/collections.ts";
import { namesDefinedIn } from "../util/definitions.ts";
import { isSource } from "../util/file-kinds.ts";
import { truncated } from "../util/text.ts";

const MAX_FUNCTIONS = 12;
const MAX_NOTES = 3;
const MAX_CALLERS = 3;
/** A function with more uses is a common helper, which a plan cannot be expected to list. */
const MAX_HITS = 60;

export const isChangedFunction = (it: SymbolReference) =>
  it.isCode && (it.intent === "edits" || isRemoval(it));

/** Notes the callers that a plan omits of functions that it changes or removes. Used when no model reads the plan. */
export async function unmentionedCallers(tree: PlanInTree): Promise<string[]> {
  const { planIndex, code } = tree;
  const changed = planIndex.symbols.filter(isChangedFunction);
  const names = unique(changed.map(({ name }) => name)).slice(0, MAX_FUNCTIONS);
  const files = new Set(tree.namedFiles());

  const notes = await flatMapAsync(names, async (name) => {
    const hits = (await code.occurrences(name)).filter(({ path }) => isSource(path));
    if (hits.length < 2 || hits.length > MAX_HITS) return [];
    const sites = (await sitesOf(hits, code)).filter(({ inTest }) => !inTest);
    const [definition, other] = sites.filter(({ text }) => namesDefinedIn(text).includes(name));
    // With two definitions, a call may belong to either, so nothing is reported.
    if (definition?.within !== name || other) return [];
    const places = sites
      .filter(
        ({ path, within = "" }) =>
          !files.has(path) && path !== definition.path && !planIndex.linesWith(within)[0],
      )
      .filter(({ text }) => !IMPORT.test(text) && !COMMENT.test(text))
      .map(({ path, line }) => `\`${path}:${line}\``);
    const shown = truncated(places, MAX_CALLERS, (amount) => `and ${amount} more`).join(", ");
    const verb = planIndex.onName(name).some(({ intent }) => intent === "deletes") ? "removes" : "changes";
    return shown
      ? [`Other callers: the plan ${verb} \`${name}\`, and does not mention its use at ${shown}.`]
      : [];
  });
  return notes.slice(0, MAX_NOTES);
}
