import { memoize } from "../util/collections.ts";
import { mayDefine } from "../util/definitions.ts";
import { isTest } from "../util/file-kinds.ts";
import { nameOf, stemOf } from "../util/paths.ts";
import { escapeRegExp } from "../util/text.ts";
import {
  type PathReference,
  type Place,
  type Reference,
  type SymbolReference,
  saysItExists,
} from "./plan.ts";
import type { PlanIndex } from "./plan-index.ts";

// Tells whether another passage of a plan might create what a reference needs. Only a model can tell if it does.

/** The word by which other passages would name a reference: its name without an owner or a folder. */
export function spellingOf(reference: Reference): string {
  if (reference.kind === "symbol") return reference.name;
  return nameOf(("paths" in reference && reference.paths[0]) || reference.subject);
}

/** The lines that name the same thing as `use`, other than those which say that it exists. */
export function otherPassagesOn(use: Reference, planIndex: PlanIndex) {
  const same = "paths" in use ? [use, ...planIndex.onPath(use.paths[0] ?? "")] : planIndex.onSame(use);
  return linesNotAssumingIt(planIndex)(same);
}

const linesNotAssumingIt = memoize((planIndex: PlanIndex) =>
  memoize((same: Reference[]) => {
    const keyOf = ({ file, line }: Place) => `${file} ${line}`;
    const assuming = new Set(same.filter(saysItExists).map((other) => keyOf(planIndex.placeOf(other))));
    return same[0] ? planIndex.linesWith(spellingOf(same[0])).filter((it) => !assuming.has(keyOf(it))) : [];
  }),
);

/** Whether the plan clearly creates a name: by an instruction, a signature or a definition in pasted code. */
export function makesName(name: string, planIndex: PlanIndex): boolean {
  const makes = (it: SymbolReference) =>
    /creates|writes/.test(it.intent) || (it.isSignature && !saysItExists(it));
  const isVisible = (it: Reference) => planIndex.documentOf(it).plan.visibleText()[it.line - 1];
  return planIndex.onName(name).some((it) => makes(it) && isVisible(it)) || planIndex.defined().has(name);
}

/** Whether the plan creates a name, or has another passage on it that might. */
export function mayIntroduceName(use: Reference, planIndex: PlanIndex): boolean {
  const name = spellingOf(use);
  const isEarlierOnLine = (it: Reference) =>
    it.line === use.line && planIndex.isBefore(it, use) && !saysItExists(it);
  if (makesName(name, planIndex) || planIndex.onName(name).some(isEarlierOnLine)) return true;
  return otherPassagesOn(use, planIndex).some((place) => {
    const mayBeFromLibrary =
      use.kind === "symbol" && !use.isExisting && /\b(?:import|use|require)\b/.test(place.text);
    if (place.isPasted && (mayBeFromLibrary || mayDefine(place.text, name))) return true;
    // A test is often pasted, with its imports, before the step that writes the module.
    return use.kind === "import" ? !place.isPasted : planIndex.isBefore(place, use);
  });
}

/** Whether another passage might create a path. `isNew` tells whether the tree lacks a folder. */
export function mayIntroducePath(
  use: PathReference,
  planIndex: PlanIndex,
  isNew: (folder: string) => boolean,
) {
  const [step, { plan }] = [planIndex.stepOf(use), planIndex.documentOf(use)];
  // In one step, the label "File: `a.ts`" before "Update `a.ts`" does not create the file. "Copy it to `a.ts`" may.
  const mayMake = (it: PathReference) =>
    it.intent === "writes" || it.line === use.line || !(step || use.isLabelled);
  const isSeparateMention = (it: PathReference) =>
    (step && ![undefined, step].includes(planIndex.stepOf(it))) || (!it.isLabelled && mayMake(it));
  const isEarlier = (it: PathReference) =>
    !saysItExists(it) && planIndex.isBefore(it, use) && isSeparateMention(it);
  const hasFolder = (folder: string, inner: string) => `/${inner}`.includes(`/${folder}/`);
  const spellings = [use.subject, ...planIndex.fullerSpellings(use.subject)];
  // A folder that is copied, moved or cloned contains files that the plan never lists.
  const isNewParent = (it: PathReference) =>
    spellings.some((spelling) => hasFolder(it.subject, spelling)) &&
    (it.intent === "creates" || ((it.intent === "writes" || isEarlier(it)) && isNew(it.subject)));
  const isTested = (it: Reference) => it.intent === "creates" && stemOf(it.subject) === stemOf(use.subject);
  const isNewChild = (it: Reference) => !saysItExists(it) && hasFolder(use.subject, it.subject);
  return (
    planIndex
      .onPath(use.subject)
      .some((it) => it.intent === "creates" || it.isConditional || isEarlier(it)) ||
    planIndex.folders.some(isNewParent) ||
    (use.shape !== "file" && planIndex.paths.some(isNewChild)) ||
    (isTest(use.subject) && planIndex.paths.some(isTested)) ||
    planIndex.documents.some(
      ({ plan: it }) => (it.generatorLine() ?? Infinity) <= (it === plan ? use.line : it.lines.length),
    )
  );
}

/** Whether the plan defines a script, or names it anywhere but in a command that it says to run. */
export function mayIntroduceScript(use: Reference, planIndex: PlanIndex): boolean {
  const name = escapeRegExp(use.subject);
  const definition = new RegExp(
    String.raw`"${name}"\s*:|^\s*${name}:(?!\w)|scripts\.${name}|\x60${name}\x60|\b(?:scripts?|targets?|Makefile|package\.json)\b`,
  );
  const run = new RegExp(String.raw`\b(?:npm|pnpm|yarn|bun|make)\s[^\x60]{0,80}?${name}`, "g");
  const others = planIndex.linesWith(use.subject).map(({ text }) => text.replace(run, ""));
  return (
    planIndex.onSame(use).some(({ intent }) => intent === "mentions") ||
    others.some((text) => text.includes(use.subject) && definition.test(text))
  );
}
