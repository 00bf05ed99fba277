import { clip } from "../util/text.ts";
import { type Passage, wordsOf } from "./passage.ts";
import type { Step } from "./plan.ts";
import { type Pattern, STEP_NAMES, TOPICS } from "./vocabulary.ts";

const NUMBER = String.raw`[A-Z]?\d+(?:[.-]\d+)*[a-z]?`;
/** "Task 2", "Phase B", "阶段一"; not "Steps". */
const titled = (name: string) =>
  new RegExp(
    String.raw`^[^a-z\u4e00-\u9fff]{0,8}(?:${name})(?![a-z])\s*(${NUMBER}|[A-Z]\b|[一二三四五六七八九十])`,
    "i",
  );
const NAMED_NUMBER = titled(STEP_NAMES.join("|"));
const LEADING_NUMBER = new RegExp(String.raw`^(${NUMBER})[.):]?\s+`);

/** Ways to write a step, finest first. A plan's steps are those of the first form that it uses. */
const FORMS: ((passage: Passage) => boolean)[] = [
  ({ field }) => field === "name",
  ({ field }) => field === "todos.content",
  ({ box, listDepth, prose }) =>
    box !== undefined && listDepth === 1 && /^\s*(?:T\d+|\d+\.\d+)\s/.test(prose),
  ...STEP_NAMES.map((name) => {
    const title = titled(name);
    return (passage: Passage) => passage.headingLevel !== undefined && title.test(passage.prose);
  }),
  (passage) => passage.box !== undefined && passage.listDepth === 1 && !under(passage, TOPICS.checks),
  (passage) => !passage.listDepth && namedNumber(passage.prose) !== undefined,
  (passage) =>
    passage.headingLevel !== undefined && LEADING_NUMBER.test(passage.prose) && under(passage, TOPICS.work),
  (passage) => isNumberedItem(passage) && under(passage, TOPICS.work),
  (passage) => passage.headingLevel !== undefined && LEADING_NUMBER.test(passage.prose),
  (passage) => isNumberedItem(passage) && !under(passage, TOPICS.checks),
];

export function stepsIn(passages: Passage[], lastLine: number): Step[] {
  const body = passages.filter(({ field, prose }) => field !== "name" || namedNumber(prose) !== undefined);
  const isStart = FORMS.find((form) => body.some(form));
  const steps: Step[] = [];
  const ids = new Set<string>();
  const todoStates = body.filter(({ field }) => field === "todos.status");
  let open: { step: Step; passage: Passage; hasOpenBox?: boolean } | undefined;
  for (const passage of isStart ? body : []) {
    const starts = isStart?.(passage);
    if (open && (starts || ends(open.passage, passage))) {
      open.step.end = Math.max(open.step.start, passage.line - 1);
      open = undefined;
    }
    if (open && passage.box && !open.passage.box) {
      open.hasOpenBox ||= passage.box === "open";
      open.step.isTicked = !open.hasOpenBox;
    }
    if (!starts) continue;
    const words = wordsOf(passage);
    const written =
      namedNumber(words) ?? LEADING_NUMBER.exec(words)?.[1] ?? passage.ordinal ?? `${steps.length + 1}`;
    // Numbering often restarts in each phase.
    const id = ids.has(written) ? `${written} (line ${passage.line})` : written;
    ids.add(id);
    const title = words
      .replace(NAMED_NUMBER, "")
      .replace(LEADING_NUMBER, "")
      .replace(/^[\s:.—–-]+/, "");
    const isTicked =
      passage.field === "todos.content"
        ? todoStates[steps.length]?.prose.trim() === "completed"
        : passage.box === "ticked";
    open = { passage, step: { id, title: clip(title, 120), start: passage.line, end: lastLine, isTicked } };
    steps.push(open.step);
  }
  return steps;
}

/** The "2" of "Task 2: Totals". */
export function namedNumber(words: string): string | undefined {
  return NAMED_NUMBER.exec(words)?.[1];
}

function isNumberedItem({ ordinal, listDepth }: Passage): boolean {
  return ordinal !== undefined && listDepth === 1;
}

function under({ headings }: Passage, topic: Pattern): boolean {
  return headings.some(({ prose, headingLevel }) => headingLevel !== 1 && topic.test(prose));
}

function ends(step: Passage, passage: Passage): boolean {
  if (step.field === "name") return passage.field === "verification" || passage.field === "success_criteria";
  if (step.field === "todos.content") return true;
  return passage.headingLevel !== undefined && passage.headingLevel <= (step.headingLevel ?? 6);
}
