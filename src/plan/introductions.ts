import { memoize } from "../util/collections.ts";
import { mayDefine } from "../util/definitions.ts";
import { isTest } from "../util/file-kinds.ts";
import { nameOf, stemOf } from "../util/paths.ts";
import { escapeRegExp } from "../util/text.ts";
import type { Claims } from "./claims.ts";
import {
  type PathReference,
  type Place,
  type Reference,
  type SymbolReference,
  saysItExists,
} from "./plan.ts";

// Whether another passage of a plan could be bringing in what a claim needs. Only a model can tell whether it does.

/** What a passage must say to be about a reference: its name, without an owner or a folder. */
export function spellingOf(reference: Reference): string {
  if (reference.kind === "symbol") return reference.name;
  return nameOf(("paths" in reference && reference.paths[0]) || reference.subject);
}

/** The lines that name the same thing as `use`, other than those which say that it exists. */
export function otherPassagesOn(use: Reference, claims: Claims) {
  const same = "paths" in use ? [use, ...claims.onPath(use.paths[0] ?? "")] : claims.onSame(use);
  return unclaimedLines(claims)(same);
}

const unclaimedLines = memoize((claims: Claims) =>
  memoize((same: Reference[]) => {
    const keyOf = ({ file, line }: Place) => `${file} ${line}`;
    const claimed = new Set(same.filter(saysItExists).map((other) => keyOf(claims.placeOf(other))));
    return same[0] ? claims.linesWith(spellingOf(same[0])).filter((it) => !claimed.has(keyOf(it))) : [];
  }),
);

/** Whether the plan plainly makes a name: by an order, a signature or a definition in pasted code. */
export function makesName(name: string, claims: Claims): boolean {
  const makes = (it: SymbolReference) =>
    /creates|writes/.test(it.claim) || (it.isSignature && !saysItExists(it));
  const isSaid = (it: Reference) => claims.documentOf(it).plan.said()[it.line - 1];
  return claims.onName(name).some((it) => makes(it) && isSaid(it)) || claims.defined().has(name);
}

export function mayIntroduceName(use: Reference, claims: Claims): boolean {
  const name = spellingOf(use);
  const opensLine = (it: Reference) => it.line === use.line && claims.isBefore(it, use) && !saysItExists(it);
  if (makesName(name, claims) || claims.onName(name).some(opensLine)) return true;
  return otherPassagesOn(use, claims).some((place) => {
    const mayBeLibrarys =
      use.kind === "symbol" && !use.isExisting && /\b(?:import|use|require)\b/.test(place.text);
    if (place.isPasted && (mayBeLibrarys || mayDefine(place.text, name))) return true;
    // A test is often pasted, with its imports, before the step that writes the module.
    return use.kind === "import" ? !place.isPasted : claims.isBefore(place, use);
  });
}

/** `isNew` tells whether the tree lacks a folder. */
export function mayIntroducePath(use: PathReference, claims: Claims, isNew: (folder: string) => boolean) {
  const [step, { plan }] = [claims.stepOf(use), claims.documentOf(use)];
  // "**File**: `a.ts`" and then "Update `a.ts`" in one step are one claim, unlike "Copy it to `a.ts`" and an update.
  const mayMake = (it: PathReference) =>
    it.claim === "writes" || it.line === use.line || !(step || use.isLabelled);
  const isApart = (it: PathReference) =>
    (step && ![undefined, step].includes(claims.stepOf(it))) || (!it.isLabelled && mayMake(it));
  const isEarlier = (it: PathReference) => !saysItExists(it) && claims.isBefore(it, use) && isApart(it);
  const holds = (folder: string, inner: string) => `/${inner}`.includes(`/${folder}/`);
  const spellings = [use.subject, ...claims.fullerSpellings(use.subject)];
  // A folder that is copied, moved or cloned holds files that the plan never lists.
  const isNewParent = (it: PathReference) =>
    spellings.some((spelling) => holds(it.subject, spelling)) &&
    (it.claim === "creates" || ((it.claim === "writes" || isEarlier(it)) && isNew(it.subject)));
  const isTested = (it: Reference) => it.claim === "creates" && stemOf(it.subject) === stemOf(use.subject);
  const isNewChild = (it: Reference) => !saysItExists(it) && holds(use.subject, it.subject);
  return (
    claims.onPath(use.subject).some((it) => it.claim === "creates" || it.isConditional || isEarlier(it)) ||
    claims.folders.some(isNewParent) ||
    (use.shape !== "file" && claims.paths.some(isNewChild)) ||
    (isTest(use.subject) && claims.paths.some(isTested)) ||
    claims.documents.some(
      ({ plan: it }) => (it.generatorLine() ?? Infinity) <= (it === plan ? use.line : it.lines.length),
    )
  );
}

/** Whether the plan defines a script, or names it anywhere but in a command that it says to run. */
export function mayIntroduceScript(use: Reference, claims: Claims): boolean {
  const name = escapeRegExp(use.subject);
  const definition = new RegExp(
    String.raw`"${name}"\s*:|^\s*${name}:(?!\w)|scripts\.${name}|\x60${name}\x60|\b(?:scripts?|targets?|Makefile|package\.json)\b`,
  );
  const run = new RegExp(String.raw`\b(?:npm|pnpm|yarn|bun|make)\s[^\x60]{0,80}?${name}`, "g");
  const others = claims.linesWith(use.subject).map(({ text }) => text.replace(run, ""));
  return (
    claims.onSame(use).some(({ claim }) => claim === "mentions") ||
    others.some((text) => text.includes(use.subject) && definition.test(text))
  );
}
