import { plansNamed } from "../../ledger/dismissals.ts";
import { outcomesOfDispute } from "../../report/dispute.ts";
import { inline } from "../../report/escape.ts";
import { FindingBlocks, type Links } from "../../report/finding-blocks.ts";
import type { Dispute } from "../../review/options.ts";
import { entriesThatFit } from "../../util/text.ts";
import type { Review } from "../../verdict/schema.ts";
import type { Command } from "./parse.ts";
import type { CommandComment } from "./queue.ts";

/** The limit for each dispute, since up to 20 of them share one reply. */
const REPLY_LENGTH = 3000;

const isAnswerTo = (id: string, argument: string) => (review: Review) =>
  review.disputes?.some((answer) => answer.id === id && answer.argument === argument);

/** The disputes in `comments` that no review has answered yet. */
export function disputesIn(comments: CommandComment[], disputeReviews: Review[] = []): Dispute[] {
  return comments.flatMap(({ author: by, commands }) =>
    commands.flatMap((command) => {
      if (command.kind !== "dispute") return [];
      const { plan, argument } = command;
      const [id] = command.ids;
      return reviewsNamed(plan, disputeReviews).some(isAnswerTo(id, argument))
        ? []
        : [{ id, plan, by, argument }];
    }),
  );
}

/** The reply as Markdown. Empty if no review has the finding. */
export function replyToDispute(
  { ids: [id], plan, argument }: Command & { kind: "dispute" },
  reviews: Review[],
  disputeReviews: Review[] = [],
  links?: Links,
): string {
  const answered = reviewsNamed(plan, disputeReviews).filter(isAnswerTo(id, argument));
  const outcomes = outcomesOfDispute(
    id,
    argument,
    answered.length > 0 ? answered : reviewsNamed(plan, reviews),
  );
  const texts = outcomes.map(({ text }) => inline(text));
  const evidence = outcomes.flatMap(({ review, evidence }) =>
    evidence.map((item) => new FindingBlocks(review, links).evidence(item)),
  );
  return entriesThatFit([...texts, ...evidence], REPLY_LENGTH).join("\n\n");
}

export function reviewsNamed(name: string | undefined, reviews: Review[]): Review[] {
  const plans = reviews.map((review) => ({ path: review.plan, review }));
  return plansNamed(name, plans).map(({ review }) => review);
}
