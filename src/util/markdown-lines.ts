import MarkdownIt from "markdown-it";

const HIDDEN_HTML = /^\s*<(?:!--|pre|code|blockquote)/i;

/**
 * Splits Markdown into lines, and gives the indexes of those that match `pattern`. Lines in fenced code, in HTML
 * comments and in HTML `pre`, `code` and `blockquote` blocks are skipped.
 */
export function linesOutsideCode(text: string, pattern: RegExp): { lines: string[]; matching: number[] } {
  const lines = text.replace(/^\ufeff/, "").split(/\r\n?|\n/);
  const candidates = [...lines.keys()].filter((index) => pattern.test(lines[index] ?? ""));
  if (candidates.length === 0) return { lines, matching: [] };
  const shown = new MarkdownIt({ html: true })
    .parse(lines.join("\n"), {})
    .flatMap(({ type, map, content }) =>
      map && (type === "fence" || (type === "html_block" && HIDDEN_HTML.test(content))) ? [map] : [],
    );
  const matching = candidates.filter((index) => !shown.some(([start, end]) => index >= start && index < end));
  return { lines, matching };
}
