// Keeps a review comment on the diff for each serious finding. Each run derives them all from its result, so the next
// run repairs a failed write.

import { explainFailure, httpStatusOf, ignoreNotFound } from "../forge/errors.ts";
import type { ReviewComment } from "../forge/forge.ts";
import { MARKER_START } from "../forge/markers.ts";
import { pathsOf, recordsIn } from "../ledger/ledger.ts";
import { isRefuted } from "../ledger/lifecycle.ts";
import type { StoredState } from "../ledger/schema.ts";
import { meaningfulLines } from "../plan/edits.ts";
import { renderClosedThread, renderOpenThread, renderUnreportedThread } from "../report/thread.ts";
import { annotationsOf, placeOf, shownEvidenceOf } from "../report/wording.ts";
import { groupBy, memoize, once } from "../util/collections.ts";
import { digest } from "../util/text.ts";
import { isFinished } from "../verdict/coverage.ts";
import { isOpen } from "../verdict/finding.ts";
import type { Finding, Result, Review } from "../verdict/schema.ts";
import { ownAmong } from "./comments.ts";
import type { ActionContext } from "./context.ts";

/** Each review comment sends a notification, and GitHub limits how fast they may be created. */
const MAX_OPEN = 20;

const markerOf = ({ body }: ReviewComment) => body.split(/\r?\n/, 1)[0] ?? "";

export async function updateThreads(
  { result, state }: { result: Result; state?: StoredState },
  pull: number,
  head: string,
  { api, warn }: ActionContext,
): Promise<void> {
  // A failed or skipped run says nothing about the findings.
  if (result.error || result.skipped) return;
  const prefix = `${MARKER_START}-thread:${encodeURIComponent(api.jobName)}:`;
  const read = async () =>
    (await ownAmong(await api.reviewComments(pull), api))
      .filter(({ body }) => body.startsWith(prefix))
      .sort((a, b) => a.id - b.id);
  const diff = once(() => api.linesInDiff(pull));
  const records = state ? recordsIn(state.ledger) : [];
  /** The start of a plan's markers, for each path that the plan has had. The current path comes first. */
  const prefixesOf = memoize((plan: string) =>
    [plan, ...records.filter(({ path }) => path === plan).flatMap(pathsOf)].map(
      (path) => prefix + digest(path, 8),
    ),
  );
  const markersOf = ({ id }: Finding, plan: string) => prefixesOf(plan).map((start) => `${start}:${id} -->`);
  // GitHub may refuse one comment and accept the others. Any other failure would recur for each, so it is thrown.
  const ifRefused = (error: unknown) => {
    if (httpStatusOf(error) !== 422) throw error;
    warn(explainFailure(error, "write a review comment"));
  };

  async function openText(finding: Finding, review: Review, at: { path: string; line?: number }) {
    const { suggestion } = finding;
    const { path, line } = placeOf(finding, review);
    // A suggestion replaces the line that the comment is on, whatever that says.
    const fits =
      suggestion &&
      at.path === path &&
      at.line === line &&
      (await diff()).get(path)?.get(line) === suggestion.before;
    return renderOpenThread(finding, review, fits ? suggestion.after : undefined);
  }

  let threads = await read();
  const markers = new Set(threads.map(markerOf));
  const serious = annotationsOf(result.reviews).filter(({ shownSeverity }) => shownSeverity !== "MINOR");
  const before = markers.size;
  for (const { finding, review, path, line } of serious.slice(0, MAX_OPEN)) {
    const own = markersOf(finding, review.plan);
    if (own.some((marker) => markers.has(marker))) continue;
    const shown = (await diff()).get(path);
    if (!shown) continue;
    const text = shown.get(line);
    const isOnLine = text !== undefined && (!review.planCommit || isSameLine(finding, line, text));
    const place = { path, line: isOnLine ? line : undefined };
    const body = `${own[0]}\n${await openText(finding, review, place)}`;
    markers.add(own[0] ?? "");
    await api.createReviewComment(pull, head, { ...place, body }).catch(ifRefused);
  }
  // A concurrent run may have created the same comments, so they are read again to find duplicates.
  if (markers.size > before) threads = await read();

  const reported = result.reviews.flatMap((review) =>
    [...review.findings, ...review.refuted].map((finding) => ({ finding, review })),
  );
  const isWhole = result.reviews.every(({ coverage }) => isFinished(coverage));
  for (const [marker, [thread, ...copies]] of groupBy(threads, markerOf)) {
    for (const copy of copies.filter(({ hasReplies }) => !hasReplies))
      await api.deleteReviewComment(pull, copy).catch(ignoreNotFound);
    const isMarked = (finding: Finding, plan: string) => markersOf(finding, plan).includes(marker);
    const { finding, review } = reported.find((it) => isMarked(it.finding, it.review.plan)) ?? {};
    if (!thread || !(finding || isWhole)) continue;
    const stored = records
      .flatMap(({ path, findings, refuted }) =>
        [...findings, ...refuted].filter((old) => isMarked(old, path)),
      )
      .at(-1);
    // If the finding was already closed when its plan was removed, its comment keeps its text.
    if (!finding && stored && (!isOpen(stored) || isRefuted(stored))) continue;
    const text =
      finding && review
        ? isOpen(finding) && !review.refuted.includes(finding)
          ? await openText(finding, review, thread)
          : renderClosedThread(finding)
        : renderUnreportedThread(stored);
    const body = `${marker}\n${text}`;
    if (body !== thread.body)
      await api.updateReviewComment(thread.id, body).catch(ignoreNotFound).catch(ifRefused);
  }
}

/** Whether the diff's line is the finding's. A merged plan's lines are the base branch's, and may have moved. */
function isSameLine(finding: Finding, line: number, text: string): boolean {
  const quoted = shownEvidenceOf(finding).find((item) => item.kind === "plan" && item.line === line);
  const [ours, theirs] = [quoted?.text, text].map((one) => meaningfulLines(one?.trim() ?? "")[0]);
  // A finding on code is placed at a quotation from the head.
  return ours === theirs || finding.evidence.some((item) => item.kind === "quote" && item.line === line);
}
