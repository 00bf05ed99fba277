import type { Sentence } from "./passage.ts";
import type { Claim } from "./plan.ts";
import type { Action } from "./verbs.ts";
import { pattern, VERBS } from "./vocabulary.ts";

export const EXISTS: Claim = { intent: "exists", certainty: "stated" };
export const SEEMS_TO_EXIST: Claim = { intent: "exists", certainty: "implied" };
export const SEEMS_NEW: Claim = { intent: "creates", certainty: "implied" };
export const MAY_BE_NEW: Claim = { intent: "creates", certainty: "hedged" };
export const MAY_EXIST: Claim = { intent: "exists", certainty: "hedged" };
export const DELETED: Claim = { intent: "deletes", certainty: "stated" };
export const UNCLEAR: Claim = { intent: "unclear", certainty: "hedged" };
export const EITHER: Claim = { intent: "unclear", certainty: "implied" };

export const CLAIMS: Record<Action, Claim | undefined> = {
  create: { intent: "creates", certainty: "stated" },
  add: SEEMS_NEW,
  touch: MAY_BE_NEW,
  existing: EXISTS,
  edit: EXISTS,
  replace: EXISTS,
  reuse: EXISTS,
  delete: DELETED,
  move: { intent: "deletes", certainty: "implied" },
  copy: SEEMS_TO_EXIST,
  read: SEEMS_TO_EXIST,
  use: SEEMS_TO_EXIST,
  mention: undefined,
};

const MAKING = pattern(`${VERBS.create}|${VERBS.add}`);
const MAKING_LAST = pattern(`(?:${VERBS.create}|${VERBS.add})(?!.*[—–:] ${VERBS.edit} )`);
/** The path is where some other thing lies: "Add a filter at the call site in X". */
const ADDED_TO =
  /(?:\b(?:to|from|of|with|by|on|for|same .* as) (?:the )?|\b(?:existing \w+|methods?|fields?|(?:(?:at|on|to|into|inside) the|after|before) [^,:]+) in )$/i;

/** "The store" and "a build" are no verbs. */
const NOUN = /\b(?:the|an?|this|that|our|its|same) (?!new\b)[a-z]+/gi;

/** "Add tests in X" may create X. "Add a field to X" does not, and a verb does not cross parentheses. */
export function isBeingCreated({ before }: Sentence): boolean {
  const clause = before.replace(/\([^()]*\)/g, "").replace(/^.*(?:\((?=\w+ed )|\bbased on\b)/, "");
  return MAKING_LAST.test(clause.replace(NOUN, "")) && !ADDED_TO.test(before);
}

export function isAddedTo({ before }: Sentence): boolean {
  return MAKING.test(before) && ADDED_TO.test(before);
}

const CHANGING = `(?:${VERBS.create}|${VERBS.add}|${VERBS.edit}|${VERBS.replace}|${VERBS.delete})`;
const CHANGE_BEFORE = pattern(`${CHANGING}.*\\b(?:to|in|into|inside) (?:the )?$`);
const CHANGE_AFTER = pattern(`^[,:] ${CHANGING}`);

/** "Add rounding to X", "Update `total()` in X", "In X, remove the retry". */
export function isChangedWithin({ before, after }: Sentence): boolean {
  return CHANGE_BEFORE.test(before) || (/^\W*in $/i.test(before) && CHANGE_AFTER.test(after));
}
