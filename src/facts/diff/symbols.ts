import { contains, DISTINCTIVE, type Step, type SymbolReference } from "../../plan/plan.ts";
import { filterAsync, flatMapAsync, unique } from "../../util/collections.ts";
import { namesDefinedIn } from "../../util/definitions.ts";
import { isTest } from "../../util/file-kinds.ts";
import type { Diff } from "./diff.ts";
import { type Observation, observerOf } from "./observation.ts";

/** Matches a keyword that declares a function or a type. */
const DECLARATION = /\b(?:def|fn|func|fun|function|class|struct|enum|trait|interface|protocol)\s/;
const MAX_PASTED_NAMES = 20;

/** What the diff shows of a name that the plan promises to add or remove. */
export async function observeName(reference: SymbolReference, diff: Diff): Promise<Observation | undefined> {
  const { name, intent, isCode, path = "" } = reference;
  const { code } = diff.after;
  const [was, is] = await Promise.all([diff.before.code.hasName(name), code.hasName(name)]);
  const files = await diff.filesWith(name);
  const observed = observerOf(reference, files);
  if (code.words.isPartial) return undefined;
  // A name that was there already may belong to something else.
  if (is === (intent === "creates"))
    return was === is ? undefined : observed("done", is ? "is new" : "is gone", false);
  if (!isCode) return undefined;
  if (!is) return code.hasModule(name) ? undefined : notAdded(reference, [name], true, diff);
  // The plan may remove only one use, or one of two symbols of this name.
  const definition = await code.definitionOf(name);
  if (!definition || (files.length > 0 && !diff.after.filesAt(path).includes(definition.path)))
    return undefined;
  const searched = `${name} is still defined at ${definition.path}:${definition.line}.`;
  return observed("not-done", "was not removed", false, { rule: "not-deleted", searched });
}

function notAdded(at: { subject: string; line: number }, names: string[], isCertain: boolean, diff: Diff) {
  // Tests are often renamed as they are written, and only a model can match the new names to the plan's.
  const tests = /^[Tt]est[^a-z]/.test(at.subject) ? diff.files.filter(({ path }) => isTest(path)) : [];
  const searched = `No code of ${diff.after.code.tree.label} has ${names.join(" or ")}.`;
  const fault = { rule: "symbol-not-created", searched } as const;
  return tests.length > 0
    ? observerOf(at, tests)("deviated", "was not added under that name", false, fault)
    : observerOf(at, [])("not-done", "was not added", isCertain, fault);
}

/**
 * Looks for the names that a step's pasted code defines, which tell apart steps that share a file. Finding one name is
 * enough, since the others may have been renamed.
 */
export async function observePastedCode(step: Step, diff: Diff): Promise<Observation | undefined> {
  const { planIndex, code } = diff.after;
  const at = (name: string) => ({ subject: name, line: planIndex.defined().get(name)?.line ?? 0 });
  const pasted = diff.plan.blocks.flatMap((block) => (contains(step, block.start) ? block.pasted : []));
  const names = unique(pasted.filter((text) => DECLARATION.test(text)).flatMap(namesDefinedIn))
    .filter((name) => DISTINCTIVE.test(name) && at(name).line >= step.start)
    .slice(0, MAX_PASTED_NAMES);
  const fresh = await filterAsync(names, async (name) => !(await diff.before.code.hasName(name)));
  if (!fresh[0] || code.words.isPartial) return undefined;
  const made = await filterAsync(fresh, (name) => code.hasName(name));
  const files = await flatMapAsync(made, (name) => diff.filesWith(name));
  if (made[0]) return observerOf(at(made[0]), files)("done", "is new", false);
  // If its other names were already there, an earlier change may have done the step and renamed this one.
  return fresh.length < names.length ? undefined : notAdded(at(fresh[0]), fresh, false, diff);
}
