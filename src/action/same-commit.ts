// A status belongs to a commit, and several pull requests can have that commit as their head. Opening another pull
// request on it must not replace a failure with a pass.

import type { Ledger, ReviewRecord } from "../ledger/schema.ts";
import { flatMapAsync, unique } from "../util/collections.ts";
import { messageOf } from "../util/errors.ts";
import type { ActionContext } from "./context.ts";
import { type PullRequest, readPullRequest } from "./pull-request.ts";
import { lastOfOtherPulls, type Status } from "./statuses.ts";
import { ledgerOfPull } from "./stored.ts";

/** Each other pull request costs two API calls. */
const MAX_OTHERS = 10;

/** On a new head, copies other pull requests' records of the plans that this one has not reviewed. */
export async function withRecordsOfOtherPulls(
  own: Ledger,
  pull: PullRequest,
  context: ActionContext,
): Promise<Ledger> {
  if (own.reported?.head === pull.head) return own;
  // If a push came before the first run, the other pull requests may be on the previous head.
  const { before, pull_request: event } = context.github.payload;
  const heads = unique([pull.head, ...(own.reported ? [] : [event?.head?.sha, before])]).filter(Boolean);
  const statuses = await flatMapAsync(heads, (sha) => context.statusOn(sha).atStart());
  let ledger = own;
  for (const [number] of lastOfOtherPulls(statuses, pull.number).slice(0, MAX_OTHERS)) {
    const theirs = await ledgerOfPull(context.api, number);
    if (theirs) ledger = withRecordsOf(theirs, ledger);
  }
  return ledger;
}

function withRecordsOf(theirs: Ledger, ours: Ledger): Ledger {
  const joined = <R extends ReviewRecord>(own: R[] = [], others: R[] = []) => [
    ...own,
    ...others
      .filter(({ path }) => !own.some((record) => record.path === path))
      .map((it) => ({ ...it, spent: undefined })),
  ];
  const known = [...ours.plans, ...(ours.implementations ?? [])].map(({ path }) => path);
  return {
    ...ours,
    plans: joined(ours.plans, theirs.plans),
    implementations: joined(ours.implementations, theirs.implementations),
    dismissals: [...theirs.dismissals.filter(({ plan = "" }) => !known.includes(plan)), ...ours.dismissals],
    named: unique([...ours.named, ...theirs.named]),
    acceptances: ours.acceptances ?? theirs.acceptances,
    issues: ours.issues ?? theirs.issues,
    tests: ours.tests ?? theirs.tests,
  };
}

/** Another pull request's status, which the commit must keep although this pull request passes. */
export interface OtherStatus extends Pick<Status, "gate" | "description"> {
  url?: string;
  notice?: string;
}

/**
 * The status of another open pull request with this head, if it has not passed, or names a waiver where ours has none.
 * A look-up that fails counts as a failure.
 */
export async function statusOfOthers(
  pull: PullRequest,
  hasWaiver: boolean,
  context: ActionContext,
): Promise<OtherStatus | undefined> {
  try {
    const statuses = await context.statusOn(pull.head).now();
    let waived: OtherStatus | undefined;
    for (const [number, last] of lastOfOtherPulls(statuses, pull.number).slice(0, MAX_OTHERS)) {
      const other = await readPullRequest(context.api, number, { isOwn: false });
      if (other.isClosed || other.head !== pull.head) continue;
      // A pass is not posted while another pull request fails, so the comment may be newer than the status.
      const { reported } = (await ledgerOfPull(context.api, number)) ?? {};
      const { gate = last.gate, status = last.description } = reported?.head === pull.head ? reported : {};
      const notice = `Pull request ${number} has the same commit and has not passed, so the commit keeps that status. Fix or close that pull request, then comment \`/review-plan\` here.`;
      if (gate !== "open") return { gate, description: status, url: last.url, notice };
      if (reported?.hasWaiver && !hasWaiver) waived ??= { gate, description: status, url: last.url };
    }
    return waived;
  } catch (error) {
    const notice = `It is not known whether another pull request has failed on this commit. ${messageOf(error)}`;
    return {
      gate: "incomplete",
      description: "INCOMPLETE: the commit's other statuses could not be checked. Run it again",
      notice,
    };
  }
}
