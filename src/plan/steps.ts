import { clip } from "../util/text.ts";
import { boxIn } from "./boxes.ts";
import { type Passage, wordsOf } from "./passage.ts";
import type { Step } from "./plan.ts";
import { type Section, sectionsIn, under } from "./step-forms.ts";
import { type Label, labelOf, looseLabelOf, placeOf } from "./step-labels.ts";
import { TOPICS } from "./vocabulary.ts";

/** Matches "(Optional) Cache it", "Optional: cache it" or "Caching (future)", but not "Add an optional flag". */
const OPTIONAL =
  /^\W*(?:optional|future|later|stretch)\s*[):\]—–]|^\W*optionally\b|[([]\s*(?:optional|future|later|deferred|stretch|not in this)\b[^()]{0,30}[)\]]\W*$/i;
/** Matches a title such as "Run the tests", "Final verification" or "Commit". */
const CHECK =
  /^\W*(?:\[\w+\]\s*)*(?:(?:final|full|manual(?:ly)?)\s+)*(?:(?:re-?)?run|verif(?:y|ication)|check|confirm|validate|read|review|commit|push|smoke)\b/i;

export function stepsIn(passages: Passage[], lines: string[]): Step[] {
  const steps: Step[] = [];
  const ids = new Set<string>();
  const todoStates = passages.filter(({ field }) => field === "todos.status");
  const numberOf = ({ first, label }: Section) => label?.number ?? first.ordinal;
  const add = (section: Section, number: string, next: Passage | undefined, parent?: Step) => {
    const { first, label } = section;
    // Numbering often restarts in each phase.
    const id = ids.has(number) ? `${number} (line ${first.line})` : number;
    ids.add(id);
    const isTicked =
      first.field === "todos.content"
        ? boxIn(lines[(todoStates[steps.length]?.line ?? 0) - 1] ?? "") === "ticked"
        : (areBoxesTicked(section) ?? parent?.isTicked ?? false);
    const end = next ? Math.max(first.line, next.line - 1) : lines.length;
    const title = clip(label?.title ?? wordsOf(first).replace(/^[\s:.—–-]+/, ""), 120);
    const step: Step = { id, title, start: first.line, end, isTicked, ...(parent && { parent }) };
    if (OPTIONAL.test(title) || parent?.isOptional) step.isOptional = true;
    if (CHECK.test(title)) step.isCheck = true;
    steps.push(step);
    return step;
  };
  const sections = sectionsIn(passages);
  const taken = new Set(sections.flatMap((section) => numberOf(section) ?? []));
  for (const [index, section] of sections.entries()) {
    const number = numberOf(section) ?? `${index + 1}`;
    const subtasks = subtasksOf(section, number, taken);
    const parent = add(section, number, subtasks[0]?.first ?? section.next);
    for (const [at, subtask] of subtasks.entries())
      add(subtask, subtask.label.number, subtasks[at + 1]?.first ?? section.next, parent);
  }
  return steps;
}

/** Whether the section's own box is ticked or, if it has none, all the boxes within it. Undefined if there are none. */
function areBoxesTicked({ first, rest }: Section): boolean | undefined {
  const boxes = (first.box ? [first] : rest).flatMap(({ box }) => box ?? []);
  return boxes.length > 0 ? !boxes.includes("unticked") : undefined;
}

/** Finds subtasks: 2.1 and 2.2 in step 2, or boxes or headings A1 and A2 in any step. Adds their numbers to `taken`. */
function subtasksOf({ rest }: Section, parent: string, taken: Set<string>) {
  const subtasks: (Section & { label: Label })[] = [];
  for (const passage of rest) {
    const isMarked = passage.box !== undefined || passage.headingLevel !== undefined;
    const label = isMarked ? looseLabelOf(passage) : labelOf(passage);
    const isSubtask =
      label &&
      !taken.has(label.number) &&
      !under(passage, TOPICS.checks) &&
      continues(label, parent, isMarked, taken);
    if (isSubtask) {
      taken.add(label.number);
      subtasks.push({ first: passage, label, rest: [] });
    } else subtasks.at(-1)?.rest.push(passage);
  }
  // A single number with no box or heading is not a subtask. It may be a version or a size, such as "1.1 GB".
  return subtasks.length > 1 || subtasks[0]?.first.box || subtasks[0]?.first.headingLevel ? subtasks : [];
}

/** A subtask is the first of its group or follows another, which "2.5 seconds" and "S3 bucket" do not. */
function continues({ word, number }: Label, parent: string, isMarked: boolean, taken: Set<string>): boolean {
  const { group, position } = placeOf(number);
  const isOwn = `${group}.`.startsWith(`${parent}.`);
  if (isOwn && isMarked && !word) return true;
  const follows = position <= 1 || taken.has(number.replace(/\d+[a-z]?$/, `${position - 1}`));
  return follows && (isOwn || (isMarked && !word && /^[A-Z]$/.test(group)));
}
