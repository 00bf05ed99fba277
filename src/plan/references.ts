import { citationsInProse } from "./citations.ts";
import { pathReference, referencesInCommands, referencesInFence } from "./commands.ts";
import { CurrentFiles } from "./current-files.ts";
import { importsIn } from "./imports.ts";
import { type Instruction, isConditional } from "./instructions.ts";
import { instructionsIn, listsIn } from "./labels.ts";
import { parseMention } from "./mentions.ts";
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
import { DISTINCTIVE, type Intent, type Plan, type Reference } from "./plan.ts";
import { quoteIn } from "./quotes.ts";
import { foldersNamedIn, isAboutThisWork } from "./sections.ts";
import { symbolReference } from "./symbols.ts";
import { FIELDS, wordsIn } from "./vocabulary.ts";

/** Matches a product name such as Node.js, which looks just like a file when it has no backticks. */
const PRODUCT = /^[A-Z][A-Za-z\d]*\.js$/;

export function referencesIn({ passages, fences }: Markup): Pick<Plan, "references" | "unread"> {
  const currentFiles = new CurrentFiles();
  const unread: Plan["unread"] = [];
  const lineOf = (block: Passage | Fence) => ("code" in block ? block.start : block.line);
  const blocks = [...passages, ...fences].sort((a, b) => lineOf(a) - lineOf(b));
  const references = blocks.flatMap((block) => {
    if (!("code" in block)) return inSectionOf(block, passageReferences(block, currentFiles, unread));
    const quote = quoteIn(block, currentFiles.candidates);
    const found = quote
      ? [quote, ...fileOf(quote)]
      : [...referencesInFence(block), ...importsIn(block, currentFiles.candidates)];
    return inSectionOf(block.leadIn, found);
  });
  return { references, unread };
}

/** Citing or quoting a file's lines is also a reference to the file. */
function fileOf(it: Reference): Reference[] {
  return "paths" in it && it.paths.length === 1 ? pathReference(it.paths.join(), it.line, it.intent) : [];
}

function inSectionOf(passage: Passage | undefined, references: Reference[]): Reference[] {
  if (!passage || references.length === 0) return references;
  if (!isAboutThisWork(passage)) return references.map((it): Reference => ({ ...it, intent: "mentions" }));
  const within = passage.headings.flatMap(foldersNamedIn);
  return references.map((reference) => (reference.kind === "path" ? { ...reference, within } : reference));
}

function passageReferences(
  passage: Passage,
  currentFiles: CurrentFiles,
  unread: Plan["unread"],
): Reference[] {
  currentFiles.enter(passage);
  const { mentions, field = "" } = passage;
  const parsed = mentions.map(({ text, isBare }) =>
    isBare && PRODUCT.test(text) ? undefined : parseMention(text),
  );
  const files = parsed.map((item) =>
    item?.kind === "path" && item.shape === "file" ? item.path : undefined,
  );
  const lists = listsIn(passage);
  const instructions = instructionsIn(passage, lists);
  const sentenceOf = (index: number) => sentenceAt(passage, mentions[index]?.offset ?? 0);
  let opening: string | undefined;

  const references = mentions.flatMap((mention, index): Reference[] => {
    const [item, instruction, sentence] = [parsed[index], instructions[index], sentenceOf(index)];
    const { before, after } = sentence;
    if (!before.includes(SLOT)) opening = files[index];
    // The text works on the file in "Modify: `a.ts`", in "In `a.ts`, …" and in a line that is only "`a.ts`:".
    const isTopic =
      instruction !== undefined || /(?:\bin|在) ?$/i.test(before) || /^\W*:$/.test(before + after);
    if (files[index]) currentFiles.add(files[index], passage, isTopic);
    if (item?.kind === "path") return pathReferences(mention, item, instruction, sentence);
    // The words before and after a list of names apply to each name: "the existing `a()` and `b()` in `c.ts`".
    const [first = index, last = index] = [lists[index]?.[0], lists[index]?.at(-1)];
    const around = { ...sentenceOf(last), before: sentenceOf(first).before };
    const named = { opening, next: files[last + 1], nextText: mentions[last + 1]?.text };
    const found = item
      ? symbolReference(mention, item, instruction, instruction?.isLabel ? sentence : around, named)
      : referencesInCommands([mention.text], mention.line, isRun(passage, instruction, sentence));
    if (!item) found.push(...partsOf(mention, instruction?.verb === "create" ? "creates" : "mentions"));
    if (found.length === 0) unread.push(mention);
    return found;
  });
  const commands = FIELDS.commands.test(field) ? [wordsOf(passage)] : [];
  const scripts = referencesInCommands(commands, passage.line, true).filter(({ kind }) => kind === "script");
  const fileAt = new Map(mentions.map(({ offset }, index) => [offset, files[index]]));
  const cited = citationsInProse(passage, fileAt, currentFiles.candidates);
  return [...references, ...cited, ...(files.some(Boolean) ? [] : cited.flatMap(fileOf)), ...scripts];
}

/** Whether the plan says to run a command: "Run `make test`", "- [ ] Tests pass: `make test`", or the command alone. */
function isRun(
  { field = "", box }: Passage,
  instruction: Instruction | undefined,
  sentence: Sentence,
): boolean {
  const { before, after } = sentence;
  if (isConditional(sentence)) return false;
  if (FIELDS.commands.test(field) || (instruction?.verb === "read" && instruction.role === "object"))
    return true;
  return (
    !instruction && (!wordsIn(before + after)[0] || (!!box && (/: $/.test(before) || /^ passes/.test(after))))
  );
}

/** The paths of `src/{a,b}.ts`, and the functions that a longer span calls, as in `total = applyTax(net)`. */
function partsOf({ text, line }: Mention, ofPaths: Intent): Reference[] {
  const [, head, choices, tail] = /^([^{\s]*)\{([^{}]{1,200})\}(\S*)$/.exec(text) ?? [];
  if (choices)
    return choices.split(",").flatMap((it) => pathReference(head + it.trim() + tail, line, ofPaths));
  const called = text.slice(0, 300).match(/\b[A-Za-z_]\w{3,}(?=\()/g) ?? [];
  return called
    .filter((name) => DISTINCTIVE.test(name))
    .map(
      (name): Reference => ({ kind: "symbol", subject: name, name, line, intent: "mentions", isCode: true }),
    );
}
