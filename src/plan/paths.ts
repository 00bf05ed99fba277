import { CALLED_EXISTING } from "./actions.ts";
import { citation } from "./citations.ts";
import {
  CLAIMS,
  DELETED,
  EXISTS,
  isAddedTo,
  isBeingMade,
  isChangedWithin,
  MAY_BE_NEW,
  SEEMS_NEW,
  SEEMS_TO_EXIST,
} from "./claims.ts";
import { withDoubts } from "./doubts.ts";
import type { Mention, Passage } from "./passage.ts";
import { type Surroundings, surroundingsOf } from "./passage.ts";
import type { Claim, PathReference, Reference } from "./plan.ts";
import { LEADING } from "./position.ts";
import { type PathTarget, pathTarget } from "./targets.ts";
import type { Action } from "./verbs.ts";
import { FIELDS } from "./vocabulary.ts";

const EDITS = new Set<Action>(["edit", "replace", "touch", "delete", "move"]);

/** The references of a path and of its suffix, as in `a.ts:12` or `a.py::test_total`. */
export function pathReferences(
  passage: Passage,
  { line, offset, isBare }: Mention,
  target: PathTarget,
  action: Action,
): Reference[] {
  const { path, shape, ranges, member } = target;
  // Unquoted, "Node.js" looks just like a file.
  if (isBare && /^[A-Z]\w*\.js$/.test(path)) return [];
  const around = surroundingsOf(passage, offset);
  const claim = withDoubts(claimOn(target, action, around), passage, around);
  const references: Reference[] = [
    {
      kind: "path",
      subject: path,
      shape,
      line,
      edits: EDITS.has(action),
      receives: action === "mention" && isChangedWithin(around),
      existing: action === "existing" || CALLED_EXISTING.test(around.before),
      standing: standingOf(passage, action, around),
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

function claimOn({ ranges, member }: PathTarget, action: Action, around: Surroundings): Claim {
  if (action === "create" && member) return SEEMS_NEW;
  // Without a destination, "split" and "move" may leave the file where it is.
  if (action === "move" && /^ ?(?:to|→|->) ?\ufffc/.test(around.after)) return DELETED;
  const claim = CLAIMS[action] ?? (isBeingMade(around) ? MAY_BE_NEW : SEEMS_TO_EXIST);
  const citesLines = ranges.length > 0 || /^ ?[(,]? ?(?:around |at )?~?lines? ~?\d/i.test(around.after);
  // Citing lines implies that the file exists, and deleting lines does not delete the file.
  const isOpen = claim === MAY_BE_NEW || claim === SEEMS_TO_EXIST || claim.intent === "deletes";
  return citesLines && isOpen ? EXISTS : claim;
}

function standingOf(
  { field = "" }: Passage,
  action: Action,
  around: Surroundings,
): PathReference["standing"] {
  if (FIELDS.touches.test(field)) return "declared";
  if (action !== "mention" || isAddedTo(around)) return undefined;
  return LEADING.test(around.before) ? "listed" : "unexplained";
}

/** "Create `src/{a,b}.ts`" */
export function expandedPaths({ text, line }: Mention): Reference[] {
  const [, head, choices = "", tail] = /^([^{\s]*)\{([^{}]{1,200})\}(\S*)$/.exec(text) ?? [];
  return choices.split(",").flatMap((choice) => {
    const target = choice && pathTarget(`${head}${choice.trim()}${tail}`);
    return target ? [{ kind: "path", subject: target.path, shape: target.shape, line, ...SEEMS_NEW }] : [];
  });
}
