import type { Token } from "markdown-it";
import { splitLines } from "../util/text.ts";
import { boxIn } from "./boxes.ts";
import { frontMatterLength, frontMatterPassages } from "./front-matter.ts";
import { markdown, textsOf } from "./inline.ts";
import { CELL, type Fence, type Markup, type Passage, type Text } from "./passage.ts";
import { repairMarkdown } from "./repair.ts";

/** At this depth markdown-it silently drops the rest of the document. */
const MAX_DEPTH = 98;
/** Matches an XML tag such as `<task type="auto">` or `</task>`. */
const TAG = /<(\/?)([a-z][a-z_]*)(?: [^<>]{0,200})?>/g;

/** Splits Markdown into passages, each with its enclosing headings, list lead-in and XML tag. */
export function readMarkup(lines: string[]): Markup | { refusal: string } {
  const head = frontMatterLength(lines);
  const body = repairMarkdown(lines.map((line, index) => (index < head ? "" : line)));
  const tokens = markdown.parse(body.join("\n"), {});
  if (tokens.some(({ level }) => level >= MAX_DEPTH))
    return { refusal: "the plan nests lists or quotations too deeply to be read. Flatten them" };
  const reader = new MarkupReader(body, new Set(body.join("\n").match(/(?<=<\/)[a-z_]+(?=>)/g)));
  for (const token of tokens) reader.take(token);
  return {
    passages: [...frontMatterPassages(lines.slice(0, head)), ...reader.passages],
    fences: reader.fences,
  };
}

class MarkupReader {
  readonly passages: Passage[] = [];
  readonly fences: Fence[] = [];
  private headings: Passage[] = [];
  /** The open lists, innermost last. */
  private readonly lists: { leadIn?: Passage }[] = [];
  private previous: Passage | undefined;
  private opening: Pick<Passage, "headingLevel" | "listDepth" | "ordinal"> = {};
  private row: { line: number; cells: Text[] } | undefined;
  private columns: string[] | undefined;
  private field: string | undefined;

  /** Only `closedTags` count as fields. A tag that is never closed is a placeholder or plain text. */
  constructor(
    private readonly lines: string[],
    private readonly closedTags: Set<string>,
  ) {}

  take(token: Token): void {
    const { type, tag, info, map } = token;
    const line = (map?.[0] ?? 0) + 1;
    if (type === "heading_open") this.opening = { headingLevel: Number(tag.slice(1)) };
    else if (type.endsWith("_list_open")) this.lists.push({ leadIn: this.previous });
    else if (type.endsWith("_list_close")) this.lists.pop();
    else if (type === "list_item_open")
      this.opening = { listDepth: this.lists.length, ordinal: info || undefined };
    else if (type === "table_open") this.columns = undefined;
    else if (type === "tr_open") this.row = { line, cells: [] };
    else if (type === "tr_close") this.addRow();
    else if (type === "fence") this.addFence(token, line);
    else if (type === "inline" && this.row) this.row.cells.push(...textsOf(token, this.row.line));
    else if (type === "inline") for (const text of textsOf(token, line)) this.add(text, this.opening);
  }

  private add(text: Text, traits: Partial<Passage>): void {
    this.opening = {};
    const passage: Passage = { ...text, headings: this.headings, ...traits };
    const level = passage.headingLevel;
    if (level) {
      passage.headings = this.headings.filter(({ headingLevel = 0 }) => headingLevel < level);
      this.headings = [...passage.headings, passage];
    }
    if (passage.listDepth) passage.leadIn = this.lists.at(-1)?.leadIn;
    this.takeMarkup(passage);
    const fence = this.fences.at(-1);
    if (fence) fence.next ??= passage;
    this.passages.push(passage);
    this.previous = passage;
  }

  /** Records a checkbox and XML tags, and blanks them so that the prose starts with its words. */
  private takeMarkup(passage: Passage): void {
    passage.field = this.field;
    const opensWithTag = /^\s*</.test(passage.prose);
    passage.prose = passage.prose
      .replace(/^[\s*-]*\[.\]/, (box) => {
        passage.box = boxIn(this.lines[passage.line - 1] ?? "");
        return passage.box ? blank(box) : box;
      })
      .replace(TAG, (tag, closing, name) => {
        if (closing && name === this.field) this.field = undefined;
        else if (!closing && opensWithTag && this.closedTags.has(name)) this.field = passage.field = name;
        else if (!closing) return tag;
        return blank(tag);
      });
  }

  private addRow(): void {
    const { line, cells } = this.row ?? { line: 0, cells: [] };
    this.row = undefined;
    const row: Text = { line, prose: "", mentions: [], breaks: [] };
    for (const { prose, mentions } of cells) {
      for (const mention of mentions)
        row.mentions.push({ ...mention, offset: mention.offset + row.prose.length });
      row.prose += prose + CELL;
    }
    if (this.columns) this.add(row, { columns: this.columns });
    else this.columns = cells.map(({ prose }) => prose);
  }

  private addFence(token: Token, start: number): void {
    const language = token.info.trim().split(/\s/)[0]?.toLowerCase() ?? "";
    const end = token.map?.[1] ?? start;
    this.fences.push({ start, end, language, code: splitLines(token.content), leadIn: this.previous });
    this.previous = undefined;
  }
}

/** Keeps the length, so that offsets into the prose stay valid. */
const blank = (text: string) => " ".repeat(text.length);
