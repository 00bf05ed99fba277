import { isPair, LineCounter, parseDocument, visit } from "yaml";
import { markdown, textsOf } from "./inline.ts";
import type { Passage } from "./passage.ts";

/** How many lines the front matter takes, including both `---` lines. */
export function frontMatterLength(lines: string[]): number {
  // Without the test for a key, a plan that opens with a horizontal rule would lose its first section.
  if (lines[0]?.trim() !== "---" || !/^[\w-]+:/.test(lines[1] ?? "")) return 0;
  return lines.findIndex((line, index) => index > 0 && line.trim() === "---") + 1;
}

/** A passage for each string in the front matter. Broken YAML is read as far as possible. */
export function frontMatterPassages(lines: string[]): Passage[] {
  if (lines.length === 0) return [];
  const lineCounter = new LineCounter();
  const yaml = parseDocument(lines.slice(1, -1).join("\n"), { lineCounter, uniqueKeys: false });
  const passages: Passage[] = [];
  visit(yaml, {
    Scalar(role, { value, range }, ancestors) {
      if (role === "key" || typeof value !== "string" || !range) return;
      const field = ancestors
        .filter(isPair)
        .map(({ key }) => String(key))
        .join(".");
      const [inline] = markdown.parseInline(value.replaceAll("\n", " "), {});
      const texts = inline ? textsOf(inline, lineCounter.linePos(range[0]).line + 1) : [];
      passages.push(...texts.map((text) => ({ ...text, headings: [], field })));
    },
  });
  return passages;
}
