// A change may edit the merged plan that it implements. Its code is checked against the merged text until a person
// accepts the new one. An acceptance applies to one text, so it survives a rebase but does not cover a further edit.

import type { Acceptance } from "../../ledger/schema.ts";
import { planDigestOf, unchangedLines } from "../../plan/edits.ts";
import type { Plan, Range } from "../../plan/plan.ts";
import { planIn } from "../../plan/read.ts";
import { clip, withoutSpace } from "../../util/text.ts";
import type { Review } from "../../verdict/schema.ts";
import { editsOf } from "../baseline.ts";
import { changesBetweenOutlines, outlineOf, wholeSteps } from "../outline.ts";
import type { ImplementationJob, PlanVersion } from "./job.ts";

const MAX_SHOWN = 1500;

/** The digest of the amended text. Undefined if the change leaves the merged plan as it is. */
function amendedDigest({ merged, forked, latest }: ImplementationJob): string | undefined {
  if (!merged || !forked || !latest) return undefined;
  const digest = planDigestOf(latest.bytes);
  return [merged, forked].some(({ bytes }) => planDigestOf(bytes) === digest) ? undefined : digest;
}

/** Adds an acceptance for each of these plans that is amended, replacing any earlier one. */
export function withAccepted(acceptances: Acceptance[] | undefined, jobs: ImplementationJob[], by: string) {
  const given = jobs.flatMap((job) => {
    const planDigest = amendedDigest(job);
    return planDigest ? [{ path: job.path, planDigest, by }] : [];
  });
  if (given.length === 0) return acceptances;
  return [...(acceptances ?? []).filter((old) => !given.some(({ path }) => path === old.path)), ...given];
}

/** The job with its accepted text as the plan to verify, if one of the change's commits still has that text. */
export async function asAccepted(job: ImplementationJob, acceptances: Acceptance[] = []) {
  const acceptance = acceptances.find(({ path }) => path === job.path);
  const version = acceptance && amendedDigest(job) && (await versionWith(acceptance.planDigest, job));
  const plan = version ? planIn(version.bytes) : undefined;
  return version && plan ? { ...job, planToVerify: { ...version, plan }, acceptedBy: acceptance.by } : job;
}

async function versionWith(digest: string, { change, latest }: ImplementationJob) {
  if (!latest || planDigestOf(latest.bytes) === digest) return latest;
  for (const { commit, file } of await editsOf(change, latest.path)) {
    const bytes = await change.store.tree(commit).bytesIfAny(file.path);
    if (bytes && planDigestOf(bytes) === digest)
      return { path: file.path, commit, bytes } satisfies PlanVersion;
  }
  return undefined;
}

/** Describes the edits that await acceptance or, if there are none, the edits that were accepted. */
export function amendmentOf(job: ImplementationJob): Pick<Review, "amendment" | "planChanges"> {
  const { forked, latest, planToVerify, acceptedBy } = job;
  const digest = amendedDigest(job);
  const accepted = acceptedBy && planToVerify && "plan" in planToVerify ? planToVerify : undefined;
  const pending = !accepted || planDigestOf(accepted.bytes) !== digest;
  const [old, now] = digest
    ? [(pending && accepted?.plan) || planIn(forked?.bytes), planIn(latest?.bytes)]
    : [];
  if (!old || !now) return {};
  const [oldSteps, newSteps] = [wholeSteps(old), wholeSteps(now)];
  const planChanges = changesBetweenOutlines(outlineOf(old), outlineOf(now), (was = -1, is = -1) =>
    difference(textOf(old, oldSteps[was]), textOf(now, newSteps[is])),
  );
  const [oldRest, newRest] = [textOutside(old, oldSteps), textOutside(now, newSteps)];
  const rest = withoutSpace(oldRest) === withoutSpace(newRest) ? {} : difference(oldRest, newRest);
  const outsideSteps = rest.before || rest.after ? rest : undefined;
  return { planChanges, amendment: { pending, acceptedBy, outsideSteps } };
}

const textOf = ({ lines }: Plan, step: Range | undefined) =>
  step ? lines.slice(step.start - 1, step.end).join("\n") : "";

function textOutside({ lines }: Plan, steps: Range[]): string {
  const ends = [0, ...steps.map(({ end }) => end)];
  return ends.flatMap((end, index) => lines.slice(end, (steps[index]?.start ?? Infinity) - 1)).join("\n");
}

/** A step can be hundreds of lines long, so each side has only the lines that the other lacks. */
function difference(before: string, after: string): { before?: string; after?: string } {
  const only = (text: string, other: string) => {
    const unchanged = unchangedLines(text, other);
    const lines = text.split("\n").filter((line, index) => line.trim() && !unchanged.has(index + 1));
    return clip(lines.join("\n"), MAX_SHOWN) || undefined;
  };
  return { before: only(before, after), after: only(after, before) };
}
