import { memoize, once } from "../util/collections.ts";
import { count, decode, escapeRegExp, looksBinary, splitLines } from "../util/text.ts";
import { blocksIn, visibleTextOf } from "./blocks.ts";
import { generatorLineIn } from "./commands.ts";
import { statusOf, ticksOf } from "./marks.ts";
import { readMarkup } from "./markup.ts";
import { wordsOf } from "./passage.ts";
import type { Plan, PlanDocument } from "./plan.ts";
import { referencesIn } from "./references.ts";
import { nonGoalsIn } from "./sections.ts";
import { stepsIn } from "./steps.ts";

export const MAX_PLAN_BYTES = 2 ** 20;
const MAX_REFERENCES = 5000;
const MAX_DOCUMENTS = 50;
const MAX_MENTIONS = 20_000;
/** Matches the comment `<!-- plangate-ignore -->`. */
export const IGNORE_MARKER = /<!--\s*plangate[-: ]+ignore\b/i;
export const EMPTY = "the plan is empty. Write it, or remove the file";

const overLimit = (limit: string) => ({ refusal: `the plan is over the limit of ${limit}. Split it` });
const tooManyMentions = () => overLimit(`${count(MAX_MENTIONS, "reference")}, repeats included`);

/** Checks the limits for all the documents of a plan together: the size of `texts`, and the number of references. */
export function exceededLimit(texts: Uint8Array[], documents: PlanDocument[] = []) {
  if (texts.reduce((sum, { length }) => sum + length, 0) > MAX_PLAN_BYTES) return overLimit("1 MiB");
  if (texts.length > MAX_DOCUMENTS) return overLimit(count(MAX_DOCUMENTS, "document"));
  const subjects = documents.flatMap(({ plan }) => plan.references.map(({ subject }) => subject));
  if (new Set(subjects).size > MAX_REFERENCES) return overLimit(count(MAX_REFERENCES, "distinct reference"));
  return subjects.length > MAX_MENTIONS ? tooManyMentions() : undefined;
}

/** A plan, or why the bytes cannot be reviewed as one. */
export const readPlan = memoize((bytes: Uint8Array): { plan: Plan } | { refusal: string } => {
  const tooLarge = exceededLimit([bytes]);
  if (tooLarge) return tooLarge;
  if (looksBinary(bytes))
    return { refusal: "the plan has a NUL byte, like a binary or UTF-16 file. Save it as UTF-8 text" };
  const text = decode(bytes);
  if (text.trim() === "") return { refusal: EMPTY };

  const plan = parsePlan(text);
  return "refusal" in plan ? plan : (exceededLimit([], [{ plan }]) ?? { plan });
});

/** For callers that do not need to know why there is no plan. */
export function planIn(bytes: Uint8Array | undefined): Plan | undefined {
  const read = bytes && readPlan(bytes);
  return read && "plan" in read ? read.plan : undefined;
}

/** Coding agents write absolute paths. This reads a path inside the work tree as a path of the repository. */
export function relativeTo(workTree: string | undefined, plan: Plan): Plan {
  if (!workTree || !plan.lines.some((text) => text.includes(workTree))) return plan;
  const { lines, ignoredLines } = plan;
  const relative = planIn(Buffer.from(withoutWorkTree(workTree, lines.join("\n")))) ?? plan;
  return { ...relative, lines, ignoredLines };
}

export function withoutWorkTree(workTree: string, text: string): string {
  const prefix = new RegExp(String.raw`(?<![\w./-])(?:file://)?${escapeRegExp(workTree)}/(?=[^\s\x60])`, "g");
  return text.replace(prefix, "");
}

function parsePlan(text: string): Plan | { refusal: string } {
  const lines = splitLines(text.replaceAll("\r", "\n"));
  // Text copied from a web page has no-break spaces, which stop Markdown from recognising lists and headings.
  const markup = readMarkup(lines.map((line) => line.replaceAll("\u00a0", " ")));
  if ("refusal" in markup) return markup;
  const { passages } = markup;
  if (passages.reduce((sum, { mentions }) => sum + mentions.length, 0) > MAX_MENTIONS)
    return tooManyMentions();
  const steps = stepsIn(passages, lines);
  const { references, unread } = referencesIn(markup);
  const blocks = blocksIn(markup, references);
  const headings = passages.flatMap((it) =>
    it.headingLevel ? { line: it.line, level: it.headingLevel, title: wordsOf(it) } : [],
  );
  const ticks = ticksOf(lines, passages, steps, references);
  const marks = { ...ticks, status: statusOf(lines), ignoredLines: ignoredLinesIn(lines) };
  // These two are computed on demand, since few plans need them.
  const visibleText = once(() => visibleTextOf(markup, blocks, lines.length));
  const generatorLine = once(() => generatorLineIn(markup));
  const nonGoals = nonGoalsIn(passages);
  return {
    lines,
    visibleText,
    headings,
    steps,
    references,
    unread,
    blocks,
    nonGoals,
    generatorLine,
    ...marks,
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
