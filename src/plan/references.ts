import { citationsInProse } from "./citations.ts";
import { pathReference, referencesInCommands, referencesInFence } from "./commands.ts";
import { Focus } from "./focus.ts";
import { importsIn } from "./imports.ts";
import { listsIn, ordersIn } from "./labels.ts";
import { parseMention } from "./mentions.ts";
import { isConditional, type Order } from "./orders.ts";
import {
  type Fence,
  type Markup,
  type Mention,
  type Passage,
  type Sentence,
  SLOT,
  sentenceAt,
  wordsOf,
} from "./passage.ts";
import { pathReferences } from "./paths.ts";
import { type Claim, DISTINCTIVE, type Plan, type Reference } from "./plan.ts";
import { quoteIn } from "./quotes.ts";
import { foldersNamedIn, isAboutThisWork } from "./sections.ts";
import { symbolReference } from "./symbols.ts";
import { FIELDS, wordsIn } from "./vocabulary.ts";

/** Unquoted, "Node.js" looks just like a file. */
const PRODUCT = /^[A-Z][A-Za-z\d]*\.js$/;

export function referencesIn({ passages, fences }: Markup): Pick<Plan, "references" | "unread"> {
  const focus = new Focus();
  const unread: Plan["unread"] = [];
  const lineOf = (block: Passage | Fence) => ("code" in block ? block.start : block.line);
  const blocks = [...passages, ...fences].sort((a, b) => lineOf(a) - lineOf(b));
  const references = blocks.flatMap((block) => {
    if (!("code" in block)) return inSectionOf(block, passageReferences(block, focus, unread));
    const quote = quoteIn(block, focus.candidates);
    const found = quote
      ? [quote, ...fileOf(quote)]
      : [...referencesInFence(block), ...importsIn(block, focus.candidates)];
    return inSectionOf(block.leadIn, found);
  });
  return { references, unread };
}

/** A file must be there for its lines to be cited or quoted. */
function fileOf(it: Reference): Reference[] {
  return "paths" in it && it.paths.length === 1 ? pathReference(it.paths.join(), it.line, it.claim) : [];
}

function inSectionOf(passage: Passage | undefined, references: Reference[]): Reference[] {
  if (!passage || references.length === 0) return references;
  if (!isAboutThisWork(passage)) return references.map((reference) => ({ ...reference, claim: "mentions" }));
  const within = passage.headings.flatMap(foldersNamedIn);
  return references.map((reference) => (reference.kind === "path" ? { ...reference, within } : reference));
}

function passageReferences(passage: Passage, focus: Focus, unread: Plan["unread"]): Reference[] {
  focus.enter(passage);
  const { mentions, field = "" } = passage;
  const parsed = mentions.map(({ text, isBare }) =>
    isBare && PRODUCT.test(text) ? undefined : parseMention(text),
  );
  const files = parsed.map((item) =>
    item?.kind === "path" && item.shape === "file" ? item.path : undefined,
  );
  const lists = listsIn(passage);
  const orders = ordersIn(passage, lists);
  const sentenceOf = (index: number) => sentenceAt(passage, mentions[index]?.offset ?? 0);
  let opening: string | undefined;

  const references = mentions.flatMap((mention, index): Reference[] => {
    const [item, order, sentence] = [parsed[index], orders[index], sentenceOf(index)];
    const { before, after } = sentence;
    if (!before.includes(SLOT)) opening = files[index];
    // "Modify: `a.ts`", "In `a.ts`, …", "`a.ts`:"
    const isTopic = order !== undefined || /(?:\bin|在) ?$/i.test(before) || /^\W*:$/.test(before + after);
    if (files[index]) focus.add(files[index], passage, isTopic);
    if (item?.kind === "path") return pathReferences(mention, item, order, sentence);
    // The words before and after a list of names hold for each: "the existing `a()` and `b()` in `c.ts`".
    const [first = index, last = index] = [lists[index]?.[0], lists[index]?.at(-1)];
    const around = { ...sentenceOf(last), before: sentenceOf(first).before };
    const named = { opening, next: files[last + 1] };
    const found = item
      ? symbolReference(mention, item, order, order?.isLabel ? sentence : around, named)
      : referencesInCommands([mention.text], mention.line, isRun(passage, order, sentence));
    if (!item) found.push(...partsOf(mention, order?.verb === "create" ? "creates" : "mentions"));
    if (found.length === 0) unread.push(mention);
    return found;
  });
  const commands = FIELDS.commands.test(field) ? [wordsOf(passage)] : [];
  const scripts = referencesInCommands(commands, passage.line, true).filter(({ kind }) => kind === "script");
  const fileAt = new Map(mentions.map(({ offset }, index) => [offset, files[index]]));
  const cited = citationsInProse(passage, fileAt, focus.candidates);
  return [...references, ...cited, ...(files.some(Boolean) ? [] : cited.flatMap(fileOf)), ...scripts];
}

/** "Run `make test`", "- [ ] Tests pass: `make test`", or a command with no words beside it. */
function isRun({ field = "", box }: Passage, order: Order | undefined, sentence: Sentence): boolean {
  const { before, after } = sentence;
  if (isConditional(sentence)) return false;
  if (FIELDS.commands.test(field) || (order?.verb === "read" && order.role === "object")) return true;
  return !order && (!wordsIn(before + after)[0] || (!!box && (/: $/.test(before) || /^ passes/.test(after))));
}

/** The paths of `src/{a,b}.ts`, and the functions that a longer span calls, as in `total = applyTax(net)`. */
function partsOf({ text, line }: Mention, ofPaths: Claim): Reference[] {
  const [, head, choices, tail] = /^([^{\s]*)\{([^{}]{1,200})\}(\S*)$/.exec(text) ?? [];
  if (choices)
    return choices.split(",").flatMap((it) => pathReference(head + it.trim() + tail, line, ofPaths));
  const called = text.slice(0, 300).match(/\b[A-Za-z_]\w{3,}(?=\()/g) ?? [];
  return called
    .filter((name) => DISTINCTIVE.test(name))
    .map((name) => ({ kind: "symbol", subject: name, name, line, claim: "mentions", isCode: true }));
}
