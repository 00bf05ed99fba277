import { CALLED_EXISTING } from "./actions.ts";
import { CLAIMS, EITHER, EXISTS, isBeingCreated, MAY_BE_NEW, SEEMS_TO_EXIST, UNCLEAR } from "./claims.ts";
import type { ParsedSymbol } from "./mentions.ts";
import { type Mention, type Passage, type Sentence, SLOT, sentenceAt } from "./passage.ts";
import type { Claim, SymbolReference } from "./plan.ts";
import { qualified } from "./qualifiers.ts";
import type { Action } from "./verbs.ts";
import { FUNCTION_WORD, NOUNS, pattern } from "./vocabulary.ts";

const ATTRIBUTE = new RegExp(`^ (?!${FUNCTION_WORD})[a-z]`);
/** "In `cart.ts`, update `total()`" */
const OPENED_BEFORE = pattern(String.raw`\bin ${SLOT}[,:] [a-z ]{1,30}$`);
const CALLED = /\b(?:calls?|invokes?) (?:the )?(?:existing )?$/i;
const USED = /\b(?:re-?use|use|call|invoke) (?:the )?(?:existing )?$/i;
const CODE_NOUN_AFTER = pattern(`^ ?${NOUNS.code}`);
const CODE_NOUN_BEFORE = pattern(`${NOUNS.code} ?$`);
/** From a symbol to the file said to hold it: "`total` in `cart.ts`", "`total()` (`cart.ts:4`)". */
const IN_FILE = new RegExp(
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
  { name, owner, isCall }: ParsedSymbol,
  action: Action,
  files: { before: string | undefined; after: string | undefined },
): SymbolReference[] {
  const sentence = sentenceAt(passage, mention.offset);
  const { before, after } = sentence;
  const isCalled = CALLED.test(before);
  // A class that is extended is often a framework's.
  const isNamedAsCode =
    (CODE_NOUN_AFTER.test(after) || CODE_NOUN_BEFORE.test(before)) && !/\bextends? (?:the )?$/i.test(before);
  const isCode = isCall || isCalled || isNamedAsCode || /^[A-Z]/.test(owner ?? "");
  // "The existing `retry` pattern" says that the pattern exists, not the symbol.
  const existing =
    (isCode || !ATTRIBUTE.test(after)) && (action === "existing" || CALLED_EXISTING.test(before));
  const file = fileOf(action, sentence, files);
  const isRemoved = action === "delete" || action === "move";
  const isForeign = !file && !isRemoved && (FOREIGN_BEFORE.test(before) || FOREIGN_AFTER.test(after));
  const claim = isForeign ? UNCLEAR : qualified(claimOn(action, sentence, file), passage, sentence);

  const isProperName = /^[A-Z][a-z]/.test(name) && (action === "existing" || file !== undefined);
  if (!isCode && !isProperName && !DISTINCTIVE.test(name) && claim.intent !== "creates") return [];
  const subject = owner ? `${owner}.${name}` : name;
  return [
    {
      kind: "symbol",
      subject,
      name,
      owner,
      isCode,
      isCalled,
      existing,
      file,
      line: mention.line,
      ...claim,
    },
  ];
}

/** The file that the sentence says the symbol is in. */
function fileOf(action: Action, { before, after }: Sentence, files: { before?: string; after?: string }) {
  const [, participle, preposition] = IN_FILE.exec(after) ?? [];
  // "Reuse `a()` in `b.ts`" may only say where the call goes.
  if (preposition === "in" && !participle && USED.test(before)) return undefined;
  if (preposition) return files.after;
  return action === "edit" && OPENED_BEFORE.test(before) ? files.before : undefined;
}

function claimOn(action: Action, sentence: Sentence, file: string | undefined): Claim {
  if (action === "touch") return EITHER;
  const claim = CLAIMS[action];
  if (claim && claim !== SEEMS_TO_EXIST) return claim;
  if (!claim && isBeingCreated(sentence)) return MAY_BE_NEW;

  const [, participle, preposition] = (file && IN_FILE.exec(sentence.after)) || [];
  if (participle || (claim && preposition === "from")) return EXISTS;
  return claim || file || AT_LINE.test(sentence.after) ? SEEMS_TO_EXIST : EITHER;
}
