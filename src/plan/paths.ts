import { citation } from "./citations.ts";
import { type Instruction, isCalledExisting, isCalledNew, isConditional } from "./instructions.ts";
import type { ParsedPath } from "./mentions.ts";
import { type Mention, type Sentence, SLOT } from "./passage.ts";
import { type Intent, type PathReference, type Reference, saysItExists } from "./plan.ts";
import type { Verb } from "./vocabulary.ts";

/** The intent that each verb gives a path, when the path is its object and when it is the place where it acts. */
const INTENTS: Record<Verb, { object: Intent; place: Intent }> = {
  create: { object: "creates", place: "writes" },
  add: { object: "writes", place: "writes" },
  write: { object: "writes", place: "writes" },
  edit: { object: "edits", place: "edits" },
  replace: { object: "replaces", place: "edits" },
  delete: { object: "deletes", place: "edits" },
  move: { object: "replaces", place: "edits" },
  reuse: { object: "uses", place: "reads" },
  call: { object: "mentions", place: "reads" },
  use: { object: "mentions", place: "reads" },
  read: { object: "reads", place: "reads" },
};

/**
 * Matches the end of an instruction about a whole file. "Drop `src/` from `files`" goes on, so it deletes no folder.
 */
const ENDS_INSTRUCTION = /^ ?(?:$|[^\w\s'’\u4e00-\u9fff]|(?:and|entirely|file|folder|directory)\b|文件)/i;
/** Matches the words that go on to describe a new file, as in "Create `a.ts` with …". */
const DESCRIBES_FILE = /^ (?:with|that|which|containing|for|as|to|exporting)\b/i;
/** Matches words that ask for an unfinished file, such as "stub" or "empty file". */
const STUB =
  /\b(?:stubs?|placeholder|skeleton|scaffold|todo|fixme)\b|\b(?:empty|blank)(?! [a-z])|empty (?:file|for now)|空文件|占位/i;
/** Matches the end of "Update `a.ts` importers", which is about other files. */
const NAMES_USERS = /^(?:['’]s)? (?:importers|callers|references|usages)\b/;
/** Matches the " to `b.ts`" of "Move `a.ts` to `b.ts`". */
const MOVES_TO = /^ ?(?:to|into|→|->) ?\ufffc/;

/** The references of a path and of its suffix, as in `a.ts:12` or `a.py::test_total`. */
export function pathReferences(
  { line }: Mention,
  parsed: ParsedPath,
  instruction: Instruction | undefined,
  sentence: Sentence,
): Reference[] {
  const { path, shape, ranges, member: name } = parsed;
  const isUncertain = isConditional(sentence) || (!!instruction?.isLabel && / or /.test(instruction.words));
  const stated = intentOf(parsed, instruction, sentence);
  const intent =
    !isUncertain || stated === "mentions" ? stated : instruction?.isLabel ? "writes" : "mentions";
  const words = instruction?.words ?? (intent === "uses" ? "existing" : undefined);
  const reference: PathReference = { kind: "path", subject: path, shape, line, intent, words };
  reference.isLabelled = instruction?.isLabel;
  reference.mayBeStub = STUB.test(sentence.before + sentence.after);
  reference.isConditional = isUncertain && stated !== "mentions";
  reference.hasUnnamedSource = instruction?.role === "destination" && !sentence.before.includes(SLOT);
  if (!name) return [reference, ...(intent === "creates" ? [] : citation([path], ranges, line))];
  const own = saysItExists(reference) && intent !== "reads" ? intent : "mentions";
  return [
    reference,
    { kind: "symbol", subject: name, name, line, intent: own, isCode: true, path, isInPath: true },
  ];
}

function intentOf(
  { ranges, member }: ParsedPath,
  instruction: Instruction | undefined,
  sentence: Sentence,
): Intent {
  const { after } = sentence;
  const isPart =
    ranges.length > 0 || member !== undefined || /^ ?[(,]? ?(?:around |at )?~?lines? ~?\d/i.test(after);
  if (!instruction && /\bnew (?:file|module)(?: at)?:? $/i.test(sentence.before)) return "writes";
  if (!instruction) return isCalledExisting(sentence) ? "uses" : isPart && !member ? "reads" : "mentions";
  const { verb, role, isLabel } = instruction;
  const intent = role === "destination" ? "writes" : INTENTS[verb][isPart ? "place" : role];
  if (intent !== "creates" && intent !== "deletes" && isCalledNew(sentence)) return "writes";
  if (NAMES_USERS.test(after)) return "mentions";
  if (intent === "writes" && (ranges.length > 0 || isCalledExisting(sentence))) return "edits";
  if (isPart || role !== "object") return intent;
  if (verb === "move" && MOVES_TO.test(after)) return "deletes";
  // "Move:" may list where things come from, or where they go.
  if (verb === "move" && isLabel) return "mentions";
  if ((isLabel && intent !== "creates") || ENDS_INSTRUCTION.test(after)) return intent;
  if (intent === "creates") return DESCRIBES_FILE.test(after) ? intent : "writes";
  const isOfText = intent === "deletes" || verb === "move" || (verb === "add" && after.startsWith(" to "));
  return isOfText ? "mentions" : intent;
}
