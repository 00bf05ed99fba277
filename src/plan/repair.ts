/** Matches a line that opens or closes a fenced block. Captures the indent, the backticks and the language. */
const FENCE = /^(\s*)(`{3,})([^`]*)$/;
/** Matches a line that starts with an XML tag, such as `<task>`. */
const TAG_LINE = /^\s*<(\/?)([a-z][a-z_]*)(?: [^<>]*)?>/;
/**
 * Matches hidden or struck text, such as `<!-- … -->` or `<del>`. Only a comment that opens a line spans paragraphs.
 */
const HIDDEN = new RegExp(
  [
    /^ *<!--.*?(?:-->|(?!.))|(?<!`)<!--(?:(?!<!--|\n\n).)*?-->/,
    /(?<!`)<(del|s|strike)>(?:(?!<\1>).)*?<\/\1>|(?<!`)<[?!][a-z][^<>]*>/,
    // These match MDX comments, AsciiDoc comments and link definitions.
    /^ *\{ *\/\*(?:(?!\{ *\/\*).)*?\*\/\s*\}|^\/{4,} *$.*?^\/{4,}|^\/\/[^\n]*/,
    /^ *\[[^\]\n]+\]: +(?:#[^\n]*|\S+ +["'(][^\n]*)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gims",
);

/** Fixes what makes a Markdown parser take code or a comment for prose, or the reverse. Lines keep their numbers. */
export function repairMarkdown(original: string[]): string[] {
  const lines = widenNestingFences(original);
  let fenceLength = 0;
  const isCode = lines.map((line) => {
    const [wasOpen, ticks] = [fenceLength > 0, FENCE.exec(line)?.[2]?.length ?? 0];
    if (ticks > 0 && ticks >= fenceLength) fenceLength = wasOpen ? 0 : ticks;
    return wasOpen && fenceLength > 0;
  });
  // Each line of code becomes "-" for now. If the "-" survives, the line is outside any comment, and is restored.
  const text = lines.map((line, index) => (isCode[index] ? "-" : line)).join("\n");
  const shown = text.replace(HIDDEN, (hidden) => hidden.replace(/[^\n]/g, "")).split("\n");
  return dedentTagged(shown, isCode).map((line, index) =>
    line && isCode[index] ? (lines[index] ?? "") : line,
  );
}

/** Lengthens a fence that contains fences of its own length, because Markdown would end it at the first of them. */
function widenNestingFences(original: string[]): string[] {
  const lines = [...original];
  let outer: { index: number; length: number; depth: number; nests: boolean } | undefined;
  original.forEach((line, index) => {
    const [, , ticks, info = ""] = FENCE.exec(line) ?? [];
    if (!ticks || (outer && ticks.length < outer.length)) return;
    if (!outer) outer = { index, length: ticks.length, depth: 1, nests: false };
    else if (info.trim() && /`(?:md|mdx|markdown|text)?\s*$/.test(original[outer.index] ?? ""))
      outer = { ...outer, depth: outer.depth + 1, nests: true };
    else if (!info.trim() && --outer.depth === 0) {
      for (const at of outer.nests ? [outer.index, index] : [])
        lines[at] = original[at]?.replace("```", "``````") ?? "";
      outer = undefined;
    }
  });
  return lines;
}

/** Removes the indent inside XML task tags, which would stop Markdown from recognising lists and fences. */
function dedentTagged(lines: string[], isCode: boolean[]): string[] {
  let inTask = false;
  let margin: number | undefined;
  return lines.map((line, index) => {
    const [, closing, tag] = TAG_LINE.exec(line) ?? [];
    if (tag === "task" || tag === "feature") inTask = !closing;
    if (!inTask || isCode[index] || line.trim() === "") return line;
    if (FENCE.test(line)) return line.trimStart();
    const indent = line.search(/\S/);
    margin = tag ? undefined : Math.min(margin ?? indent, indent);
    return line.slice(margin ?? indent);
  });
}
