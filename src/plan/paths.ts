import { citation } from "./citations.ts";
import type { ParsedPath } from "./mentions.ts";
import { isCalledExisting, isCalledNew, isConditional, type Order } from "./orders.ts";
import { type Mention, type Sentence, SLOT } from "./passage.ts";
import { type Claim, type PathReference, type Reference, saysItExists } from "./plan.ts";
import type { Verb } from "./vocabulary.ts";

/** What each verb says of a path that is its object, and of one that is the place where it acts. */
const CLAIMS: Record<Verb, { object: Claim; place: Claim }> = {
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

/** The order is about the file itself only if no more words follow, as they do in "Drop `src/` from `files`". */
const ENDS_ORDER = /^ ?(?:$|[^\w\s'’\u4e00-\u9fff]|(?:and|entirely|file|folder|directory)\b|文件)/i;
const DESCRIBES_FILE = /^ (?:with|that|which|containing|for|as|to|exporting)\b/i;
const STUB =
  /\b(?:stubs?|placeholder|skeleton|scaffold|todo|fixme)\b|\b(?:empty|blank)(?! [a-z])|empty (?:file|for now)|空文件|占位/i;
/** "Update `a.ts` importers" is about other files. */
const NAMES_USERS = /^(?:['’]s)? (?:importers|callers|references|usages)\b/;
const MOVES_TO = /^ ?(?:to|into|→|->) ?\ufffc/;

/** The references of a path and of its suffix, as in `a.ts:12` or `a.py::test_total`. */
export function pathReferences(
  { line }: Mention,
  parsed: ParsedPath,
  order: Order | undefined,
  sentence: Sentence,
): Reference[] {
  const { path, shape, ranges, member: name } = parsed;
  const isOpen = isConditional(sentence) || (!!order?.isLabel && / or /.test(order.words));
  const stated = claimOn(parsed, order, sentence);
  const claim = !isOpen || stated === "mentions" ? stated : order?.isLabel ? "writes" : "mentions";
  const words = order?.words ?? (claim === "uses" ? "existing" : undefined);
  const reference: PathReference = { kind: "path", subject: path, shape, line, claim, words };
  reference.isLabelled = order?.isLabel;
  reference.mayBeStub = STUB.test(sentence.before + sentence.after);
  reference.isConditional = isOpen && stated !== "mentions";
  reference.hasUnnamedSource = order?.role === "destination" && !sentence.before.includes(SLOT);
  if (!name) return [reference, ...(claim === "creates" ? [] : citation([path], ranges, line))];
  const own = saysItExists(reference) && claim !== "reads" ? claim : "mentions";
  return [
    reference,
    { kind: "symbol", subject: name, name, line, claim: own, isCode: true, path, isInPath: true },
  ];
}

function claimOn({ ranges, member }: ParsedPath, order: Order | undefined, sentence: Sentence): Claim {
  const { after } = sentence;
  const isPart =
    ranges.length > 0 || member !== undefined || /^ ?[(,]? ?(?:around |at )?~?lines? ~?\d/i.test(after);
  if (!order && /\bnew (?:file|module)(?: at)?:? $/i.test(sentence.before)) return "writes";
  if (!order) return isCalledExisting(sentence) ? "uses" : isPart && !member ? "reads" : "mentions";
  const { verb, role, isLabel } = order;
  const claim = role === "destination" ? "writes" : CLAIMS[verb][isPart ? "place" : role];
  if (claim !== "creates" && claim !== "deletes" && isCalledNew(sentence)) return "writes";
  if (NAMES_USERS.test(after)) return "mentions";
  if (claim === "writes" && (ranges.length > 0 || isCalledExisting(sentence))) return "edits";
  if (isPart || role !== "object") return claim;
  if (verb === "move" && MOVES_TO.test(after)) return "deletes";
  // "Move:" may list where things come from, or where they go.
  if (verb === "move" && isLabel) return "mentions";
  if ((isLabel && claim !== "creates") || ENDS_ORDER.test(after)) return claim;
  if (claim === "creates") return DESCRIBES_FILE.test(after) ? claim : "writes";
  const isOfText = claim === "deletes" || verb === "move" || (verb === "add" && after.startsWith(" to "));
  return isOfText ? "mentions" : claim;
}
