import type { PlanJob } from "../../change/job.ts";
import type { Code } from "../../code/code.ts";
import type { PlanInTree } from "../../code/plan-in-tree.ts";
import { mayIntroduceName } from "../../plan/introductions.ts";
import { type SymbolReference, saysItExists } from "../../plan/plan.ts";
import { changesBetween } from "../../repo/history.ts";
import { filterAsync, memoize } from "../../util/collections.ts";
import { mayDefine } from "../../util/definitions.ts";
import { isSource } from "../../util/file-kinds.ts";
import { confirmed, MAY_BE_INTRODUCED, type Rule, unchecked, wrong } from "../rule.ts";

/** The plan builds on a function, class or constant that no code has. */
export const missingSymbol: Rule = {
  id: "missing-symbol",
  async check(reference, tree, { siblings, job }) {
    if (reference.kind !== "symbol" || reference.intent === "creates") return undefined;
    const { name, subject, path = "" } = reference;
    const { code } = tree;
    const inFile = (await code.words.occurrences(name)).find((it) => tree.filesAt(path).includes(it.path));
    const hit = (await code.occurrences(name))[0] ?? inFile;
    if (hit && !(saysItExists(reference) && (await isOnlyUsedByChange(name, code, job))))
      return confirmed(`the word is at ${hit.path}:${hit.line}`);
    if (code.hasModule(name)) return confirmed("a file has that name");
    if (!saysItExists(reference)) return unchecked("it is nowhere in the code");
    const exemption = (await exemptionOf(reference, tree)) ?? (await siblings.creating(reference, tree));
    if (exemption) return unchecked(exemption);

    const nearest = await code.words.nearest(name);
    if (nearest === `_${name}`) return confirmed(`the code has ${nearest}`);
    const unseen =
      (await code.words.utf16FileWith(name)) ?? (path || nearest ? "" : code.index.submodules[0]);
    if (unseen) return unchecked(`it may be in ${unseen}, which a search cannot see into`);
    const fix = nearest
      ? `The nearest is \`${nearest}\`. If \`${name}\` is new, add a step that writes it.`
      : `Name the code that really does this, or add a step that writes \`${name}\`.`;
    const where = hit
      ? `${name} is used at ${hit.path}:${hit.line}, which this change wrote, but no code defines it`
      : `The word ${name} is in no code in ${code.tree.label}`;
    const searched = `${where}, and no earlier passage of the plan brings it in.`;
    const severity = !nearest && (await isCertain(reference, tree)) ? "BLOCKER" : "MAJOR";
    const shown = nearest ? await code.definitionOf(nearest) : undefined;
    return { ...wrong(severity, `\`${subject}\` does not exist`, fix, searched, shown), nearest };
  },
};

/** Code that was written from a plan repeats the plan's mistakes. So such code confirms a name only by defining it. */
async function isOnlyUsedByChange(name: string, code: Code, { base, mergeBase }: PlanJob) {
  const hits = await code.occurrences(name);
  if (!base || !mergeBase || hits.length === 0 || code.tree === base) return false;
  const changes = await changesBetween(base.store, mergeBase, code.tree.commit);
  if (!hits.every((hit) => changes.some(({ path }) => path === hit.path))) return false;
  if (await (await code.at(base.store.tree(mergeBase))).hasName(name)) return false;
  const isFromLibrary = (text: string) =>
    /^\s*(?:from|import|use)\b/.test(text) && !text.split(/\W+/).some((word) => word && code.hasModule(word));
  return !(await code.linesWith(name)).some(({ text }) => mayDefine(text, name) || isFromLibrary(text));
}

/** Why a name may be absent from the tree although the plan is right. */
async function exemptionOf(reference: SymbolReference, tree: PlanInTree) {
  const [{ name, owner, path, line, isCode, isInPath }, { planIndex, code, resolve }] = [reference, tree];
  if (mayIntroduceName(reference, planIndex) || planIndex.hasStem(name)) return MAY_BE_INTRODUCED;
  if (name in globalThis) return "the language provides it";
  if (code.words.isPartial) return "this partial clone lacks some source files";
  if (path && !(await code.lines(resolve(path)[0] ?? path))) return `${path} cannot be read`;
  if (path && isInPath) return undefined;
  if (!isCode && /^[A-Z\d_]+$/.test(name)) return "it may be a setting that is kept outside the repository";
  if (owner && !code.hasModule(owner) && !(/^[A-Z]/.test(owner) && (await code.definitionOf(owner))))
    return `${owner} may be a dependency's`;
  const hidden = (await hiddenPathsIn(tree)).find(
    (it) => it.line === line || (saysItExists(it) && isSource(it.subject)),
  );
  return hidden && `the plan also works on ${hidden.subject}, which the tree does not show`;
}

/** The plan's paths that the tree cannot show, such as those of a repository that is cloned into an ignored folder. */
const hiddenPathsIn = memoize(({ planIndex, code, resolve }: PlanInTree) =>
  filterAsync(
    planIndex.paths.filter(({ subject }) => !resolve(subject)[0]),
    ({ subject, shape }) => code.whyHidden(shape === "file" ? subject : `${subject}/file`),
  ),
);

/** Whether a missing name is certain enough to be a BLOCKER. */
async function isCertain(reference: SymbolReference, { planIndex, code }: PlanInTree): Promise<boolean> {
  const { isCode, isExisting, isInPath, owner } = reference;
  // A type with a parent may have the method from a dependency.
  const type = owner && !isInPath ? await code.definitionOf(owner) : undefined;
  const mayBeInherited = /\w ?(?:[<(:] ?[\w.:]*[A-Z]|extends )/.test(type?.text ?? "");
  // What the plan removes may be gone already.
  return isCode && !!(isExisting || isInPath) && !mayBeInherited && !planIndex.removes(reference);
}
