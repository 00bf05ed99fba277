import type { Settings } from "../config/schema.ts";
import { agentPrompt } from "../report/agent-prompt.ts";
import { oneLine } from "../report/escape.ts";
import { summaryLines } from "../report/summary-wording.ts";
import { describeAllUnfinished, describeReview } from "../report/wording.ts";
import { unique } from "../util/collections.ts";
import { count } from "../util/text.ts";
import { isFinished } from "../verdict/coverage.ts";
import { isBlocking, isByModel, isOpen, isSerious, worstFirst } from "../verdict/finding.ts";
import { isAtCap, roundsAfter } from "../verdict/rounds.ts";
import type { Review } from "../verdict/schema.ts";
import { describeBriefly, listForPerson, MAX_FINDINGS } from "./listing.ts";
import type { Memory } from "./memory.ts";

export interface Round {
  /** Set if the plan goes back. */
  forAgent?: string;
  forPerson: string;
  memory: Memory;
}

/**
 * Decides whether a proposed plan goes back to the agent or on to the user. After the last round it goes to the user.
 */
export function roundAfter(
  review: Review,
  memory: Memory,
  { "max-rounds": maxRounds, "fail-on": failOn }: Pick<Settings, "max-rounds" | "fail-on">,
): Round {
  const open = review.findings.filter(isOpen).sort(worstFirst);
  const ids = open.map(({ id }) => id);
  const round = roundsAfter(memory.rounds, { isRound: true });
  const closesGate = failOn === "changes" ? isSerious : isBlocking;
  // After a failed review, a model's finding may be one that the agent has already fixed.
  const isCurrent = isFinished(review.coverage);
  const blockers = open.filter(
    (finding) =>
      closesGate(finding) && !memory.shown.includes(finding.id) && (isCurrent || !isByModel(finding)),
  );
  const isSentBack = blockers.length > 0 && failOn !== "never" && !isAtCap(round, maxRounds);
  const rows = [...describeAllUnfinished(review.coverage), ...open.map(describeBriefly)];
  const withRows = (outcome: string) => listForPerson(`${describeReview(review)}. ${outcome}`, rows);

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
      forPerson: withRows(`The plan went back to the agent (round ${round} of ${maxRounds}).`),
      memory: { ...memory, rounds: round, sentBack: unique([...memory.sentBack, ...ids]) },
    };
  }
  const fixed = isCurrent ? memory.sentBack.filter((id) => !ids.includes(id)).length : 0;
  const outcome = [
    ...(fixed > 0 ? [`The agent's revisions closed ${count(fixed, "finding")}.`] : []),
    ...(blockers.length > 0 && failOn !== "never"
      ? [`It is still ${review.verdict} after ${count(round, "round")}.`]
      : []),
    ...(rows.length > 0 ? ["You decide:"] : []),
  ];
  const shown = unique([...memory.shown, ...open.filter(closesGate).map(({ id }) => id)]);
  const summary = review.summary ? summaryLines(review.summary, oneLine) : [];
  const forPerson = [withRows(outcome.join(" ")), ...summary].join("\n");
  return { forPerson, memory: { ...memory, rounds: 0, sentBack: [], shown } };
}
