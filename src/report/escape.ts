// Each function here makes untrusted text safe for one kind of output.

const JOINER = "\u2060";

/** Control and direction characters could redraw a terminal or reorder what is shown. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, " ");
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

export function forLog(text: string): string {
  return withoutCommands(printable(text));
}

/** Defuses workflow commands: the Actions runner obeys `::` at the start of a line, and `##[` anywhere. */
export function withoutCommands(text: string): string {
  return text.replace(/^([^\S\n]*):(?=:)/gm, `$1:${JOINER}`).replaceAll("##[", `##${JOINER}[`);
}

/** Escapes all but the code spans. An invisible joiner breaks mentions and links, as a backslash would not. */
export function inline(text: string): string {
  const escaped = (prose: string) =>
    prose.replace(/[\\`*_~[\]<>&|!$#@]/g, "\\$&").replace(/[@#]|:(?=\/\/)|www(?=\.)/gi, `$&${JOINER}`);
  // A span that touches another backtick is left as prose: the two would merge into a longer delimiter.
  const parts = oneLine(text).split(/(?<!`)`([^`\s][^`]*)`(?!`)/);
  const markdown = parts.map((part, index) => (index % 2 === 1 ? code(part) : escaped(part))).join("");
  // At the start of a line, these characters would begin a list or a horizontal rule.
  return markdown.replace(/^[-=](?=[-= ]*$)|(?:^[-+]|(?<=^\d+)[.)])(?= |$)/, "\\$&");
}

export function code(text: string): string {
  return span(oneLine(text) || JOINER);
}

/** A quotation as a code span for each line. Unlike a fenced block, it wraps where the page is narrow. */
export function quoted(text: string): string {
  const lines = printable(text)
    .replaceAll("\t", "  ")
    .split("\n")
    .map((line) => line.trimEnd())
    .filter(Boolean);
  const indent = lines.reduce(
    (least, line) => Math.min(least, line.search(/[^ ]/)),
    Number.POSITIVE_INFINITY,
  );
  return lines.map((line) => `> ${span(line.slice(indent))}`).join("\\\n");
}

function span(content: string): string {
  const ticks = backticksAround(content, 1);
  const padding = content.includes("`") ? " " : "";
  return `${ticks}${padding}${content}${padding}${ticks}`;
}

export function fenced(text: string, language = ""): string {
  const ticks = backticksAround(text, 3);
  return `${ticks}${language}\n${printable(text)}\n${ticks}`;
}

/** The cells are Markdown. Bars are escaped, since they split a cell even inside a code span. */
export function table(header: string[], rows: string[][]): string {
  const row = (cells: string[]) => `| ${cells.map((cell) => cell.replace(/\\?\|/g, "\\|")).join(" | ")} |`;
  return [row(header), `|${"---|".repeat(header.length)}`, ...rows.map(row)].join("\n");
}

/** `summary` must be trusted text, because it is not escaped. */
export function collapsed(summary: string, blocks: string[]): string[] {
  return blocks.length > 0 ? [`<details><summary>${summary}</summary>`, ...blocks, "</details>"] : [];
}

/** Also encodes parentheses, which would end a Markdown link. */
export function inUrl(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/").replaceAll("(", "%28").replaceAll(")", "%29");
}

function backticksAround(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

export function renderJson(report: object): string {
  // Escapes `##[`, which the Actions runner would obey in a log. The JSON parses the same.
  return `${JSON.stringify(report, null, 2).replaceAll("##[", "##\\u005b")}\n`;
}
