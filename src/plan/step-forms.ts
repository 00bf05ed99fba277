import { groupBy } from "../util/collections.ts";
import type { Passage } from "./passage.ts";
import {
  type Label,
  labelOf,
  leadingNumber,
  looseLabelOf,
  namedNumber,
  placeOf,
  titled,
} from "./step-labels.ts";
import { STEP_NAMES, TOPICS } from "./vocabulary.ts";

/** A step with its subtasks, as written. */
export interface Section {
  first: Passage;
  label: Label | undefined;
  rest: Passage[];
  /** The first passage after the section. */
  next?: Passage;
}

type Form = (passage: Passage) => boolean;

const isHeading: Form = ({ headingLevel }) => headingLevel !== undefined;
const isBox: Form = ({ box, listDepth }) => box !== undefined && listDepth === 1;
const isNumberedItem: Form = ({ ordinal, listDepth }) => ordinal !== undefined && listDepth === 1;
const isNumberedHeading: Form = (passage) => isHeading(passage) && leadingNumber(passage.prose) !== undefined;
const isTaskBox: Form = (passage) => isBox(passage) && /^\s*(?:T\d+|\d+\.\d+)\s/.test(passage.prose);

/** Unambiguous ways to write a step, finest first. The first form that a plan uses gives its steps. */
const PLAIN_FORMS: Form[] = [
  ({ field }) => field === "name",
  ({ field }) => field === "todos.content",
  isTaskBox,
  ...STEP_NAMES.map((name): Form => {
    const title = titled(name);
    return (passage) => isHeading(passage) && title.test(passage.prose);
  }),
];

/** Tried after `PLAIN_FORMS`. Plans use these for much else too, so a series of numbered headings may overrule them. */
const WEAK_FORMS: Form[] = [
  (passage) => isBox(passage) && !under(passage, TOPICS.checks),
  (passage) => !passage.listDepth && namedNumber(passage.prose) !== undefined,
  (passage) => isNumberedHeading(passage) && under(passage, TOPICS.work),
  (passage) => isNumberedItem(passage) && under(passage, TOPICS.work),
  isNumberedHeading,
  (passage) => isNumberedItem(passage) && !under(passage, TOPICS.checks),
  (passage) =>
    (passage.listDepth ?? 1) === 1 &&
    /^\s*(?:[A-Z]\.?|\d+\.)\d+(?:[.):]| [—–-])\s/.test(passage.prose) &&
    (under(passage, TOPICS.work) || passage.headings.every(({ headingLevel }) => headingLevel === 1)),
];

/** Matches words for numbered things that are not work, as in "Option 1" or "Scenario 2". */
const NOT_WORK =
  /\b(?:option|alternative|approach|example|scenario|case|decision|requirement|problem|finding|assumption|version|figure|appendix|round)$/;

/** Each series costs a pass over the plan. */
const MAX_SERIES = 5;

export function sectionsIn(passages: Passage[]): Section[] {
  const body = passages.filter(({ field, prose }) => field !== "name" || namedNumber(prose) !== undefined);
  const plain = PLAIN_FORMS.find((form) => body.some(form));
  if (plain) return sectionsBy(plain === isTaskBox ? withUndividedTasks(body) : plain, body);
  const form = WEAK_FORMS.find((weak) => body.some(weak));
  const sections = form ? sectionsBy(form, body) : [];
  return seriesIn(body).find((series) => overrules(series, sections, body)) ?? sections;
}

function sectionsBy(isStart: Form, body: Passage[], read = labelOf): Section[] {
  const sections: Section[] = [];
  for (const passage of body) {
    const open = sections.at(-1);
    const starts = isStart(passage);
    if (open && !open.next) {
      if (starts || ends(open.first, passage)) open.next = passage;
      else open.rest.push(passage);
    }
    if (starts) sections.push({ first: passage, label: read(passage), rest: [] });
  }
  return sections;
}

function ends(step: Passage, passage: Passage): boolean {
  if (step.field === "name") return passage.field === "verification" || passage.field === "success_criteria";
  if (step.field === "todos.content") return true;
  return passage.headingLevel !== undefined && passage.headingLevel <= (step.headingLevel ?? 6);
}

/** Extends the form of task boxes: next to the boxes 2.1 and 2.2, a task 1 that has no subtasks is a step as well. */
function withUndividedTasks(body: Passage[]): Form {
  const boxes = body.filter(isTaskBox);
  const divided = new Set(boxes.map(({ prose }) => placeOf(leadingNumber(prose) ?? "").group));
  const above = new Set(boxes.flatMap(({ headings }) => headings));
  const taskWords = new Set(
    [...above]
      .map(looseLabelOf)
      .flatMap((label) => (label?.word && divided.has(label.number) ? label.word : [])),
  );
  return (passage) => {
    if (isTaskBox(passage)) return true;
    const label = isBox(passage) || isHeading(passage) ? looseLabelOf(passage) : undefined;
    if (!label || divided.has(label.number) || above.has(passage)) return false;
    if (isHeading(passage)) return taskWords.has(label.word);
    return !label.word && /^T?\d/.test(label.number) && !under(passage, TOPICS.checks);
  };
}

/** Finds series of headings that repeat a word and count up, in any language. The finest series is first. */
function seriesIn(body: Passage[]): Section[][] {
  const labelled = body.filter(isHeading).flatMap((heading) => {
    const label = looseLabelOf(heading);
    const isAside = [TOPICS.checks, TOPICS.excluded].some(
      (topic) => topic.test(label?.word ?? "") || under(heading, topic),
    );
    return label?.word && !isAside && !NOT_WORK.test(label.word) ? [{ heading, ...label }] : [];
  });
  const restarts = (series: { number: string }[]) => Number(!areDistinct(series.map(({ number }) => number)));
  return [...groupBy(labelled, ({ heading, word }) => `${heading.headingLevel} ${word}`).values()]
    .filter((series) => countsUp(series.map(({ number }) => number)))
    .sort(
      // Numbers that restart, as "Paso 1" does in each "Tarea", mark the parts of a step.
      (a, b) =>
        restarts(a) - restarts(b) || (b[0]?.heading.headingLevel ?? 0) - (a[0]?.heading.headingLevel ?? 0),
    )
    .slice(0, MAX_SERIES)
    .map((series) => {
      const headings = new Set(series.map(({ heading }) => heading));
      return sectionsBy((passage) => headings.has(passage), body, looseLabelOf);
    });
}

function countsUp([first = "", second = ""]: string[]): boolean {
  const [a, b] = [placeOf(first), placeOf(second)];
  return second !== "" && (a.group === b.group ? b.position === a.position + 1 : b.position === 1);
}

/**
 * Whether a series of headings gives the steps in place of `others`. It does not if it only groups steps that are
 * numbered straight through it. If there are steps outside it, the series must hold a large share
 * of the files and names that the plan mentions.
 */
function overrules(series: Section[], others: Section[], body: Passage[]): boolean {
  const sectionOf = new Map(series.flatMap((section) => section.rest.map((passage) => [passage, section])));
  const inside = others.filter(({ first }) => sectionOf.has(first));
  const outside = others.filter(({ first }) => !sectionOf.has(first));
  const numbers = inside.map(({ first, label }) => label?.number ?? first.ordinal);
  const isGrouping =
    new Set(inside.map(({ first }) => sectionOf.get(first))).size > 1 &&
    numbers.every(Boolean) &&
    areDistinct(numbers);
  if (isGrouping || outside.some(({ first }) => under(first, TOPICS.work) && !under(first, TOPICS.checks)))
    return false;
  const [own, theirs] = [mentionsIn(series.flatMap(passagesOf)), mentionsIn(outside.flatMap(passagesOf))];
  return outside.length === 0 || own >= Math.max(theirs, mentionsIn(body) / 3);
}

const areDistinct = (items: unknown[]) => new Set(items).size === items.length;

const passagesOf = ({ first, rest }: Section) => [first, ...rest];

const mentionsIn = (passages: Passage[]) => passages.reduce((sum, { mentions }) => sum + mentions.length, 0);

export function under({ headings }: Passage, topic: RegExp): boolean {
  return headings.some(({ prose, headingLevel }) => headingLevel !== 1 && topic.test(prose));
}
