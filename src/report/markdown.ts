import { groupBy, unique } from "../util/collections.ts";
import { clip, count } from "../util/text.ts";
import { FACTS } from "../verdict/constants.ts";
import { isByModel, isSerious, outcomeOf, worstFirst } from "../verdict/finding.ts";
import type { Finding, Result, Review } from "../verdict/schema.ts";
import { agentPrompt } from "./agent-prompt.ts";
import { amendmentBlocks } from "./amendment.ts";
import { code, collapsed, fenced, inline } from "./escape.ts";
import { FindingBlocks, findingsTable, type Links } from "./finding-blocks.ts";
import { progressBlocks, stepTable } from "./step-blocks.ts";
import { summaryBlocks } from "./summary.ts";
import {
  describeAttribution,
  describeNotices,
  describeReferenceState,
  describeReferences,
  describeReview,
  describeReviewers,
  describeUnfinished,
  describeWaivers,
  headlineOf,
  subjectOf,
} from "./wording.ts";

/** More would push the table of findings off the first screen. */
const SHOWN_SUMMARIES = 2;
const NAMED_UNFINISHED = 100;
/** Kept free for the headline, the tags, the footer and the note on what was left out. */
const RESERVE = 4000;
const COMMANDS = "With write access, comment `/review-plan dismiss ID REASON` or `/review-plan help`.";

type Outcome = ReturnType<typeof outcomeOf>;

interface MarkdownOptions {
  maxLength?: number;
  links?: Links;
}

/** Shows what an approver needs, then the worst finding. The rest is collapsed, or left out if it does not fit. */
export function renderMarkdown(
  result: Result,
  { maxLength = Number.POSITIVE_INFINITY, links }: MarkdownOptions = {},
): string {
  let room = maxLength - RESERVE;
  let omitted = 0;
  const fitting = (blocks: string[]) =>
    blocks.filter((block) => {
      const fits = block.length < room;
      if (fits) room -= block.length + 2;
      else omitted++;
      return fits;
    });

  const { reviews } = result;
  const rendered = reviews.map((review) => new FindingBlocks(review, links));
  const isAdvisory = ({ blocks }: { blocks: FindingBlocks }) => Number(blocks.review.advisory ?? false);
  const all = rendered
    .flatMap((blocks) => blocks.review.findings.map((finding) => ({ finding, blocks })))
    .sort((a, b) => isAdvisory(a) - isAdvisory(b) || worstFirst(a.finding, b.finding));
  const inState = (state: Outcome) => all.filter(({ finding }) => outcomeOf(finding) === state);
  const closed = (state: Outcome) => inState(state).map(({ finding, blocks }) => blocks.closed(finding));
  const open = inState("open");
  const serious = open.filter(({ finding }) => isSerious(finding));
  const ofPlans = rendered.filter(({ review }) => review.summary);
  const summaries = ofPlans.map((blocks) => summaryBlocks(blocks, ofPlans.length > 1));
  const inFull = (entries: typeof open) =>
    entries.map(({ finding, blocks }) => `---\n\n${blocks.open(finding)}`);

  // Blocks are given room in order of importance, which differs from the order in which they are shown.
  const waivers = fitting(describeWaivers(result).map((text) => `> ${inline(text)}`));
  const notices = fitting(describeNotices(result).map((text) => `> ${inline(text)}`));
  const putOff = fitting(closed("put-off"));
  const overview = fitting(findingsTable(serious));
  const worst = fitting(inFull(serious.slice(0, 1)));
  // If a model refuted a BLOCKER of the fact check, the reader must see that, so it is not collapsed.
  const isFactBlocker = (finding: Finding) => finding.severity === "BLOCKER" && !isByModel(finding);
  const refutedWhere = (isWanted: (finding: Finding) => boolean) =>
    rendered.flatMap((blocks) => blocks.review.refuted.filter(isWanted).map((it) => blocks.refuted(it)));
  const refutedBlockers = fitting(refutedWhere(isFactBlocker));
  const unfinished = fitting(unfinishedBlocks(reviews, links));
  const progress = fitting(rendered.flatMap(progressBlocks));
  const amendments = fitting(reviews.flatMap(amendmentBlocks));
  const aboveTable = fitting(summaries.slice(0, SHOWN_SUMMARIES).flatMap(({ above }) => above));
  const belowTable = fitting(summaries.slice(0, SHOWN_SUMMARIES).flatMap(({ below }) => below));
  const callers = fitting(reviews.flatMap(({ otherCallers = [] }) => otherCallers.map(inline)));
  const dismissed = fitting(closed("dismissed"));
  const exempted = fitting(closed("exempted"));
  const coverage = fitting(reviews.map(coverageBlock));
  const more = fitting(inFull(serious.slice(1)));
  const minor = fitting(inFull(open.filter(({ finding }) => !isSerious(finding))));
  const otherPlans = fitting(
    summaries.slice(SHOWN_SUMMARIES).flatMap(({ above, below }) => [...above, ...below]),
  );
  const files = fitting(summaries.flatMap(({ folded }) => folded));
  const tables = fitting(rendered.flatMap(stepTable));
  const fixed = fitting(closed("fixed"));
  const refuted = fitting(refutedWhere((finding) => !isFactBlocker(finding)));
  const dropped = fitting(reviews.flatMap(droppedBlocks));
  const briefs = fitting(
    reviews.flatMap(({ plan, brief }) => (brief ? [`${code(plan)}\n\n${fenced(brief)}`] : [])),
  );
  const explanations = fitting(reviews.flatMap(explanationBlocks));
  const prompt = fitting(open.length > 0 ? [fenced(agentPrompt(reviews))] : []);

  const { label, reason } = headlineOf(result, { withCause: unfinished.length === 0 });
  const blocks = [
    `### plangate: ${label} — ${inline(clip(reason, 400))}`,
    ...waivers,
    ...notices,
    ...putOff,
    ...unfinished,
    ...aboveTable,
    ...progress,
    ...overview,
    ...amendments,
    ...belowTable,
    ...worst,
    ...(worst.length > 0 ? ["---"] : []),
    ...refutedBlockers,
    ...callers,
    ...collapsed(count(more.length, "more serious finding"), more),
    ...collapsed(count(minor.length, "minor finding"), minor),
    ...collapsed("Files to create and change", files),
    ...collapsed("The other plans", otherPlans),
    ...collapsed("All steps", tables),
    ...collapsed(`${dismissed.length} dismissed`, dismissed),
    ...collapsed(`${exempted.length} exempted`, exempted),
    ...collapsed(`${fixed.length} fixed`, fixed),
    ...collapsed(`${count(refuted.length, "finding")} refuted`, refuted),
    ...collapsed(`${count(dropped.length, "finding")} dropped`, dropped),
    ...collapsed("Prompt for a coding agent", prompt),
    ...collapsed("What was checked", coverage),
    ...collapsed("How each reference was read", explanations),
    ...collapsed("Brief", briefs),
  ];
  if (omitted > 0) {
    const rest = links ? ` See [the run](${links.run}) for the rest.` : "";
    blocks.push(`${count(omitted, "item")} did not fit here.${rest}`);
  }
  if (links) {
    const commands = open.length > 0 ? ` · ${COMMANDS}` : "";
    blocks.push(`<sub>For ${links.head.slice(0, 7)} · [run](${links.run})${commands}</sub>`);
  }
  return `${blocks.join("\n\n")}\n`;
}

/** The comment's text while some reviews are still running. */
export function renderUnderWay(head: string, run: string): string {
  return `### plangate: no verdict yet\n\n[This run](${run}) is reviewing ${head.slice(0, 7)}. If it has stopped, comment \`/review-plan\`: the reviews that it finished are kept.\n`;
}

/** One block for each cause of an unfinished review, however many plans and roles it affected. */
function unfinishedBlocks(reviews: Review[], links: Links | undefined): string[] {
  const all = reviews.flatMap((review) =>
    review.coverage.filter(({ finished }) => !finished).map((entry) => ({ review, entry })),
  );
  const byCause = groupBy(all, ({ entry }) => describeUnfinished({ ...entry, role: undefined }));
  return [...byCause].map(([cause, same]) => {
    const names = unique(
      same.map(({ review: { kind, plan } }) => `${kind === "plan" ? "" : "the code for "}${code(plan)}`),
    );
    const more = names.length > NAMED_UNFINISHED ? ` and ${names.length - NAMED_UNFINISHED} more` : "";
    const failed = same.map(({ entry }) => entry).filter(({ held, reviewer }) => !held && reviewer !== FACTS);
    const who = unique(failed.map(describeAttribution)).join(" and ");
    const text = failed[0] ? `${who} did not finish: ${failed[0].reason}` : cause;
    // The rechecker runs on triage's model.
    const isTriage =
      failed.length > 0 && failed.every(({ role }) => role === "refuter" || role === "rechecker");
    const retry = links ? "Comment `/review-plan` to try again" : "Run it again";
    const remedy = isTriage
      ? `\n\n${retry}, or name another model under \`roles.refuter\` in the config.`
      : "";
    return `**Not reviewed:** ${names.slice(0, NAMED_UNFINISHED).join(", ")}${more}, ${inline(text)}${remedy}`;
  });
}

function droppedBlocks({ dropped }: Review): string[] {
  return dropped.map(({ severity, title, reason }) => `- ${severity}: ${inline(title)} (${inline(reason)})`);
}

function explanationBlocks({ plan, explanations = [] }: Review): string[] {
  return explanations.map(
    ({ file = plan, line, subject, state, why }) =>
      `- ${code(`${file}:${line}`)} ${describeReferenceState(state)}: ${code(subject)}. ${inline(why)}`,
  );
}

function coverageBlock(review: Review): string {
  const [facts = "", ...models] = describeReviewers(review);
  const unread = review.kind === "plan" ? "the plan's reasoning" : "the code";
  return [
    `${subjectOf(review, code)}: ${describeReview(review)}`,
    `- References: ${describeReferences(review)}`,
    `- Reviewed by: ${inline(facts)}${models.length === 0 ? `. No model read ${unread}.` : ""}`,
    ...models.map((row) => `  - ${inline(row)}`),
    ...review.notes
      .filter((note) => !review.otherCallers?.includes(note))
      .map((note) => `- Note: ${inline(note)}`),
  ].join("\n");
}
