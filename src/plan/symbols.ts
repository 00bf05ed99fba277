import { CALLED_EXISTING, LEADING } from "./actions.ts";
import {
  CLAIMS,
  EITHER,
  EXISTS,
  isBeingCreated,
  isChangedWithin,
  MAY_BE_NEW,
  SEEMS_TO_EXIST,
  UNCLEAR,
} from "./claims.ts";
import type { ParsedSymbol } from "./mentions.ts";
import {
  firstWords,
  lastWords,
  type Mention,
  type Passage,
  type Sentence,
  SLOT,
  sentenceAt,
} from "./passage.ts";
import type { Claim, SymbolReference } from "./plan.ts";
import { qualified } from "./qualifiers.ts";
import type { Action } from "./verbs.ts";
import { FUNCTION_WORD, NOUNS, pattern, TODAY, VERBS } from "./vocabulary.ts";

const ATTRIBUTE = new RegExp(`^ (?!${FUNCTION_WORD})[a-z]`);
/** "In `cart.ts`, update `total()`" */
const OPENED_BEFORE = pattern(String.raw`\bin ${SLOT}[,:] [a-z ]{1,30}$`);
const CALLED = /\b(?:calls?|invokes?) (?:the )?(?:existing )?$/i;
const ADOPTED = /\b(?:use|using|via|with|switch to|prefer|adopt) (?:the )?$/i;
const USED = /\b(?:re-?use|use|call|invoke|switch to) (?:the )?(?:existing )?$/i;
/** "A private `total()`", "`cart.ts` gains `total()`", "pull it out as `total()`" */
const INTRODUCED = pattern(
  String.raw`\b(?:an? (?:(?!${FUNCTION_WORD}|${VERBS.use})[a-z-]+ ){0,2}|(?:gains?|gets) |extend ${SLOT} with |out\b.* as )$`,
);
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
  /(?:(?<!\b(?:the|this|our|each) )(?:\b(?!(?:app|file|class|module|plan|project|repo)['’])[\w.]+|\ufffc)['’]s|built-?in|native|standard|stdlib|library|SDK|framework)(?: existing| own)? $/i;
const FOREIGN_AFTER =
  /^ ?(?:\w+ )?\(?(?:(?:from|provided by) (?!the |an? |lines? )|(?:from|provided by|of|in) (?:the )?\S+ (?:library|package|crate|gem|SDK|framework))/i;
const LIST_BEFORE = /(?:\ufffc ?(?:[,/+&]|,? ?(?:and|or)) ?)+$/;
/** "A branch in `total()`", "a flag to `total()`", "keep `total()`", "the client has `total()`" */
const PLACE = pattern(
  String.raw`(?:\b(?:in|inside|within|after|before|between|above|below|near|beside|alongside|around|from|keep|leave|has|have)|\b(?:add|pass|append)\b.* to|\b(?:end|top|start|body|signature|callers?|result) of|在|把|将|中的) ?(?:the )?(?:${NOUNS.code} )?$`,
);
const OPENS_CLAUSE = /(?:^|[,:(—–]|\b(?:and|but|because|since|as|that|when|so))[\s\d.*-]*(?:the )?$/i;
const PRESENT_TENSE = pattern(
  String.raw`^ (?:${NOUNS.code} )?(?:\([^()]*\) )?(?:(?:\w+ly|also|then|never|always) )?(?!as\b|plus\b|${NOUNS.code}|tests\b)(?:[a-z]+s|are|do)\b`,
);
const SIGNATURE_CHANGED = pattern(
  String.raw`${VERBS.edit}.*\b(?:signature|type|result|value|behaviou?r) of $|\bmake $`,
);
const BREAK = /[()—–;]/;
const FILE_BEFORE = /^\W*\ufffc ?[—–:-] ?$/;
/** "Shared `total()` for all carts" has no verb. */
const PARTICIPLE = /\b[A-Z][a-z]{3,}(?<!e)ed $/;
/** Tells `cartTotal` or `cart_total` from a name such as `status`, which may be a value or a word. */
export const DISTINCTIVE = /[a-z\d]_[a-z\d]|[a-z\d][A-Z]|[A-Z\d]_[A-Z\d]|[A-Z]{2}[a-z]/;

/** `files` are the mentions next to this one, if they are files. */
export function symbolReference(
  passage: Passage,
  mention: Mention,
  { name, owner, isCall }: ParsedSymbol,
  governed: Action,
  files: { before: string | undefined; after: string | undefined },
): SymbolReference[] {
  const sentence = sentenceAt(passage, mention.offset);
  const { before, after } = sentence;
  const action = actionOn(governed, sentence);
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
  // "Call `total()` from `placeOrder()`" names the caller, not a package.
  const next = /^ from \ufffc/.test(after) && passage.mentions.find(({ offset }) => offset > mention.offset);
  const isFromCaller = next && /\(|[a-z][A-Z]/.test(next.text);
  const isForeign =
    !file && !isRemoved && (FOREIGN_BEFORE.test(before) || (FOREIGN_AFTER.test(after) && !isFromCaller));
  const isPresupposed = action !== "create" && action !== "add" && (isRemoved || presupposes(sentence, file));
  const claim = isForeign
    ? {
        ...UNCLEAR,
        doubt: FOREIGN_BEFORE.test(before) ? lastWords(before) : firstWords(after),
        isDenied: true,
      }
    : qualified(claimOn(action, sentence, file, isPresupposed), passage, sentence);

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
      isCall,
      hasArguments: /\(\s*[^\s).…]/.test(mention.text),
      isAdopted: ADOPTED.test(before),
      isChanged:
        isRemoved ||
        action === "edit" ||
        action === "replace" ||
        isChangedWithin(sentence) ||
        SIGNATURE_CHANGED.test(before),
      isPresupposed,
      isDescribed:
        LEADING.test(before.replace(PARTICIPLE, "")) &&
        !AT_LINE.test(after) &&
        !TODAY.test(firstWords(after)),
      existing,
      file,
      line: mention.line,
      ...claim,
    },
  ];
}

function actionOn(governed: Action, { before, after }: Sentence): Action {
  // "The writes in `total()`" make no `total()`.
  if (governed === "add" && /\b(?:in|of) (?:the )?$/i.test(before)) return "mention";
  const isIntroduced =
    INTRODUCED.test(before) && !CALLED_EXISTING.test(before) && !/^ (?:call|error|result)/.test(after);
  return governed === "mention" && isIntroduced ? "add" : governed;
}

/** The file that the sentence says the symbol is in. */
function fileOf(action: Action, { before, after }: Sentence, files: { before?: string; after?: string }) {
  const [, participle, preposition] = IN_FILE.exec(after) ?? [];
  // "Reuse `a()` in `b.ts`" may only say where the call goes.
  if (preposition === "in" && !participle && USED.test(before)) return undefined;
  if (preposition) return files.after;
  return action === "edit" && OPENED_BEFORE.test(before) ? files.before : undefined;
}

/** By its place in the sentence: as where something happens, as what does something, or as today's code. */
function presupposes({ before, after }: Sentence, file: string | undefined): boolean {
  const head = before.replace(LIST_BEFORE, "");
  const isSubject = OPENS_CLAUSE.test(head) && PRESENT_TENSE.test(after);
  const isAtFile = file !== undefined || FILE_BEFORE.test(before);
  return (
    PLACE.test(head) ||
    isSubject ||
    AT_LINE.test(after) ||
    /^ ?[里中内]/.test(after) ||
    TODAY.test(`${lastWords(head).split(BREAK).at(-1)} ${firstWords(after).split(BREAK)[0]}`) ||
    (isAtFile && !isBeingCreated({ before, after }))
  );
}

function claimOn(
  action: Action,
  sentence: Sentence,
  file: string | undefined,
  isPresupposed: boolean,
): Claim {
  if (action === "touch") return isPresupposed ? SEEMS_TO_EXIST : MAY_BE_NEW;
  const claim = CLAIMS[action];
  if (claim && claim !== SEEMS_TO_EXIST) return claim;
  if (!claim && !isPresupposed && isBeingCreated(sentence)) return MAY_BE_NEW;

  const [, participle, preposition] = (file && IN_FILE.exec(sentence.after)) || [];
  if (participle || (claim && preposition === "from")) return EXISTS;
  return claim || isPresupposed ? SEEMS_TO_EXIST : EITHER;
}
