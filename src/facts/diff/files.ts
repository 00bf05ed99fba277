import type { PathReference } from "../../plan/plan.ts";
import { isSource, isTest } from "../../util/file-kinds.ts";
import { folderOf } from "../../util/paths.ts";
import type { Diff } from "./diff.ts";
import { type Observation, observerOf } from "./observation.ts";
import { stubAt } from "./stubs.ts";
import { substituteFor } from "./substitutes.ts";

const absenceRuleFor = (path: string) => (isTest(path) ? "test-not-written" : "file-not-created");

/** What the diff shows of a file that the plan promises to create, change or delete. */
export async function observeFile(reference: PathReference, diff: Diff): Promise<Observation | undefined> {
  const { subject, intent, shape } = reference;
  if (intent === "deletes") return observeDeletion(reference, diff);
  const isCertain = intent !== "writes";
  const files = diff.changedAt(subject);
  const observed = observerOf(reference, files);
  if (intent === "edits" && files.length > 0 && files.every(({ after }) => !after))
    return observed("deviated", "was deleted, not changed", false);
  const stub =
    shape === "file" && (files.length > 0 || intent === "creates") && (await stubAt(reference, diff));
  if (stub) {
    const rule = stub.isWhole ? absenceRuleFor(subject) : "no-trace";
    const searched = `${subject} ${stub.predicate}.`;
    return observed("not-done", stub.predicate, stub.isPlain && isCertain, { rule, searched });
  }
  if (files.length > 0) return observed("done", "is in the diff", true);
  const isThere = diff.after.pathsMeantBy(subject).length > 0;
  if (!isThere && (intent === "creates" || intent === "writes")) return observeMissing(reference, diff);
  if (intent === "creates") return observed("done-earlier", "was there before this change", true);
  if (!isThere && !diff.after.planIndex.says(subject, "creates")) return undefined;
  return (await diff.wereChangedEarlier(diff.before.pathsMeantBy(subject))) === false
    ? observed("untouched", isThere ? "is unchanged" : "is not there", isCertain)
    : observed("edited-earlier", "is not in this diff", isCertain);
}

async function observeMissing(reference: PathReference, diff: Diff): Promise<Observation | undefined> {
  const { subject, intent, isLabelled, isConditional, shape } = reference;
  const { code } = diff.after;
  const hasFolder = diff.after.resolve(folderOf(subject)).length > 0;
  const isPromised = intent === "creates" || (isLabelled === true && !isConditional && subject.includes("/"));
  // Git stores no empty folder, and no diff shows a path outside the repository.
  if (shape !== "file" || (/^(?:\/|\.\.)/.test(subject) && !hasFolder)) return undefined;
  if (!(isPromised || (isSource(subject) && !isConditional)) || (await code.whyHidden(subject)))
    return undefined;

  const searched = `No path in ${code.tree.label} is or ends in ${subject}.`;
  const fault = { rule: absenceRuleFor(subject), searched } as const;
  const other = await substituteFor(subject, diff);
  if (other && !(await stubAt({ ...reference, subject: other.file.path }, diff))) {
    // A test under another name does the same job, so that is no fault.
    const own = isTest(subject) && isSource(subject) ? undefined : fault;
    const predicate = `was not created, though ${other.predicate}`;
    return observerOf(reference, [other.file])("deviated", predicate, false, own);
  }
  // "Create `notes/a.md`" may describe a manual test, whose files are not in any folder of the repository.
  const isCertain = isPromised && (isLabelled || hasFolder || isSource(subject) || !subject.includes("/"));
  const predicate = `was not ${isTest(subject) ? "written" : "created"}`;
  return observerOf(reference, [])("not-done", predicate, isCertain, fault);
}

function observeDeletion(reference: PathReference, diff: Diff): Observation | undefined {
  const files = diff.changedAt(reference.subject);
  const [was, is] = [diff.before.pathsMeantBy(reference.subject), diff.after.pathsMeantBy(reference.subject)];
  const observed = observerOf(reference, files);
  if (was.some((path) => !is.includes(path))) return observed("done", "is gone", true);
  if (is.length === 0) return observed("done-earlier", "was gone before this change", true);
  // A bare name may mean any file of that name.
  if (reference.shape === "unknown" || was.length !== 1) return undefined;
  const searched = `${is[0]} is still in ${diff.after.code.tree.label}.`;
  return observed("not-done", "was not deleted", files.length === 0, { rule: "not-deleted", searched });
}
