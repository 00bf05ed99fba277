import { type Action, actionsIn, LEADING } from "./actions.ts";
import { citation, citationsInProse } from "./citations.ts";
import { claimFor, EXISTS, isBeingMade, MAY_BE_NEW, SEEMS_NEW, SEEMS_TO_EXIST } from "./claims.ts";
import { referencesInCommand, referencesInFence } from "./commands.ts";
import { UNCLEAR, withDoubts } from "./doubts.ts";
import { Focus } from "./focus.ts";
import type { Mention, Passage, PlacedFence, PlanDocument } from "./passage.ts";
import type { Claim, Reference } from "./plan.ts";
import { isExcluded } from "./prose.ts";
import { quoteIn } from "./quotes.ts";
import { type Surroundings, surroundingsOf } from "./surroundings.ts";
import { symbolReference } from "./symbols.ts";
import { type PathTarget, type Target, targetOf } from "./targets.ts";

import { FIELDS } from "./vocabulary.ts";

const EDITS = new Set<Action>(["edit", "replace", "touch", "delete", "move"]);

export function referencesIn({ passages, fences }: PlanDocument): Reference[] {
  const focus = new Focus();
  const lineOf = (block: Passage | PlacedFence) => ("code" in block ? block.start : block.line);
  return [...passages, ...fences]
    .sort((a, b) => lineOf(a) - lineOf(b))
    .flatMap((block) => ("code" in block ? fenceReferences(block, focus) : passageReferences(block, focus)));
}

function fenceReferences(fence: PlacedFence, focus: Focus): Reference[] {
  const quote = quoteIn(fence, focus.candidates);
  const inFence = referencesInFence(fence, fence.lead && isExcluded(fence.lead) ? UNCLEAR : EXISTS);
  return quote ? [quote] : inFence;
}

function passageReferences(passage: Passage, focus: Focus): Reference[] {
  focus.enter(passage);
  const actions = actionsIn(passage);
  const targets = passage.mentions.map(({ text }) => targetOf(text));
  const files = new Map<number, string>();

  const references = passage.mentions.flatMap((mention, index): Reference[] => {
    const target = targets[index];
    const action = actions[index] ?? "mention";
    const around = surroundingsOf(passage, mention.offset);
    switch (target?.kind) {
      case "path":
        if (target.shape === "file") {
          files.set(mention.offset, target.path);
          focus.add(target.path, passage, isTopic(action, around));
        }
        return pathReferences(passage, mention, target, action);
      case "symbol":
        return symbolReference(passage, mention, target, action, fileOf(targets[index + 1]));
      case "lines":
        return citation(focus.candidates, target.ranges, mention.line, "hedged");
      default:
        return referencesInCommand(
          mention.text,
          mention.line,
          withDoubts(commandClaim(action, around), passage, around),
        );
    }
  });
  return [...references, ...citationsInProse(passage, files, focus)];
}

function fileOf(target: Target | undefined): string | undefined {
  return target?.kind === "path" && target.shape === "file" ? target.path : undefined;
}

/** "Modify: `a.ts`", "In `a.ts`, …", "`a.ts`:" */
function isTopic(action: Action, { before, after }: Surroundings): boolean {
  return (
    (action !== "mention" && action !== "use") ||
    /(?:\bin|在) ?$/i.test(before) ||
    /^\W*:$/.test(before + after)
  );
}

function pathClaim({ ranges }: PathTarget, action: Action, around: Surroundings): Claim {
  const claim = claimFor(action) ?? (isBeingMade(around) ? MAY_BE_NEW : SEEMS_TO_EXIST);
  const citesLines = ranges.length > 0 || /^ ?[(,]? ?(?:around |at )?~?lines? ~?\d/i.test(around.after);
  // Only a file that is there has lines, and deleting some leaves it there.
  return citesLines && (claim === MAY_BE_NEW || claim === SEEMS_TO_EXIST || claim.intent === "deletes")
    ? EXISTS
    : claim;
}

function pathReferences(passage: Passage, mention: Mention, target: PathTarget, action: Action): Reference[] {
  const { line, isBare } = mention;
  const around = surroundingsOf(passage, mention.offset);
  const claim = withDoubts(pathClaim(target, action, around), passage, around);
  const { path, shape, ranges, member } = target;
  // Unquoted, "Node.js" looks just like a file.
  if (isBare && /^[A-Z]\w*\.js$/.test(path)) return [];
  const references: Reference[] = [
    {
      kind: "path",
      subject: path,
      shape,
      line,
      edits: EDITS.has(action),
      existing: action === "existing",
      isListed: action === "mention" && LEADING.test(around.before),
      isDeclared: FIELDS.touches.test(passage.field ?? ""),
      ...claim,
    },
  ];
  if (claim.intent === "creates") return references;
  if (claim.intent !== "unclear") references.push(...citation([path], ranges, line, claim.certainty));
  if (member)
    references.push({
      kind: "symbol",
      subject: member,
      name: member,
      home: path,
      isCode: true,
      line,
      ...claim,
    });
  return references;
}

/** A command that the plan tells someone to run must work; one that it talks about may be a proposal. */
function commandClaim(action: Action, around: Surroundings): Claim {
  if (action === "add" || action === "create") return SEEMS_NEW;
  const isOrder = /^\W*$|:\s*$|\b(?:run|runs|execute|verify|check)\b|运行|执行/i.test(around.before);
  return isOrder ? EXISTS : isBeingMade(around) ? SEEMS_NEW : { intent: "exists", certainty: "hedged" };
}
