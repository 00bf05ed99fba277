const FENCE = /^(\s*)(`{3,})([^`]*)$/;
const TAG_LINE = /^\s*<(\/?)([a-z][a-z_]*)(?: [^<>]*)?>/;

/** The opening and the end of the comments of MDX and AsciiDoc, and of the one that Markdown hides as a link. */
const COMMENTS: [RegExp, RegExp][] = [
  [/^\s*\{\s*\/\*/, /\*\/\s*\}/],
  [/^\/{4,}\s*$/, /^\/{4,}\s*$/],
  [/^(?:\/\/|\[(?:\/\/|comment)\]: )/, /$/],
];

/** Fixes what makes a Markdown parser take code or a comment for prose, or the reverse. Lines keep their numbers. */
export function repairMarkdown(lines: string[]): string[] {
  return dedentTagged(withoutComments(widenNestingFences(lines)));
}

function withoutComments(original: string[]): string[] {
  const lines = [...original];
  const lastEnds = COMMENTS.map(([, end]) => lines.findLastIndex((line) => end.test(line)));
  let fenceLength = 0;
  let end: RegExp | undefined;
  original.forEach((line, index) => {
    const ticks = end ? 0 : (FENCE.exec(line)?.[2]?.length ?? 0);
    if (ticks > 0 && ticks >= fenceLength) fenceLength = fenceLength > 0 ? 0 : ticks;
    if (fenceLength > 0) return;
    let rest = line;
    if (!end) {
      const kind = COMMENTS.findIndex(([opening]) => opening.test(line));
      const [opening, closing] = COMMENTS[kind] ?? [];
      rest = opening ? line.replace(opening, "") : line;
      // One that never ends must not hide the rest of the plan.
      if (!closing?.test(rest) && (lastEnds[kind] ?? 0) <= index) return;
      end = closing;
    }
    const found = end?.exec(rest);
    lines[index] = found ? rest.slice(found.index + found[0].length) : "";
    if (found) end = undefined;
  });
  return lines;
}

/** A fence that holds fences of its own length would end at the first of them. */
function widenNestingFences(original: string[]): string[] {
  const lines = [...original];
  let outer: { index: number; length: number; depth: number; nests: boolean } | undefined;
  original.forEach((line, index) => {
    const [, , ticks, info = ""] = FENCE.exec(line) ?? [];
    if (!ticks) return;
    if (!outer) outer = { index, length: ticks.length, depth: 1, nests: false };
    else if (ticks.length < outer.length) return;
    else if (info.trim() && holdsMarkdown(original[outer.index]))
      outer = { ...outer, depth: outer.depth + 1, nests: true };
    else if (!info.trim() && --outer.depth === 0) {
      if (outer.nests)
        for (const at of [outer.index, index]) lines[at] = original[at]?.replace("```", "``````") ?? "";
      outer = undefined;
    }
  });
  return lines;
}

function holdsMarkdown(opening = ""): boolean {
  return /`(?:md|mdx|markdown|text)?\s*$/.test(opening);
}

/** Text inside XML task tags is indented for looks, which Markdown would not read as lists and fences. */
function dedentTagged(lines: string[]): string[] {
  let inTask = false;
  let fenceLength = 0;
  let margin: number | undefined;
  return lines.map((line) => {
    const ticks = FENCE.exec(line)?.[2]?.length ?? 0;
    if (ticks > 0 && ticks >= fenceLength) {
      fenceLength = fenceLength > 0 ? 0 : ticks;
      return inTask ? line.trimStart() : line;
    }
    if (fenceLength > 0) return line;
    const [, closing, tag] = TAG_LINE.exec(line) ?? [];
    if (tag === "task" || tag === "feature") inTask = !closing;
    if (!inTask || line.trim() === "") return line;
    const indent = line.search(/\S/);
    margin = tag ? undefined : Math.min(margin ?? indent, indent);
    return line.slice(margin ?? indent);
  });
}
