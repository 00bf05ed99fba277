import { type Instruction, isCalledExisting, isCalledNew, isConditional } from "./instructions.ts";
import type { ParsedSymbol } from "./mentions.ts";
import { type Mention, type Sentence, SLOT } from "./passage.ts";
import { DISTINCTIVE, type Intent, type SymbolReference } from "./plan.ts";
import { CODE_NOUNS, type Verb, wordsIn } from "./vocabulary.ts";

const INTENTS: Partial<Record<Verb, Intent>> = {
  create: "creates",
  add: "creates",
  edit: "edits",
  delete: "deletes",
};

/** Matches a package's name, such as `ioredis`, `node:http` or `@scope/name`, but not `placeOrder` or `billing/`. */
const PACKAGE = /^@?[a-z][a-z\d.:/-]*(?<!\/)$/;

/** `files` has the file that opens the sentence, and the next mention: as `next` if it is a file, and as text. */
export function symbolReference(
  { line }: Mention,
  { name, owner, isCall, isSignature }: ParsedSymbol,
  instruction: Instruction | undefined,
  sentence: Sentence,
  files: { opening?: string; next?: string; nextText?: string },
): SymbolReference[] {
  const following = wordsIn(sentence.after);
  const isNamedAsCode = [following[0], wordsIn(sentence.before).at(-1)].some((it = "") => CODE_NOUNS.has(it));
  const isCode = isCall || isNamedAsCode || (instruction?.verb === "call" && instruction.role === "object");
  const [preposition, object] = following.slice(CODE_NOUNS.has(following[0] ?? "") ? 1 : 0);
  const isPlaced = (preposition === "in" || preposition === "from") && object === SLOT;
  const path = (isPlaced && files.next) || (instruction?.isInOpeningFile ? files.opening : undefined);
  // In "`parse` from zod", the name belongs to a library, whether or not "zod" is set as code.
  const mayBeLibrary = object !== SLOT || (!files.next && PACKAGE.test(files.nextText ?? ""));
  const isUncertain = (preposition === "from" && mayBeLibrary) || isConditional(sentence);
  const isExisting = !isUncertain && isCalledExisting(sentence);
  const instructed = instruction && intentOf(instruction, following);
  const stated =
    isExisting && (!instructed || instructed === "creates") ? "uses" : (instructed ?? "mentions");
  const mayBeNew = stated === "creates" ? isConditional(sentence) : isCalledNew(sentence);
  const intent = mayBeNew ? "writes" : stated;
  const isType =
    /^[A-Z][a-z]/.test(name) && (isExisting || intent === "creates" || /^[A-Z]/.test(owner ?? ""));
  if (!isCode && !isType && !DISTINCTIVE.test(name)) return [];

  // "Use `parse()` in `a.ts`" and "Call it from `a.ts`" do not say that the file, or even this repository, has the
  // name.
  const isInPath =
    instruction?.role !== "object" ||
    intent !== "uses" ||
    (preposition === "from" && !!files.next && instruction.verb !== "call");
  const namesItsFile = !isUncertain && (isInPath || isExisting || instruction?.verb === "call");
  const subject = owner ? `${owner}.${name}` : name;
  const words = isExisting ? "existing" : instructed && instruction?.words;
  const place = namesItsFile && { path, isInPath };
  const traits = { isCode, isSignature, isExisting };
  return [{ kind: "symbol", subject, name, owner, line, intent, words, ...traits, ...place }];
}

function intentOf({ verb, role }: Instruction, [next, object]: string[]): Intent | undefined {
  if (role === "destination") return undefined;
  if (role === "place") return verb === "add" || verb === "edit" || verb === "delete" ? "edits" : undefined;
  // "Remove `total()` calls" leaves the function.
  if (verb === "delete" && /^(?:calls?|usages?|uses?|references?|imports?)$/.test(next ?? ""))
    return "mentions";
  // "Change `a` to `b`" renames it.
  if (verb === "replace" || verb === "move" || (verb === "edit" && next === "to" && object === SLOT))
    return "replaces";
  return verb === "reuse" || verb === "call" || verb === "use" ? "uses" : INTENTS[verb];
}
