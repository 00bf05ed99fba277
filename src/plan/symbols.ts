import type { Action } from "./actions.ts";
import { claimFor, EITHER, EXISTS, isBeingMade, MAY_BE_NEW, SEEMS_TO_EXIST } from "./claims.ts";
import { UNCLEAR, withDoubts } from "./doubts.ts";
import { type Mention, type Passage, SLOT } from "./passage.ts";
import type { Claim, SymbolReference } from "./plan.ts";
import { type Surroundings, surroundingsOf } from "./surroundings.ts";
import type { SymbolTarget } from "./targets.ts";
import { ADJECTIVES, NOUNS } from "./vocabulary.ts";

const EXISTING = new RegExp(`${ADJECTIVES.existing}[a-z ]{0,20}$`, "i");
const ATTRIBUTE =
  /^ (?!(?:and|or|to|in|from|with|for|at|on|as|by|is|are|has|so|that|which|when|before|after|instead|here|first|then|already)\b)[a-z]/;
const CALLED = /\b(?:calls?|invokes?) (?:the )?(?:existing )?$/i;
const CODE_NOUN_AFTER = new RegExp(`^ ?${NOUNS.code}`, "i");
const CODE_NOUN_BEFORE = new RegExp(`${NOUNS.code} ?$`, "i");
/** From a symbol to the file said to hold it: "`total` in `cart.ts`", "`total()` (`cart.ts:4`)". */
const HOME = new RegExp(
  String.raw`^ ?(?:${NOUNS.code} ?)?[,(]? ?((?:which |that )?(?:is |already )*(?:defined|declared|exported|located|lives) )?(in|from|at|\() ?${SLOT}`,
  "i",
);
const AT_LINE = new RegExp(
  String.raw`^ ?(?:${NOUNS.code} ?)?(?:\(|at |on )(?:around |currently )?~?lines? ~?\d`,
  "i",
);
/** "React's `useId`", "`parse` from zod": the plan says that the symbol is someone else's. */
const FOREIGN_BEFORE =
  /(?:(?<!\b(?:the|this|our|each) )(?:\b[\w.]+|\ufffc)['’]s|built-?in|native|standard|stdlib|library|SDK|framework)(?: existing| own)? $/i;
const FOREIGN_AFTER =
  /^ ?(?:\w+ )?\(?(?:(?:from|provided by) (?!the |an? )|(?:from|provided by|of|in) (?:the )?\S+ (?:library|package|crate|gem|SDK|framework))/i;
/** A name with one hump or none, such as `status`, is as likely a value or a word. */
const DISTINCTIVE = /[a-z\d]_[a-z\d]|[a-z\d][A-Z]|[A-Z\d]_[A-Z\d]|[A-Z]{2}[a-z]/;

/** `nextFile` is the mention that follows, if that is a file. */
export function symbolReference(
  passage: Passage,
  mention: Mention,
  target: SymbolTarget,
  action: Action,
  nextFile: string | undefined,
): SymbolReference[] {
  const { name, owner } = target;
  const around = surroundingsOf(passage, mention.offset);
  const isCode =
    target.isCall ||
    CALLED.test(around.before) ||
    CODE_NOUN_AFTER.test(around.after) ||
    CODE_NOUN_BEFORE.test(around.before);
  // "The existing `retry` pattern" speaks of a pattern.
  const isAttribute = !isCode && ATTRIBUTE.test(around.after);
  const existing = !isAttribute && (action === "existing" || EXISTING.test(around.before));
  const home = HOME.test(around.after) ? nextFile : undefined;
  const isTakenAway = action === "delete" || action === "move";
  const isForeign =
    !home && !isTakenAway && (FOREIGN_BEFORE.test(around.before) || FOREIGN_AFTER.test(around.after));
  const claim = isForeign ? UNCLEAR : withDoubts(claimOn(action, around, home), passage, around);

  const isName =
    isCode ||
    DISTINCTIVE.test(name) ||
    claim.intent === "creates" ||
    (action === "existing" && /^[A-Z]/.test(name));
  const subject = owner ? `${owner}.${name}` : name;
  return isName
    ? [{ kind: "symbol", subject, name, owner, isCode, existing, home, line: mention.line, ...claim }]
    : [];
}

function claimOn(action: Action, around: Surroundings, home: string | undefined): Claim {
  if (action === "touch") return EITHER;
  const claim = claimFor(action);
  if (claim && claim !== SEEMS_TO_EXIST) return claim;
  if (!claim && isBeingMade(around)) return MAY_BE_NEW;
  // "Call `a()` in `b.ts`" may only say where the call goes.
  const [, participle, preposition] = (home && HOME.exec(around.after)) || [];
  if (participle || (claim && preposition === "from")) return EXISTS;
  return claim || home || AT_LINE.test(around.after) ? SEEMS_TO_EXIST : EITHER;
}
