import { actionsIn } from "./actions.ts";
import { citation, citationsInProse } from "./citations.ts";
import { EXISTS, isBeingCreated, MAY_EXIST, SEEMS_NEW, UNCLEAR } from "./claims.ts";
import { referencesInCommand, referencesInFence } from "./commands.ts";
import { Focus } from "./focus.ts";
import { importsIn } from "./imports.ts";
import { parseMention } from "./mentions.ts";
import {
  lineAt,
  type Mention,
  type Passage,
  type PlacedFence,
  type PlanDocument,
  type Sentence,
  sentenceAt,
  wordsOf,
} from "./passage.ts";
import { expandedPaths, pathReferences } from "./paths.ts";
import type { Claim, PathReference, Plan, Reference } from "./plan.ts";
import { isOutOfScope, qualified } from "./qualifiers.ts";
import { quoteIn } from "./quotes.ts";
import { symbolReference } from "./symbols.ts";
import type { Action } from "./verbs.ts";
import { FIELDS, pattern, patternWith, VERBS } from "./vocabulary.ts";

const UNQUOTED_COMMAND = /\brun:? ((?:npm|pnpm|yarn|bun) run [\w:-]*\w)/gi;
const CHANGES_OLD = patternWith(
  "existing|current|old",
  String.raw`^\W*(?:changes?:\W*)?(?:${VERBS.edit}|${VERBS.replace}|${VERBS.delete}) (?:the |its )?(?:existing|current|old)\b`,
);
const TAKES_FROM_ELSEWHERE = pattern(`${VERBS.copy}|${VERBS.move}|extract|mirror`);

export function referencesIn({ passages, fences }: PlanDocument): Pick<Plan, "references" | "unread"> {
  const focus = new Focus();
  const unread: Plan["unread"] = [];
  const lineOf = (block: Passage | PlacedFence) => ("code" in block ? block.start : block.line);
  let listed: PathReference | undefined;
  const references = [...passages, ...fences]
    .sort((a, b) => lineOf(a) - lineOf(b))
    .flatMap((block) => {
      const found = "code" in block ? fenceReferences(block, focus) : passageReferences(block, focus, unread);
      const file = found.findLast((reference) => reference.kind === "path");
      if (file) listed = file.edits && file.intent === "creates" && !file.doubt ? file : undefined;
      const [only, other] = focus.candidates;
      if (listed && listed.subject === only && !other && changesOldLines(block, found))
        Object.assign(listed, EXISTS, { isInferred: true });
      return found;
    });
  return { references, unread };
}

/** "**File**: `a.ts`" fits a new file too, until its lines are cited, quoted or replaced. */
function changesOldLines(block: Passage | PlacedFence, found: Reference[]): boolean {
  if ("code" in block) return found.some(({ kind, certainty }) => kind === "quote" && certainty === "stated");
  if (TAKES_FROM_ELSEWHERE.test(block.prose)) return false;
  return (
    found.some(({ kind, certainty }) => kind === "lines" && certainty !== "hedged") ||
    CHANGES_OLD.test(block.prose)
  );
}

function fenceReferences(fence: PlacedFence, focus: Focus): Reference[] {
  const quote = quoteIn(fence, focus.candidates);
  if (quote) return [quote];
  if (fence.leadIn && isOutOfScope(fence.leadIn)) return referencesInFence(fence, UNCLEAR);
  return [...referencesInFence(fence, EXISTS), ...importsIn(fence, focus.candidates)];
}

function passageReferences(passage: Passage, focus: Focus, unread: Plan["unread"]): Reference[] {
  focus.enter(passage);
  const allParsed = passage.mentions.map(({ text }) => parseMention(text));
  const fileAt = (index: number) => {
    const parsed = allParsed[index];
    return parsed?.kind === "path" && parsed.shape === "file" ? parsed.path : undefined;
  };
  const actions = actionsIn(passage, (index) => fileAt(index) !== undefined);
  const files = new Map<number, string>();

  const referencesAt = (mention: Mention, index: number, action: Action): Reference[] => {
    const parsed = allParsed[index];
    const sentence = sentenceAt(passage, mention.offset);
    switch (parsed?.kind) {
      case "path":
        if (parsed.shape === "file") {
          files.set(mention.offset, parsed.path);
          focus.add(parsed.path, passage, isTopic(action, sentence));
        }
        return pathReferences(passage, mention, parsed, action);
      case "symbol":
        return symbolReference(passage, mention, parsed, action, {
          before: fileAt(index - 1),
          after: fileAt(index + 1),
        });
      case "lines":
        return citation(focus.candidates, parsed.ranges, mention.line, "hedged");
      default:
        return [
          ...referencesInCommand(mention.text, mention.line, commandClaim(passage, action, sentence)),
          ...(action === "create" || action === "add" || action === "touch" ? expandedPaths(mention) : []),
        ];
    }
  };
  const references = passage.mentions.flatMap((mention, index) => {
    const { action = "mention", words } = actions[index] ?? {};
    const found = referencesAt(mention, index, action);
    if (found.length === 0) unread.push(mention);
    return found.map((reference) => ({ ...reference, words }));
  });
  return [...references, ...citationsInProse(passage, files, focus), ...unquotedCommands(passage)];
}

/** "Modify: `a.ts`", "In `a.ts`, …", "`a.ts`:" */
function isTopic(action: Action, { before, after }: Sentence): boolean {
  return (
    (action !== "mention" && action !== "use") ||
    /(?:\bin|在) ?$/i.test(before) ||
    /^\W*:$/.test(before + after)
  );
}

/** A command that the plan says to run must exist; one that it only mentions may be a proposal. */
function commandClaim(passage: Passage, action: Action, sentence: Sentence): Claim {
  if (FIELDS.commands.test(passage.field ?? "")) return EXISTS;
  if (action === "add" || action === "create") return SEEMS_NEW;
  const isInstruction = /^\W*$|:\s*$|\b(?:run|runs|execute|verify|check)\b|运行|执行/i.test(sentence.before);
  const claim = isInstruction ? EXISTS : isBeingCreated(sentence) ? SEEMS_NEW : MAY_EXIST;
  return qualified(claim, passage, sentence);
}

function unquotedCommands(passage: Passage): Reference[] {
  if (FIELDS.commands.test(passage.field ?? "")) {
    return referencesInCommand(wordsOf(passage), passage.line, EXISTS).filter(
      ({ kind }) => kind === "script",
    );
  }
  return [...passage.prose.matchAll(UNQUOTED_COMMAND)].flatMap(({ 1: command = "", index }) =>
    referencesInCommand(
      command,
      lineAt(passage, index),
      qualified(EXISTS, passage, sentenceAt(passage, index)),
    ),
  );
}
