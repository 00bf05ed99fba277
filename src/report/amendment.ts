import { count, truncated } from "../util/text.ts";
import type { PlanChange, Review } from "../verdict/schema.ts";
import { collapsed, inline, table } from "./escape.ts";

const MAX_ROWS = 20;
const MAX_LINES = 12;
const CHANGES = { added: "new", reworded: "changed", dropped: "dropped" };

type Row = { name: string } & Pick<PlanChange, "before" | "after">;

/** Says which text the code is checked against, and how to accept the new one. */
export function describeAmendment({ plan, amendment }: Review): string {
  const { pending, acceptedBy } = amendment ?? {};
  if (!pending)
    return `${acceptedBy} accepted an amendment of \`${plan}\`, so the code is checked against the new text.`;
  const [again, counted] = acceptedBy ? [" again", `text that ${acceptedBy} accepted`] : ["", "merged text"];
  return `This change amends \`${plan}\`${again}, and the code is still checked against the ${counted}. For the new text to count, comment \`/review-plan accept\`, or give \`plangate verify\` the flag \`--accept\`.`;
}

/** The old and the new lines of each part of the plan that is amended. */
export function amendedParts({ amendment, planChanges = [] }: Review): Row[] {
  const withId = (kind: PlanChange["change"], id: string) =>
    planChanges.find((it) => it.change === kind && it.id === id);
  const steps = planChanges.flatMap(({ change, id, newId, before, after }): Row[] => {
    // A step that was dropped and added under the same id is shown as one replaced step.
    if (change === "added" && withId("dropped", id)) return [];
    const replacement = change === "dropped" && withId("added", id);
    if (replacement) return [{ name: `Step ${id} (replaced)`, before, after: replacement.after }];
    return [{ name: `Step ${id}${newId ? `, now ${newId}` : ""} (${CHANGES[change]})`, before, after }];
  });
  return [
    ...steps,
    ...(amendment?.outsideSteps ? [{ name: "Outside the steps", ...amendment.outsideSteps }] : []),
  ];
}

export function amendmentBlocks(review: Review): string[] {
  if (!review.amendment) return [];
  const parts = truncated<Row>(amendedParts(review), MAX_ROWS, (more) => ({
    name: `and ${count(more, "more part")}`,
  }));
  const rows = parts.map(({ name, before, after }) => [inline(name), cell(before), cell(after)]);
  const sideBySide = rows.length > 0 ? [table(["", "Before", "After"], rows)] : [];
  return [
    inline(describeAmendment(review)),
    (review.amendment.pending ? sideBySide : collapsed("The amendment", sideBySide)).join("\n\n"),
  ].filter(Boolean);
}

function cell(text = ""): string {
  const lines = truncated(text.split("\n"), MAX_LINES, (more) => `and ${count(more, "more line")}`);
  return lines.map(inline).join("<br>");
}
