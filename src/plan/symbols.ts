import { CALLED_EXISTING } from "./actions.ts";
import { CLAIMS, EITHER, EXISTS, isBeingMade, MAY_BE_NEW, SEEMS_TO_EXIST, UNCLEAR } from "./claims.ts";
import { withDoubts } from "./doubts.ts";
import { type Mention, type Passage, SLOT, type Surroundings, surroundingsOf } from "./passage.ts";
import { pattern } from "./pattern.ts";
import type { Claim, SymbolReference } from "./plan.ts";
import type { SymbolTarget } from "./targets.ts";
import type { Action } from "./verbs.ts";
import { FUNCTION_WORD, NOUNS } from "./vocabulary.ts";

const ATTRIBUTE = new RegExp(`^ (?!${FUNCTION_WORD})[a-z]`);
/** "In `cart.ts`, update `total()`" */
const OPENED_BEFORE = pattern(String.raw`\bin ${SLOT}[,:] [a-z ]{1,30}$`);
const CALLED = /\b(?:calls?|invokes?) (?:the )?(?:existing )?$/i;
const USED = /\b(?:re-?use|use|call|invoke) (?:the )?(?:existing )?$/i;
const CODE_NOUN_AFTER = pattern(`^ ?${NOUNS.code}`);
const CODE_NOUN_BEFORE = pattern(`${NOUNS.code} ?$`);
/** From a symbol to the file said to hold it: "`total` in `cart.ts`", "`total()` (`cart.ts:4`)". */
const HOME = new RegExp(
  String.raw`^ ?(?:${NOUNS.code} ?)?[,(]? ?((?:which |that )?(?:is |already )*(?:defined|declared|exported|located|lives) )?(in|from|at|\() ?${SLOT}`,
  "i",
);
const AT_LINE = pattern(
  String.raw`^ ?(?:${NOUNS.code} ?)?(?:\(|at |on )(?:around |currently )?~?lines? ~?\d`,
);
/** "React's `useId`", "`parse` from zod": the plan says that the symbol is a dependency's. */
const FOREIGN_BEFORE =
  /(?:(?<!\b(?:the|this|our|each) )(?:\b[\w.]+|\ufffc)['’]s|built-?in|native|standard|stdlib|library|SDK|framework)(?: existing| own)? $/i;
const FOREIGN_AFTER =
  /^ ?(?:\w+ )?\(?(?:(?:from|provided by) (?!the |an? )|(?:from|provided by|of|in) (?:the )?\S+ (?:library|package|crate|gem|SDK|framework))/i;
/** Tells `cartTotal` or `cart_total` from a name such as `status`, which may be a value or a word. */
export const DISTINCTIVE = /[a-z\d]_[a-z\d]|[a-z\d][A-Z]|[A-Z\d]_[A-Z\d]|[A-Z]{2}[a-z]/;

/** `files` are the mentions next to this one, if they are files. */
export function symbolReference(
  passage: Passage,
  mention: Mention,
  { name, owner, isCall }: SymbolTarget,
  action: Action,
  files: { before: string | undefined; after: string | undefined },
): SymbolReference[] {
  const around = surroundingsOf(passage, mention.offset);
  const { before, after } = around;
  const isCalled = CALLED.test(before);
  // A class that is extended is often a framework's.
  const isNamedAsCode =
    (CODE_NOUN_AFTER.test(after) || CODE_NOUN_BEFORE.test(before)) && !/\bextends? (?:the )?$/i.test(before);
  const isCode = isCall || isCalled || isNamedAsCode || /^[A-Z]/.test(owner ?? "");
  // "The existing `retry` pattern" says that the pattern exists, not the symbol.
  const existing =
    (isCode || !ATTRIBUTE.test(after)) && (action === "existing" || CALLED_EXISTING.test(before));
  const home = homeOf(action, around, files);
  const isTakenAway = action === "delete" || action === "move";
  const isForeign = !home && !isTakenAway && (FOREIGN_BEFORE.test(before) || FOREIGN_AFTER.test(after));
  const claim = isForeign ? UNCLEAR : withDoubts(claimOn(action, around, home), passage, around);

  const isProperName = /^[A-Z][a-z]/.test(name) && (action === "existing" || home !== undefined);
  if (!isCode && !isProperName && !DISTINCTIVE.test(name) && claim.intent !== "creates") return [];
  const subject = owner ? `${owner}.${name}` : name;
  return [
    { kind: "symbol", subject, name, owner, isCode, isCalled, existing, home, line: mention.line, ...claim },
  ];
}

function homeOf(action: Action, { before, after }: Surroundings, files: { before?: string; after?: string }) {
  const [, participle, preposition] = HOME.exec(after) ?? [];
  // "Reuse `a()` in `b.ts`" may only say where the call goes.
  if (preposition === "in" && !participle && USED.test(before)) return undefined;
  if (preposition) return files.after;
  return action === "edit" && OPENED_BEFORE.test(before) ? files.before : undefined;
}

function claimOn(action: Action, around: Surroundings, home: string | undefined): Claim {
  if (action === "touch") return EITHER;
  const claim = CLAIMS[action];
  if (claim && claim !== SEEMS_TO_EXIST) return claim;
  if (!claim && isBeingMade(around)) return MAY_BE_NEW;

  const [, participle, preposition] = (home && HOME.exec(around.after)) || [];
  if (participle || (claim && preposition === "from")) return EXISTS;
  return claim || home || AT_LINE.test(around.after) ? SEEMS_TO_EXIST : EITHER;
}
