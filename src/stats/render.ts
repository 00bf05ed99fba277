import { code, fenced, inline, oneLine, table, withoutCommands } from "../report/escape.ts";
import type { Paint } from "../report/terminal.ts";
import type { Stats } from "./count.ts";
import { headlinesOf, notesOf, OUTCOME_LABELS, type Table, tablesOf, titleOf } from "./wording.ts";

const describeMore = ({ more }: Table) => (more ? [`The JSON has ${more} more.`] : []);

export function renderStatsText(stats: Stats, paint: Paint): string {
  const blocks = [
    [paint("bold", oneLine(titleOf(stats))), ...headlinesOf(stats)],
    ...tablesOf(stats).map((one) => {
      const [header = "", ...rows] = aligned([one.header, ...one.rows]);
      return [paint("bold", one.title), paint("dim", header), ...rows, ...describeMore(one)];
    }),
    notesOf(stats).map((note) => paint("yellow", oneLine(note))),
  ];
  const text = blocks.flatMap((lines) => lines.join("\n") || []).join("\n\n");
  return withoutCommands(`${text}\n`);
}

/** Aligns the first column to the left, and the figures to the right. */
function aligned(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(oneLine));
  const widthOf = (column: number) => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  return cells.map((row) =>
    row.map((cell, column) => `  ${cell[column === 0 ? "padEnd" : "padStart"](widthOf(column))}`).join(""),
  );
}

export function renderStatsMarkdown(stats: Stats): string {
  const list = (sentences: string[]) => sentences.map((text) => `- ${inline(text)}`).join("\n");
  const notes = notesOf(stats);
  const blocks = [
    `## ${inline(titleOf(stats))}`,
    list(headlinesOf(stats)),
    ...chartOf(stats),
    ...tablesOf(stats).flatMap((one) => [
      `### ${one.title}`,
      table(
        one.header,
        one.rows.map(([name = "", ...figures]) => [one.hasNames ? code(name) : name, ...figures.map(inline)]),
      ),
      ...describeMore(one),
    ]),
    ...(notes.length > 0 ? ["### What the figures leave out", list(notes)] : []),
  ];
  return withoutCommands(`${blocks.join("\n\n")}\n`);
}

/** A pie chart. Its labels are constants, so no untrusted text reaches Mermaid. */
function chartOf({ seriousFindings, pullRequests }: Stats): string[] {
  const [title, all] =
    seriousFindings.total > 0
      ? ["Serious findings", OUTCOME_LABELS.map(([key, label]) => [label, seriousFindings[key]] as const)]
      : ["Pull requests", Object.entries(pullRequests.verdicts)];
  const slices = all.flatMap(([label, amount]) => (amount > 0 ? `  "${label}" : ${amount}` : []));
  return slices.length > 0
    ? [fenced(["pie showData", `  title ${title}`, ...slices].join("\n"), "mermaid")]
    : [];
}
