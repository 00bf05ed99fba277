import type { StepClaim } from "../../change/implementation/claims.ts";
import type { Reference, Step } from "../../plan/plan.ts";
import { promisesIn } from "../../plan/promises.ts";
import type { FileChange } from "../../repo/history.ts";
import { flatMapAsync, unique } from "../../util/collections.ts";
import { isLockfile } from "../../util/file-kinds.ts";
import { clip } from "../../util/text.ts";
import type { StepStatus } from "../../verdict/schema.ts";
import type { Diff } from "./diff.ts";
import { observeFile } from "./files.ts";
import { type Observation, observerOf } from "./observation.ts";
import { observeName, observePastedCode } from "./symbols.ts";

const MAX_REASONS = 3;

/** What the diff shows of one step. */
export interface CheckedStep {
  step: Step;
  claim: StepClaim;
  status: StepStatus;
  reason: string;
  observations: Observation[];
  /** The changed files that belong to the step. */
  files: FileChange[];
}

export async function checkStep(
  step: Step,
  claim: StepClaim,
  own: Reference[],
  diff: Diff,
): Promise<CheckedStep> {
  const noObservations = { reason: "", observations: [], files: [] };
  const outside: CheckedStep = { step, claim, status: "not-in-this-change", ...noObservations };
  if (claim === "outside") return outside;
  const [promised, pasted] = await Promise.all([observePromises(own, diff), observePastedCode(step, diff)]);
  // If a file is missing, its code is not reported as missing too.
  const isExplained = pasted?.state === "not-done" && promised.some(({ state }) => state === "not-done");
  // A file that is only mentioned, or that a later step moves, can show that a step was done, but never that it was not.
  const mentioned = (step.isCheck ? [] : own).flatMap((reference) => {
    if (reference.kind !== "path" || reference.shape !== "file") return [];
    const files = diff.changedAt(reference.subject);
    const isOther = files.length > 0 && !promised.some((other) => other.files[0] === files[0]);
    return isOther ? observerOf(reference, files)("done", "is in the diff", false) : [];
  });
  const all = [...promised, ...mentioned, ...(pasted && !isExplained ? [pasted] : [])];
  const isTickOfEarlierWork = claim === "ticked" && diff.job.hasNoCode && (await diff.origin());
  const observations = isTickOfEarlierWork ? all.map(withEarlierEditDone) : all;
  const countsIfBegun = claim === "if-begun" || claim === "put-off";
  if (countsIfBegun && !observations.some(({ state }) => state === "done")) return outside;

  const status = statusOf(observations, isOwn(claim, diff));
  const shown = observations.filter((item) => isDone(item) === (status === "done"));
  const reasons = unique(shown.map(({ summary }) => summary)).slice(0, MAX_REASONS);
  const reason =
    clip(reasons.join("; "), 400) || "It does not plainly say to create, change or delete a file or a name";
  // Files that are found by a name or a mere mention may be another step's, so they are a fallback.
  const sure = promised.filter(
    ({ state, isCertain, files }) => files.length > 0 && (isCertain || state !== "done"),
  );
  const files = unique((sure.length > 0 ? sure : observations).flatMap((item) => item.files));
  return { step, claim, status, reason, observations, files: files.filter(({ path }) => !isLockfile(path)) };
}

export function observePromises(references: Reference[], diff: Diff): Promise<Observation[]> {
  return flatMapAsync(promisesIn(references, diff.after.planIndex), async (promise) => {
    const found = await (promise.kind === "symbol" ? observeName(promise, diff) : observeFile(promise, diff));
    return found ? [found] : [];
  });
}

function withEarlierEditDone(it: Observation): Observation {
  if (it.state !== "edited-earlier") return it;
  return observerOf(it, [])("done-earlier", "has changed since the plan was merged", true);
}

/** Whether the change claims to do this very step in its own diff. */
export const isOwn = (claim: StepClaim, { job }: Diff) =>
  (claim === "ticked" || claim === "listed") && !job.hasNoCode;

const isDone = ({ state }: Observation) => state === "done" || state === "done-earlier";

/** If `isOwn`, the change claims to do the step itself, so earlier edits to the step's files do not count. */
function statusOf(observations: Observation[], isOwn: boolean): StepStatus {
  const has = (state: Observation["state"]) => observations.some((item) => item.state === state);
  const untouched = observations.filter(
    ({ state }) => state === "untouched" || (isOwn && state === "edited-earlier"),
  );
  if (!observations.some(isDone) && !has("deviated")) {
    if (!has("not-done") && untouched.length === 0) return "unverifiable";
    return has("edited-earlier") && !isOwn ? "partial" : "missing";
  }
  if (has("not-done") || untouched.some(({ isCertain }) => isCertain)) return "partial";
  return has("deviated") ? "deviated" : "done";
}
