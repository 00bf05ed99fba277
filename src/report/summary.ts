import { groupBy } from "../util/collections.ts";
import { nameOf } from "../util/paths.ts";
import { clip, count, truncated } from "../util/text.ts";
import { FACTS } from "../verdict/constants.ts";
import type { Point, Summary } from "../verdict/schema.ts";
import { code, inline } from "./escape.ts";
import type { FindingBlocks } from "./finding-blocks.ts";

// Renders a plan's summary as Markdown or as plain text. A `Style` says how a format shows and escapes the parts.

interface Style {
  text(untrusted: string): string;
  path(path: string): string;
  strong(text: string): string;
  place(point: Point): string;
}

const MAX_DELETIONS = 20;
const MAX_NAMED = 8;
/** More files would push the table of findings off the first screen. */
const MAX_SHOWN_FILES = 8;
const MAX_FILES = 100;
const STEP_CHANGES = { added: "new", reworded: "changed", dropped: "gone" };

const inWords = (items: string[]) =>
  [items.slice(0, -1).join(", "), ...items.slice(-1)].filter(Boolean).join(" and ");
const atMost = (items: string[], most: number) => truncated(items, most, (more) => `${more} more`);
const areOf = (amount: number) => (amount === 1 ? "is" : "are");
const describePoint = (point: Point, style: Style) =>
  `${style.text(point.text.replace(/\.$/, ""))} (${style.place(point)}).`;

/** The goal and the size of the work, with each deletion named. Empty if nothing is known. */
function describeScope({ goal, steps, files, reviewer }: Summary, style: Style): string {
  const [created, changed] = [files.create.length, files.change.length];
  const deleted = files.delete.map((path) => style.path(clip(path, 200)));
  const work = inWords([
    ...(created > 0 ? [`creates ${count(created, "file")}`] : []),
    ...(changed > 0 ? [`changes ${created > 0 ? changed : count(changed, "file")}`] : []),
    ...(deleted.length > 0 ? [style.strong(`deletes ${inWords(atMost(deleted, MAX_DELETIONS))}`)] : []),
  ]);
  const caveat = work && reviewer === FACTS ? ", as far as can be told with no model" : "";
  const size = steps > 0 ? [count(steps, "step"), work].filter(Boolean).join("; ") : work && `It ${work}`;
  return [goal && style.text(goal), size && `${size}${caveat}.`].filter(Boolean).join(" ");
}

const describeMigrations = ({ migrations }: Summary, style: Style) =>
  migrations.map((point) => `${style.strong("Migration:")} ${describePoint(point, style)}`);

/** The files to create and to change, and those to delete if `describeScope` has no room for them all. */
function describeFiles({ files }: Summary, style: Style, most: number): string[] {
  const deleted = files.delete.slice(MAX_DELETIONS);
  return Object.entries({ Creates: files.create, Changes: files.change, "Also deletes": deleted })
    .filter(([, paths]) => paths.length > 0)
    .map(([action, paths]) => {
      const shown = paths.map((path) => style.path(clip(path, 200)));
      return `${action} ${inWords(atMost(shown, most))}.`;
    });
}

/** A heading and a numbered list, or nothing. */
function describeChoices({ decisions }: Summary, style: Style): string[] {
  const rows = decisions.map((point, index) => `${index + 1}. ${describePoint(point, style)}`);
  return rows.length > 0 ? [style.strong("For you to decide"), ...rows] : [];
}

function describeLastRound({ sinceLastRound: since }: Summary, style: Style): string[] {
  if (!since) return [];
  const steps = [...groupBy(since.steps, ({ change }) => change)].map(([change, same]) => {
    const ids = same.map(({ id, newId = id }) => style.text(newId));
    const name = `${change === "dropped" ? "the former " : ""}step${ids.length > 1 ? "s" : ""}`;
    return `${name} ${inWords(atMost(ids, MAX_NAMED))} ${areOf(ids.length)} ${STEP_CHANGES[change]}`;
  });
  const findings = (["fixed", "new"] as const).flatMap((state) =>
    since[state] > 0 ? `${count(since[state], "finding")} ${areOf(since[state])} ${state}` : [],
  );
  const changes = [...steps, ...findings].join("; ") || "the plan was edited, but no step or finding is new";
  return [`Since the last round: ${changes}.`];
}

/** The whole summary as lines of plain text. `text` makes untrusted text safe where they are shown. */
export function summaryLines(summary: Summary, text: Style["text"], strong: Style["strong"] = String) {
  const style: Style = {
    text,
    strong,
    path: (path) => `\`${text(path)}\``,
    place: ({ file, line }) => (file ? `${text(file)}:${line}` : `line ${line}`),
  };
  return [
    describeScope(summary, style),
    ...describeMigrations(summary, style),
    ...describeFiles(summary, style, MAX_NAMED),
    ...describeChoices(summary, style),
    ...describeLastRound(summary, style),
  ].filter(Boolean);
}

/** The blocks above the table of findings, below it, and collapsed. `isNamed` adds the plan's path to them. */
export function summaryBlocks(blocks: FindingBlocks, isNamed: boolean) {
  const { plan, summary } = blocks.review;
  if (!summary) return { above: [], below: [], folded: [] };
  const style: Style = {
    text: inline,
    path: code,
    strong: (text) => `**${text}**`,
    place: (point) =>
      blocks.inPlan(point, point.file ? code(`${nameOf(point.file)}:${point.line}`) : `line ${point.line}`),
  };
  const named = (text: string) => (isNamed ? `${code(plan)}: ${text}` : text);
  const scope = describeScope(summary, style);
  const { create, change } = summary.files;
  const isShort = create.length + change.length <= MAX_SHOWN_FILES;
  const files = describeFiles(summary, style, MAX_FILES);
  const [heading, ...choices] = describeChoices(summary, style);
  return {
    above: [
      ...(scope ? [named(scope)] : []),
      ...describeMigrations(summary, style),
      ...(isShort && files.length > 0 ? [files.join(" ")] : []),
    ],
    below: [
      ...(heading ? [`${named(heading)}\n\n${choices.join("\n")}`] : []),
      ...describeLastRound(summary, style).map(named),
    ],
    folded: isShort ? [] : files.map(named),
  };
}
