import type { ParsedSymbol } from "./mentions.ts";
import { isCalledExisting, isCalledNew, isConditional, type Order } from "./orders.ts";
import { type Mention, type Sentence, SLOT } from "./passage.ts";
import { type Claim, DISTINCTIVE, type SymbolReference } from "./plan.ts";
import { CODE_NOUNS, type Verb, wordsIn } from "./vocabulary.ts";

const CLAIMS: Partial<Record<Verb, Claim>> = {
  create: "creates",
  add: "creates",
  edit: "edits",
  delete: "deletes",
};

/** `files` are the file that opens the sentence, and the mention after this one if it is a file. */
export function symbolReference(
  { line }: Mention,
  { name, owner, isCall, isSignature }: ParsedSymbol,
  order: Order | undefined,
  sentence: Sentence,
  files: { opening?: string; next?: string },
): SymbolReference[] {
  const following = wordsIn(sentence.after);
  const isNamedAsCode = [following[0], wordsIn(sentence.before).at(-1)].some((it = "") => CODE_NOUNS.has(it));
  const isCode = isCall || isNamedAsCode || (order?.verb === "call" && order.role === "object");
  const [preposition, object] = following.slice(CODE_NOUNS.has(following[0] ?? "") ? 1 : 0);
  const isPlaced = (preposition === "in" || preposition === "from") && object === SLOT;
  const path = (isPlaced && files.next) || (order?.isInOpeningFile ? files.opening : undefined);
  // "`parse` from zod" is a library's.
  const isOpen = (preposition === "from" && object !== SLOT) || isConditional(sentence);
  const isExisting = !isOpen && isCalledExisting(sentence);
  const ordered = order && claimOn(order, following);
  const stated = isExisting && (!ordered || ordered === "creates") ? "uses" : (ordered ?? "mentions");
  const mayBeNew = stated === "creates" ? isConditional(sentence) : isCalledNew(sentence);
  const claim = mayBeNew ? "writes" : stated;
  const isType =
    /^[A-Z][a-z]/.test(name) && (isExisting || claim === "creates" || /^[A-Z]/.test(owner ?? ""));
  if (!isCode && !isType && !DISTINCTIVE.test(name)) return [];

  // "Use `parse()` in `a.ts`", like "Call it from `a.ts`", says neither that the name is there, nor that it is this repository's.
  const isInPath =
    order?.role !== "object" ||
    claim !== "uses" ||
    (preposition === "from" && !!files.next && order.verb !== "call");
  const isFileClaimed = !isOpen && (isInPath || isExisting || order?.verb === "call");
  const subject = owner ? `${owner}.${name}` : name;
  const words = isExisting ? "existing" : ordered && order?.words;
  const place = isFileClaimed && { path, isInPath };
  return [
    { kind: "symbol", subject, name, owner, line, claim, words, isCode, isSignature, isExisting, ...place },
  ];
}

function claimOn({ verb, role }: Order, [next, object]: string[]): Claim | undefined {
  if (role === "destination") return undefined;
  if (role === "place") return verb === "add" || verb === "edit" || verb === "delete" ? "edits" : undefined;
  // "Remove `total()` calls" leaves the function.
  if (verb === "delete" && /^(?:calls?|usages?|uses?|references?|imports?)$/.test(next ?? ""))
    return "mentions";
  // "Change `a` to `b`" renames it.
  if (verb === "replace" || verb === "move" || (verb === "edit" && next === "to" && object === SLOT))
    return "replaces";
  return verb === "reuse" || verb === "call" || verb === "use" ? "uses" : CLAIMS[verb];
}
