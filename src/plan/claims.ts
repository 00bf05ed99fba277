import type { Action, Surroundings } from "./intent.ts";
import { SLOT } from "./passage.ts";
import type { Claim } from "./plan.ts";
import { NOUNS, VERBS } from "./vocabulary.ts";

const EXISTS: Claim = { intent: "exists", certainty: "stated" };
const SEEMS_TO_EXIST: Claim = { intent: "exists", certainty: "implied" };
const MAY_BE_MADE: Claim = { intent: "creates", certainty: "implied" };
const EITHER: Claim = { intent: "unclear", certainty: "implied" };

const CLAIMS: Record<Exclude<Action, "mention">, Claim> = {
  create: { intent: "creates", certainty: "stated" },
  add: MAY_BE_MADE,
  touch: { intent: "creates", certainty: "hedged" },
  existing: EXISTS,
  edit: EXISTS,
  replace: EXISTS,
  reuse: EXISTS,
  delete: { intent: "deletes", certainty: "stated" },
  move: { intent: "deletes", certainty: "implied" },
  copy: SEEMS_TO_EXIST,
  read: SEEMS_TO_EXIST,
  use: SEEMS_TO_EXIST,
};

const MAKING = new RegExp(`${VERBS.create}|${VERBS.add}`, "i");
const ADDED_TO = /(?:\b(?:to|from|of)\s+(?:the\s+)?)$/i;
const CODE_NOUN = new RegExp(String.raw`^\s*${NOUNS.code}|${NOUNS.code}\s*$`, "i");
/** From a symbol to the file said to hold it: "`total` in `cart.ts`", "`total()` (`cart.ts:4`)". */
export const HOME = new RegExp(
  String.raw`^\s*(?:${NOUNS.code}\s*)?[,(]?\s*(?:(?:which |that )?(?:is |already )*(?:defined|declared|implemented|exported|located|lives) )?(in|from|at|\()\s*${SLOT}`,
  "i",
);

export function pathClaim(action: Action, { before }: Surroundings, citesLines: boolean): Claim {
  // Only a file that is there has lines.
  if (citesLines && (action === "mention" || action === "touch" || CLAIMS[action] === SEEMS_TO_EXIST))
    return EXISTS;
  if (action !== "mention") return CLAIMS[action];
  return MAKING.test(before) && !ADDED_TO.test(before)
    ? { intent: "creates", certainty: "hedged" }
    : SEEMS_TO_EXIST;
}

export function symbolClaim(action: Action, { before, after }: Surroundings, isCode: boolean): Claim {
  const preposition = HOME.exec(after)?.[1]?.toLowerCase();
  switch (action) {
    case "create":
    case "add":
    case "touch":
      return action === "touch" ? EITHER : CLAIMS[action];
    case "existing":
    case "reuse":
      return EXISTS;
    case "mention":
      if (MAKING.test(before) && !ADDED_TO.test(before)) return { intent: "creates", certainty: "hedged" };
      return preposition ? SEEMS_TO_EXIST : EITHER;
    case "use":
    case "read":
      // "Call `a()` in `b.ts`" may only say where the call goes.
      return preposition === "from" ? EXISTS : SEEMS_TO_EXIST;
    default:
      // "Update `lastSeen`" may set a value at run time.
      return isCode || preposition ? CLAIMS[action] : { ...CLAIMS[action], certainty: "implied" };
  }
}

export function isDescribedAsCode({ before, after }: Surroundings): boolean {
  return CODE_NOUN.test(after.slice(0, 20).replace(/\s*$/, ".")) || CODE_NOUN.test(`.${before.slice(-20)}`);
}
