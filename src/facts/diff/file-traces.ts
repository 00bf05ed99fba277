import { posix } from "node:path";
import type { PathReference } from "../../plan/plan.ts";
import { groupBy } from "../../util/collections.ts";
import { isSource, isTest } from "../../util/file-kinds.ts";
import { eitherEndsWith, folded, hasCommonName } from "../../util/paths.ts";
import { nearestName, withoutExtension } from "../similar.ts";
import type { Diff } from "./diff.ts";
import { isDoubtful } from "./doubt.ts";
import { OR_EDIT_PLAN, type Trace } from "./trace.ts";

type Verdict = Omit<Trace, "subject" | "line">;

/** Checks each file that a step names against the strongest claim that the step makes about it. */
export async function fileTraces(references: PathReference[], diff: Diff): Promise<Trace[]> {
  const inFull = ({ subject }: PathReference) => {
    const [fuller, other] = diff.after.fullerSpellings(subject).filter((path) => !path.startsWith("/"));
    return fuller && !other && !diff.after.index.has(subject) ? fuller : subject;
  };
  const traces = await Promise.all(
    [...groupBy(references, inFull)].map(async ([subject, mentions]) => {
      const promise = strongest(mentions, diff);
      const verdict = promise && (await judge({ ...promise, subject }, diff));
      return verdict ? [{ subject, line: promise.line, ...verdict }] : [];
    }),
  );
  return traces.flat();
}

function strongest(mentions: PathReference[], { after: { plan } }: Diff): PathReference | undefined {
  const plain = mentions.filter((mention) => mention.intent !== "unclear" && !isDoubtful(mention, plan));
  const doubted = mentions.find((mention) => mention.intent !== "unclear");
  return (
    plain.findLast(({ intent, certainty }) => intent !== "exists" && certainty === "stated") ??
    plain.find(({ edits, certainty }) => edits && certainty === "stated") ??
    plain.find(({ edits, receives }) => edits || receives) ??
    plain.find(({ intent }) => intent === "creates") ??
    // A mere mention can show that a step was done, but never that it was not.
    (doubted && { ...doubted, intent: "exists", certainty: "hedged", edits: false, receives: false })
  );
}

async function judge(promise: PathReference, diff: Diff): Promise<Verdict | undefined> {
  const { subject, intent, certainty, shape, edits, receives } = promise;
  const files = diff.changedAt(subject);
  const isThere = diff.meant(subject, diff.after).length > 0;
  if (intent === "deletes" && certainty === "stated") return deletion(promise, diff);
  // A changed folder proves little, so a folder counts only if the plan creates it.
  if (shape !== "file" && !(intent === "creates" && certainty === "stated")) return undefined;
  const isGone = files.length > 0 && files.every(({ after }) => !after);
  if (isGone && edits && certainty === "stated" && intent === "exists" && !isUndoneLater(promise, diff))
    return { state: "elsewhere", isFirm: false, says: `\`${subject}\` was deleted, not changed`, files };
  if (files.length > 0)
    return {
      state: "kept",
      isFirm: Boolean(edits || receives) || intent === "creates",
      says: `\`${subject}\` is in the diff`,
      files,
    };
  if (!isThere && intent === "creates") return absence(promise, diff);
  if (intent === "creates" && certainty === "stated")
    return {
      state: "kept-earlier",
      isFirm: true,
      says: `\`${subject}\` was there before this change`,
      files,
    };
  if (!(edits || receives) || (!isThere && diff.after.products.makersOfPath(subject).length === 0))
    return undefined;

  const isFirm = edits === true && certainty === "stated";
  return (await diff.wereChangedEarlier(diff.meant(subject, diff.before))) === false
    ? { state: "untouched", isFirm, says: `\`${subject}\` is ${isThere ? "unchanged" : "not there"}`, files }
    : { state: "edited-earlier", isFirm, says: `\`${subject}\` is not in this diff`, files };
}

async function absence(promise: PathReference, diff: Diff): Promise<Verdict | undefined> {
  const { subject, certainty, edits, shape } = promise;
  const { after } = diff;
  const isFirm = certainty === "stated" || (edits === true && subject.includes("/"));
  // The path is outside the repository, or is written at run time.
  const isElsewhere = /^(?:\/|\.\.)/.test(subject) && after.resolve(posix.dirname(subject)).length === 0;
  // Git keeps no empty folder, so a missing one proves nothing.
  if (shape !== "file" || isElsewhere || !(isFirm || isSource(subject))) return undefined;
  if (isUndoneLater(promise, diff) || after.index.opaqueParentOf(subject) || (await after.isIgnored(subject)))
    return undefined;

  const substitute = substituteFor(subject, diff);
  const searched = `No path in ${after.tree.label} is or ends in ${subject}.`;
  const rule = isTest(subject) ? "test-not-written" : "file-not-created";
  return substitute
    ? {
        state: "elsewhere",
        isFirm: false,
        says: `\`${subject}\` was not created, though \`${substitute.path}\` was`,
        files: [substitute],
        fault: { rule, searched, fix: "If they are the same, correct the plan's path." },
      }
    : {
        state: "broken",
        isFirm,
        says: `${isTest(subject) ? "The test " : ""}\`${subject}\` was not ${isTest(subject) ? "written" : "created"}`,
        files: [],
        fault: { rule, searched, fix: `Add it, ${OR_EDIT_PLAN}` },
      };
}

/** A new file with nearly the same name, which the plan does not mention. */
function substituteFor(subject: string, diff: Diff) {
  const stem = (path: string) => withoutExtension(path).replace(/^\d{6,}[_-]/, "");
  const added = diff.files.filter(
    ({ path, from }) =>
      from !== path &&
      isTest(path) === isTest(subject) &&
      isSource(path) === isSource(subject) &&
      diff.after.mentionsOf(path).length === 0,
  );
  const telling = (path: string) =>
    path
      .split("/")
      .slice(hasCommonName(path) ? -2 : -1)
      .join("/");
  const neighbours = added.filter(({ path }) => eitherEndsWith(posix.dirname(path), posix.dirname(subject)));
  const stems = neighbours.map(({ path }) => stem(path));
  const nearest = nearestName(stem(subject), stems);
  return (
    added.find(({ path }) => folded(telling(path)) === folded(telling(subject))) ??
    (nearest?.isObvious ? neighbours[stems.indexOf(nearest.name)] : undefined)
  );
}

function deletion(promise: PathReference, diff: Diff): Verdict | undefined {
  const { subject, shape } = promise;
  const files = diff.changedAt(subject);
  const [was, is] = [diff.meant(subject, diff.before), diff.meant(subject, diff.after)];
  if (was.some((path) => !is.includes(path)))
    return { state: "kept", isFirm: true, says: `\`${subject}\` is gone`, files };
  if (is.length === 0)
    return { state: "kept-earlier", isFirm: true, says: `\`${subject}\` was gone before this change`, files };
  // A bare name may mean any file of that name.
  if (shape === "unknown" || was.length !== 1 || isUndoneLater(promise, diff)) return undefined;
  return {
    state: "broken",
    isFirm: files.length === 0,
    says: `\`${subject}\` was not deleted`,
    files,
    fault: {
      rule: "not-deleted",
      searched: `${is[0]} is still in ${diff.after.tree.label}.`,
      fix: `Delete it, ${OR_EDIT_PLAN}`,
    },
  };
}

/** Whether the plan creates a file and later deletes it, or the reverse. */
function isUndoneLater(promise: PathReference, { after }: Diff): boolean {
  return after.products
    .fatesOf(promise)
    .some(
      ({ subject, line, intent }) =>
        line > promise.line && intent !== promise.intent && eitherEndsWith(subject, promise.subject),
    );
}
