import { agentPrompt } from "../report/agent-prompt.ts";
import { oneLine } from "../report/escape.ts";
import { describeAllUnfinished, describeReview } from "../report/wording.ts";
import { unique } from "../util/collections.ts";
import { clip, count, truncated } from "../util/text.ts";
import { isFinished } from "../verdict/coverage.ts";
import { isBlocking, isByModel, isOpen, worstFirst } from "../verdict/finding.ts";
import type { Review } from "../verdict/schema.ts";
import type { Memory } from "./memory.ts";

/** The agents cut a hook's long output, or move it to a file. */
const MAX_FINDINGS = 10;
const MAX_LINE_LENGTH = 300;

export interface Round {
  /** Set if the plan goes back. */
  forAgent?: string;
  forPerson: string;
  memory: Memory;
}

/** Decides who gets the plan next. The review that is the last of `maxRounds` always goes to the person. */
export function roundAfter(review: Review, memory: Memory, maxRounds: number): Round {
  const open = review.findings.filter(isOpen).sort(worstFirst);
  const ids = open.map(({ id }) => id);
  const round = memory.rounds + 1;
  // After a failed review, a model's finding may be one that the agent has already fixed.
  const isCurrent = isFinished(review.coverage);
  const blockers = open.filter(
    (finding) =>
      isBlocking(finding) && !memory.shown.includes(finding.id) && (isCurrent || !isByModel(finding)),
  );
  const isSentBack = blockers.length > 0 && round < maxRounds;
  const rows = [
    ...describeAllUnfinished(review.coverage),
    ...open.map(({ severity, line, title }) => `${severity}, line ${line}: ${title}`),
  ].map((row) => `- ${clip(oneLine(row), MAX_LINE_LENGTH)}`);
  const withRows = (outcome: string) =>
    [
      `plangate: ${describeReview(review)}. ${outcome}`.trim(),
      ...truncated(rows, MAX_FINDINGS, (more) => `- and ${more} more`),
    ].join("\n");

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
    ...(blockers.length > 0 ? [`It is still NO-GO after ${count(round, "round")}.`] : []),
    ...(rows.length > 0 ? ["You decide:"] : []),
  ];
  const shown = unique([...memory.shown, ...open.filter(isBlocking).map(({ id }) => id)]);
  return { forPerson: withRows(outcome.join(" ")), memory: { ...memory, rounds: 0, sentBack: [], shown } };
}
