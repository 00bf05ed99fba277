import MarkdownIt, { type Token } from "markdown-it";
import { hasKnownExtension } from "../util/file-kinds.ts";
import { CELL, SLOT, type Text } from "./passage.ts";

// With HTML and indented code off, the text inside XML task tags is read as ordinary Markdown.
export const markdown = new MarkdownIt({ html: false }).disable(["code", "lheading", "reference"]);

// Nothing is rendered, and some editors link to files by `file:` address.
markdown.validateLink = () => true;

// Inline tokens carry no position, and a code span swallows the line breaks inside it.
markdown.inline.State = class extends markdown.inline.State {
  override push(...args: Parameters<InstanceType<typeof markdown.inline.State>["push"]>): Token {
    const token = super.push(...args);
    token.meta = { position: this.pos };
    return token;
  }
};

/** Matches a word that could be a path or a call written without backticks, such as src/cart.ts:12. */
const WORD = /[\w@~./\\[(-][\w@~./\\[\]()*{}<>$+:#,–-]{2,300}/g;
const RESERVED = new RegExp(`[${SLOT}${CELL}]`, "g");
/** Matches a line that starts a new passage even with no blank line above: "<task>", "**Files:**" or "1. ". */
const NEW_STATEMENT =
  /^\s*(?:<\/?[a-z_]+[ >]|@\S|\*\*[^*\n]{1,60}(?::\*\*|\*\*:)|[A-Z][a-z]+(?: [a-z]+)?:\s|(?:[-*]|\d+[.)])\s)/;

/** Full-width punctuation and no-break spaces become their plain forms. */
const plain = (text: string) =>
  text
    .normalize("NFKC")
    .replace(RESERVED, " ")
    .replace(/[\u200b\u2060\ufeff]/g, "");

/** Splits an inline token into the texts of passages, dropping emphasis and struck text. */
export function textsOf({ content, children }: Token, firstLine: number): Text[] {
  const tokens = children ?? [];
  const sourceLines = content.split("\n");
  const builders = [new TextBuilder(firstLine)];
  let row = 0;
  let rowEnd = sourceLines[0]?.length ?? 0;
  let struck = false;

  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index];
    const builder = builders.at(-1);
    if (!token || !builder) break;
    const isBreak = token.type === "softbreak" || token.type === "hardbreak";
    const position = Number(token.meta?.position ?? -1) + (isBreak ? 1 : 0);
    while (position > rowEnd) {
      rowEnd += (sourceLines[++row]?.length ?? 0) + 1;
      if (isBreak && position <= rowEnd && NEW_STATEMENT.test(plain(sourceLines[row] ?? ""))) {
        builders.push(new TextBuilder(firstLine + row));
      } else builder.breakLine();
    }

    if (token.type === "s_open" || token.type === "s_close") struck = token.type === "s_open";
    else if (struck) continue;
    else if (token.type === "text") builder.write(token.content);
    else if (token.type === "code_inline") builder.mention(token.content);
    // Outside backticks, Markdown reads the underscores of `__init__.py` as emphasis, so they are put back.
    else if (token.markup.startsWith("_")) builder.write(token.markup);
    else if (token.type === "link_open") {
      const target = linkTarget(token);
      if (!target) continue;
      let end = index;
      while (tokens[end] && tokens[end]?.type !== "link_close") end++;
      const label = tokens
        .slice(index, end)
        .map((it) => it.content || it.markup.replace(/[^_]/g, ""))
        .join("");
      // Readers see the label, so a label that spells a different path is a mention too.
      if (/^\S+\/\S+\.\w+$/.test(label) && !target.includes(label)) {
        builder.mention(label);
        builder.write(", ");
      }
      builder.mention(target);
      index = end;
    }
  }
  return builders.map((builder) => builder.finish());
}

/** Where a link points, unless that is the web or this page. */
function linkTarget(link: Token): string | undefined {
  const href = String(link.attrGet("href") ?? "");
  const isElsewhere = /^(?:(?!file:)[a-z][a-z+]+:\/\/|mailto:|#|$)/i.test(href);
  return isElsewhere ? undefined : markdown.normalizeLinkText(href);
}

class TextBuilder {
  private readonly text: Text;
  private pending = "";

  constructor(line: number) {
    this.text = { line, prose: "", mentions: [], breaks: [] };
  }

  write(words: string): void {
    this.pending += words;
  }

  mention(text: string): void {
    this.flush();
    this.slot(plain(text).trim(), false);
  }

  breakLine(): void {
    this.flush();
    this.text.prose += " ";
    this.text.breaks.push(this.text.prose.length);
  }

  finish(): Text {
    this.flush();
    return this.text;
  }

  private slot(text: string, isBare: boolean): void {
    const { mentions, line, breaks, prose } = this.text;
    mentions.push({ text, line: line + breaks.length, offset: prose.length, isBare });
    this.text.prose += SLOT;
  }

  private flush(): void {
    const words = plain(this.pending);
    this.pending = "";
    let written = 0;
    for (const match of words.matchAll(WORD)) {
      const path = /^\(?([A-Za-z_][\w.]*\(\))/.exec(match[0])?.[1] ?? barePathIn(match[0]);
      if (!path) continue;
      const start = match.index + match[0].indexOf(path);
      this.text.prose += words.slice(written, start);
      this.slot(path, true);
      written = start + path.length;
    }
    this.text.prose += words.slice(written);
  }
}

function barePathIn(word: string): string | undefined {
  const path = word
    .replace(/^(?:\w+>|[A-Za-z]{2,}:(?!\/)|[([]+)/, "")
    .replace(/<\/\w+>.*$/, "")
    .replace(/[.,:)\]]+$/, "");
  return hasKnownExtension(path.replace(/[:#]L?\d.*$/, "")) && !path.includes("://") ? path : undefined;
}
