import { memoize } from "../util/collections.ts";
import { count, decode, looksBinary, splitLines } from "../util/text.ts";
import { readDocument } from "./document.ts";
import { isBlank, partsOf } from "./parts.ts";
import type { PlanDocument } from "./passage.ts";
import type { Plan } from "./plan.ts";
import { generatorLineIn, nonGoalsIn, vaguePhrasesIn } from "./qualifiers.ts";
import { referencesIn } from "./references.ts";
import { stepsIn } from "./steps.ts";

export const MAX_PLAN_BYTES = 2 ** 20;
const MAX_REFERENCES = 5000;
const MAX_DOCUMENTS = 50;
const MAX_MENTIONS = 20_000;
const tooManyMentions = () => ({
  refusal: `the plan is over the limit of ${count(MAX_MENTIONS, "reference")}, repeats included. Split it`,
});
export const IGNORE_MARKER = /<!--\s*plangate[-: ]+ignore\b/i;

/** A plan, or why the bytes cannot be reviewed as one. */
export const readPlan = memoize((bytes: Uint8Array): { plan: Plan } | { refusal: string } => {
  if (bytes.length > MAX_PLAN_BYTES) return { refusal: "the plan is over the limit of 1 MiB. Split it" };
  if (looksBinary(bytes))
    return { refusal: "the plan has a NUL byte, like a binary or UTF-16 file. Save it as UTF-8 text" };
  const text = decode(bytes);
  if (isBlank(text)) return { refusal: "the plan is empty. Write it, or remove the file" };

  const plan = parsePlan(text);
  if ("refusal" in plan) return plan;
  if (new Set(plan.references.map(({ subject }) => subject)).size > MAX_REFERENCES) {
    return {
      refusal: `the plan is over the limit of ${count(MAX_REFERENCES, "distinct reference")}. Split it`,
    };
  }
  return plan.references.length > MAX_MENTIONS ? tooManyMentions() : { plan };
});

/** For callers that do not need to know why there is no plan. */
export function planIn(bytes: Uint8Array | undefined): Plan | undefined {
  const read = bytes && readPlan(bytes);
  return read && "plan" in read ? read.plan : undefined;
}

function parsePlan(text: string): Plan | { refusal: string } {
  const lines = splitLines(text.replaceAll("\r", "\n"));
  // Text copied from a page has no-break spaces, after which Markdown sees no list or heading.
  const plain = lines.map((line) => line.replaceAll("\u00a0", " "));
  const parts = partsOf(lines);
  if (parts.length > MAX_DOCUMENTS)
    return { refusal: `the plan is over the limit of ${count(MAX_DOCUMENTS, "document")}. Split it` };
  const documents: PlanDocument[] = [];
  for (const { start, end } of parts) {
    const read = readDocument(plain.slice(start - 1, end), start - 1);
    if ("refusal" in read) return read;
    documents.push(read);
  }
  const document = {
    passages: documents.flatMap(({ passages }) => passages),
    fences: documents.flatMap(({ fences }) => fences),
  };
  if (document.passages.reduce((sum, { mentions }) => sum + mentions.length, 0) > MAX_MENTIONS)
    return tooManyMentions();
  // In a folder, the tasks come first, and the other documents' numbered lists are no steps.
  const steps = stepsIn(documents[0]?.passages ?? [], parts[0]?.end ?? 0);
  const read = documents.map(referencesIn);
  return {
    lines,
    steps,
    references: read.flatMap(({ references }) => references),
    unread: read.flatMap(({ unread }) => unread),
    fences: document.fences,
    vaguePhrases: vaguePhrasesIn(document.passages, steps),
    nonGoals: nonGoalsIn(document.passages),
    // The design comes before the tasks, though it is joined after them.
    generatorLine: documents.slice(1).some(generatorLineIn) ? 1 : generatorLineIn(document),
    ticked: new Set(
      document.passages
        .filter(({ box }) => box === "ticked")
        .flatMap(({ line, breaks }) => [line, ...breaks.map((_, index) => line + index + 1)]),
    ),
    ignoredLines: ignoredLinesIn(lines),
  };
}

/** The marker covers its own line and, if it stands alone, the next line with text. */
function ignoredLinesIn(lines: string[]): Set<number> {
  const ignoredLines = new Set<number>();
  let pending = false;
  lines.forEach((line, index) => {
    if (line.trim() === "") return;
    const marked = IGNORE_MARKER.test(line);
    if (marked || pending) ignoredLines.add(index + 1);
    pending = marked && /^\s*<!--[^>]*>\s*$/.test(line);
  });
  return ignoredLines;
}
