import { posix } from "node:path";
import type { PathReference, Plan } from "../../plan/plan.ts";
import { QUALIFIERS } from "../../plan/vocabulary.ts";
import type { FileChange } from "../../repo/history.ts";
import { flatMapAsync, groupBy } from "../../util/collections.ts";
import { isSource, isTest } from "../../util/file-kinds.ts";
import type { Diff } from "./diff.ts";
import { isFixture } from "./fixtures.ts";
import { isUndoneLater, movedTo } from "./later-steps.ts";
import { type Observation, OR_EDIT_PLAN } from "./observation.ts";
import { type Stub, stubAt } from "./stubs.ts";
import { definitionFor, substituteFor } from "./substitutes.ts";

/** Checks each file that a step names against the strongest claim that the step makes about it. */
export async function observeFiles(references: PathReference[], diff: Diff): Promise<Observation[]> {
  const inFull = ({ subject }: PathReference) => {
    const [fuller, other] = diff.after.fullerSpellings(subject).filter((path) => !path.startsWith("/"));
    return fuller && !other && !diff.after.index.has(subject) ? fuller : subject;
  };
  return flatMapAsync(groupBy(references, inFull), async ([subject, mentions]) => {
    const reference = strongest(mentions, diff);
    const observation = reference && (await checkFile({ ...reference, subject }, diff));
    return observation ? [observation] : [];
  });
}

function strongest(mentions: PathReference[], { after: { plan } }: Diff): PathReference | undefined {
  const plain = mentions.filter((mention) => mention.intent !== "unclear" && !isTentative(mention, plan));
  const tentative = mentions.find((mention) => mention.intent !== "unclear");
  return (
    plain.findLast(({ intent, certainty }) => intent !== "exists" && certainty === "stated") ??
    plain.find(({ edits, certainty }) => edits && certainty === "stated") ??
    plain.find(({ edits, editsInside }) => edits || editsInside) ??
    plain.find(({ intent }) => intent === "creates") ??
    // A mere mention can show that a step was done, but never that it was not.
    (tentative && { ...tentative, intent: "exists", certainty: "hedged", edits: false, editsInside: false })
  );
}

/** Makes observations whose summary starts with the path. */
const observerOf =
  ({ subject, line }: PathReference, files: FileChange[]) =>
  (state: Observation["state"], predicate: string, isCertain: boolean): Observation => ({
    state,
    subject,
    line,
    isCertain,
    summary: `\`${subject}\` ${predicate}`,
    files,
  });

async function checkFile(reference: PathReference, diff: Diff): Promise<Observation | undefined> {
  const { subject, intent, certainty, shape, edits = false, editsInside } = reference;
  const isStated = certainty === "stated";
  const creates = intent === "creates";
  if (intent === "deletes" && isStated) return checkDeleted(reference, diff);
  // Any change lies in some folder, so only a new folder is evidence of a step.
  if (shape !== "file" && !(creates && isStated)) return undefined;

  const files = diff.changedAt(subject);
  const observed = observerOf(reference, files);
  const isThere = diff.resolve(subject, diff.after).length > 0;
  const isGone = files.length > 0 && files.every(({ after }) => !after);
  if (isGone && edits && isStated && intent === "exists" && !isUndoneLater(reference, diff))
    return observed("deviated", "was deleted, not changed", false);
  const isPromised = edits || editsInside || creates;
  const stub =
    shape === "file" && (files.length > 0 || (creates && isStated)) && (await stubAt(reference, diff));
  if (stub) return isPromised ? observeStub(reference, stub, files) : undefined;
  if (files.length > 0) return observed("done", "is in the diff", isPromised);
  if (creates && !isThere) return checkMissing(reference, diff);
  if (creates && isStated) return observed("done-earlier", "was there before this change", true);
  if (!(edits || editsInside) || (!isThere && diff.after.created.creationsOfPath(subject).length === 0))
    return undefined;
  return (await diff.wereChangedEarlier(diff.resolve(subject, diff.before))) === false
    ? observed("untouched", isThere ? "is unchanged" : "is not there", edits && isStated)
    : observed("edited-earlier", "is not in this diff", edits && isStated);
}

const absenceRuleFor = (path: string) => (isTest(path) ? "test-not-written" : "file-not-created");

function observeStub(reference: PathReference, stub: Stub, files: FileChange[]): Observation {
  const { subject, certainty } = reference;
  return {
    ...observerOf(reference, files)("not-done", stub.predicate, stub.isPlain && certainty === "stated"),
    fault: {
      rule: stub.isWhole ? absenceRuleFor(subject) : "no-trace",
      searched: `${subject} ${stub.predicate}.`,
      fix: `Write it, ${OR_EDIT_PLAN}`,
    },
  };
}

async function checkMissing(reference: PathReference, diff: Diff): Promise<Observation | undefined> {
  const { subject, line, certainty, edits, shape } = reference;
  const { after } = diff;
  const isCertain = certainty === "stated" || (edits === true && subject.includes("/"));
  // The path is outside the repository, or is written at run time.
  const isElsewhere = /^(?:\/|\.\.)/.test(subject) && after.resolve(posix.dirname(subject)).length === 0;
  // Git keeps no empty folder, so a missing one proves nothing.
  if (shape !== "file" || isElsewhere || !(isCertain || isSource(subject))) return undefined;
  const moved = movedTo(reference, diff);
  if (moved)
    return observerOf(reference, [moved])("done", `was moved to \`${moved.path}\`, as planned`, true);
  if (
    isUndoneLater(reference, diff) ||
    isFixture(reference, diff) ||
    after.index.opaqueParentOf(subject) ||
    (await after.isIgnored(subject))
  )
    return undefined;

  const searched = `No path in ${after.tree.label} is or ends in ${subject}.`;
  const rule = absenceRuleFor(subject);
  const deviated = (file: FileChange, predicate: string): Observation => ({
    ...observerOf(reference, [file])("deviated", `was not created, though ${predicate}`, false),
    // A test does the same work under another name.
    fault:
      isTest(subject) && isSource(subject)
        ? undefined
        : { rule, searched, fix: "If they are the same, correct the plan's path." },
  });
  const substitute = substituteFor(subject, diff);
  if (substitute) {
    const stub = await stubAt({ ...reference, subject: substitute.path }, diff);
    if (!stub) return deviated(substitute, `\`${substitute.path}\` was`);
  }
  const definition = await definitionFor(subject, diff);
  if (definition)
    return deviated(definition.file, `\`${definition.file.path}\` defines \`${definition.name}\``);
  return {
    state: "not-done",
    subject,
    line,
    isCertain,
    summary: isTest(subject) ? `The test \`${subject}\` was not written` : `\`${subject}\` was not created`,
    files: [],
    fault: { rule, searched, fix: `Add it, ${OR_EDIT_PLAN}` },
  };
}

function checkDeleted(reference: PathReference, diff: Diff): Observation | undefined {
  const { subject, shape } = reference;
  const files = diff.changedAt(subject);
  const [was, is] = [diff.resolve(subject, diff.before), diff.resolve(subject, diff.after)];
  const observed = observerOf(reference, files);
  if (was.some((path) => !is.includes(path))) return observed("done", "is gone", true);
  if (is.length === 0) return observed("done-earlier", "was gone before this change", true);
  // A bare name may mean any file of that name.
  if (shape === "unknown" || was.length !== 1 || isUndoneLater(reference, diff)) return undefined;
  return {
    ...observed("not-done", "was not deleted", files.length === 0),
    fault: {
      rule: "not-deleted",
      searched: `${is[0]} is still in ${diff.after.tree.label}.`,
      fix: `Delete it, ${OR_EDIT_PLAN}`,
    },
  };
}

const GUESSES = [
  QUALIFIERS.hedge,
  QUALIFIERS.condition,
  QUALIFIERS.example,
  QUALIFIERS.negation,
  QUALIFIERS.elsewhere,
];
const TEMPORARY = /\b(?:temporar|throwaway|scratch\b|then (?:delete|remove) it)/i;
const OF_A_LIST = /\b(?:list|entry|entries|array|exclude|include|imports?|references?)\b|中的/i;
const LABELLED = /^\W*(?:delete|remove)d?\W*:/i;
const LINES_ABOVE = 8;

/** Whether the plan's words about a file are too tentative to hold the diff to. */
function isTentative(reference: PathReference, plan: Plan): boolean {
  const { subject, line, intent, certainty } = reference;
  const text = (plan.lines[line - 1] ?? "").slice(0, 500);
  const [before = "", after = ""] = text.split(subject);
  if (/`,? or (?:in )?`$/.test(before) || /^`,? or (?:in )?`/.test(after)) return true;
  if (intent === "creates" && TEMPORARY.test(text)) return true;
  if (
    intent === "deletes" &&
    !LABELLED.test(text) &&
    (OF_A_LIST.test(before + after.slice(0, 12)) || isWithinAnEdit(reference, plan))
  )
    return true;
  return (
    certainty !== "stated" &&
    (GUESSES.some((guess) => guess.test(text)) || plan.nonGoals.some((goal) => goal.includes(subject)))
  );
}

/** "Update `.gitignore`: remove `out.js`", on one line or as a list below it. */
function isWithinAnEdit({ line, subject }: PathReference, { lines, references }: Plan): boolean {
  const indentOf = (number: number) => lines[number - 1]?.search(/[^\s]/) ?? 0;
  const isItem = (number: number) => /^\s*(?:[-*+]|$)/.test(lines[number - 1] ?? "");
  let lead = line - 1;
  while (
    lead > Math.max(1, line - LINES_ABOVE) &&
    isItem(lead) &&
    (indentOf(lead) < 0 || indentOf(lead) >= indentOf(line))
  )
    lead--;
  return references.some((other) => {
    if (other.kind !== "path" || other.intent !== "exists" || !(other.edits || other.editsInside))
      return false;
    const rest = lines[other.line - 1]?.split(other.subject)[1] ?? "";
    return other.line === line
      ? /^\W*(?::|to\b)/.test(rest) && rest.includes(subject)
      : other.line === lead && isItem(line) && /:\W*$/.test(rest);
  });
}
