import { CALLED_EXISTING, LEADING } from "./actions.ts";
import { citation } from "./citations.ts";
import {
  CLAIMS,
  DELETED,
  EXISTS,
  isAddedTo,
  isBeingCreated,
  isChangedWithin,
  MAY_BE_NEW,
  SEEMS_NEW,
  SEEMS_TO_EXIST,
} from "./claims.ts";
import { type ParsedPath, parsePath } from "./mentions.ts";
import { type Mention, type Passage, type Sentence, sentenceAt } from "./passage.ts";
import type { Claim, PathReference, Reference } from "./plan.ts";
import { qualified } from "./qualifiers.ts";
import type { Action } from "./verbs.ts";
import { FIELDS } from "./vocabulary.ts";

const EDITS = new Set<Action>(["edit", "replace", "touch", "delete", "move"]);

/** The references of a path and of its suffix, as in `a.ts:12` or `a.py::test_total`. */
export function pathReferences(
  passage: Passage,
  { line, offset, isBare }: Mention,
  parsed: ParsedPath,
  action: Action,
): Reference[] {
  const { path, shape, ranges, member } = parsed;
  // Unquoted, "Node.js" looks just like a file.
  if (isBare && /^[A-Z]\w*\.js$/.test(path)) return [];
  const sentence = sentenceAt(passage, offset);
  const claim = qualified(claimOn(parsed, action, sentence), passage, sentence);
  const references: Reference[] = [
    {
      kind: "path",
      subject: path,
      shape,
      line,
      edits: EDITS.has(action),
      isInferred: action === "mention" && claim.certainty === "stated",
      editsInside: action === "mention" && isChangedWithin(sentence),
      existing: action === "existing" || CALLED_EXISTING.test(sentence.before),
      placement: placementOf(passage, action, sentence),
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
      file: path,
      isCode: true,
      line,
      ...claim,
    });
  return references;
}

function claimOn({ ranges, member }: ParsedPath, action: Action, sentence: Sentence): Claim {
  if (action === "create" && member) return SEEMS_NEW;
  // Without a destination, "split" and "move" may leave the file where it is.
  if (action === "move" && /^ ?(?:to|→|->) ?\ufffc/.test(sentence.after)) return DELETED;
  const claim = CLAIMS[action] ?? (isBeingCreated(sentence) ? MAY_BE_NEW : SEEMS_TO_EXIST);
  const citesLines = ranges.length > 0 || /^ ?[(,]? ?(?:around |at )?~?lines? ~?\d/i.test(sentence.after);
  // Citing lines implies that the file exists, and deleting lines does not delete the file.
  const isOverruled = claim === MAY_BE_NEW || claim === SEEMS_TO_EXIST || claim.intent === "deletes";
  return citesLines && isOverruled ? EXISTS : claim;
}

function placementOf(
  { field = "" }: Passage,
  action: Action,
  sentence: Sentence,
): PathReference["placement"] {
  if (FIELDS.touches.test(field)) return "declared";
  if (action !== "mention" || isAddedTo(sentence)) return undefined;
  return LEADING.test(sentence.before) ? "listed" : "unexplained";
}

/** "Create `src/{a,b}.ts`" */
export function expandedPaths({ text, line }: Mention): Reference[] {
  const [, head, choices = "", tail] = /^([^{\s]*)\{([^{}]{1,200})\}(\S*)$/.exec(text) ?? [];
  return choices.split(",").flatMap((choice) => {
    const parsed = choice && parsePath(`${head}${choice.trim()}${tail}`);
    return parsed ? [{ kind: "path", subject: parsed.path, shape: parsed.shape, line, ...SEEMS_NEW }] : [];
  });
}
