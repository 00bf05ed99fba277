import type { Settings } from "../config/schema.ts";
import { agentPrompt } from "../report/agent-prompt.ts";
import { oneLine } from "../report/escape.ts";
import { summaryLines } from "../report/summary.ts";
import { describeAllUnfinished, describeReview } from "../report/wording.ts";
import { unique } from "../util/collections.ts";
import { count } from "../util/text.ts";
import { isFinished } from "../verdict/coverage.ts";
import { isBlocking, isByModel, isOpen, isSerious, worstFirst } from "../verdict/finding.ts";
import { isAtCap, roundsAfter } from "../verdict/rounds.ts";
import type { Review } from "../verdict/schema.ts";
import { describeBriefly, listForUser, MAX_FINDINGS } from "./listing.ts";
import type { Proposal } from "./proposal.ts";

/**
 * Decides whether a proposed plan goes back to the agent or on to the user, and words both messages. `forAgent` is set
 * only if the plan goes back. After the last round it always goes to the user.
 */
export function outcomeOfRound(
  review: Review,
  proposal: Proposal,
  { "max-rounds": maxRounds, "fail-on": failOn }: Pick<Settings, "max-rounds" | "fail-on">,
) {
  const open = review.findings.filter(isOpen).sort(worstFirst);
  const ids = open.map(({ id }) => id);
  const round = roundsAfter(proposal.rounds, { isRound: true });
  const failsGate = failOn === "changes" ? isSerious : isBlocking;
  // After a failed review, a model's finding may be one that the agent has already fixed.
  const isCurrent = isFinished(review.coverage);
  const blockers = open.filter(
    (finding) =>
      failsGate(finding) && !proposal.shown.includes(finding.id) && (isCurrent || !isByModel(finding)),
  );
  const isSentBack = blockers.length > 0 && failOn !== "never" && !isAtCap(round, maxRounds);
  const rows = [...describeAllUnfinished(review.coverage), ...open.map(describeBriefly)];
  const withRows = (outcome: string) => listForUser(`${describeReview(review)}. ${outcome}`, rows);

  if (isSentBack) {
    const sent = open.slice(0, MAX_FINDINGS);
    const rest =
      open.length > sent.length ? [`${count(open.length - sent.length, "more finding")} will follow.`] : [];
    return {
      forAgent: [
        `plangate reviewed the plan in round ${round} of ${maxRounds}: ${describeReview(review)}. The user has not been asked yet.`,
        agentPrompt([{ ...review, findings: sent }]),
        ...rest,
        "Then present the whole plan again. What stays open goes to the user.",
      ].join("\n\n"),
      forUser: withRows(`The plan went back to the agent (round ${round} of ${maxRounds}).`),
      proposal: { ...proposal, rounds: round, sentBack: unique([...proposal.sentBack, ...ids]) },
    };
  }
  const fixed = isCurrent ? proposal.sentBack.filter((id) => !ids.includes(id)).length : 0;
  const outcome = [
    ...(fixed > 0 ? [`The agent's revisions closed ${count(fixed, "finding")}.`] : []),
    ...(blockers.length > 0 && failOn !== "never"
      ? [`It is still ${review.verdict} after ${count(round, "round")}.`]
      : []),
    ...(rows.length > 0 ? ["You decide:"] : []),
  ];
  const shown = unique([...proposal.shown, ...open.filter(failsGate).map(({ id }) => id)]);
  const summary = review.summary ? summaryLines(review.summary, oneLine) : [];
  const forUser = [withRows(outcome.join(" ")), ...summary].join("\n");
  return { forUser, proposal: { ...proposal, rounds: 0, sentBack: [], shown } };
}
