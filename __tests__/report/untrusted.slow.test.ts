import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { inline, renderJson } from "../../src/report/escape.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { renderSarif } from "../../src/report/sarif.ts";
import { paintFor, renderText } from "../../src/report/terminal.ts";
import { renderStatus } from "../../src/report/wording.ts";
import { resultWith } from "../support/result.ts";
import { faultsInSarif } from "../support/schemas.ts";

const PIECES = [
  "@team",
  "</details>",
  "<!--",
  "-->",
  "![x](http://localhost/x.png)",
  "<img src=x>",
  "::error::",
  "##[error]",
  "#12",
  "http://localhost/a",
  "`",
  "```",
  "\\",
  "\n",
  "\n\n",
  "\r",
  "# ",
  " ",
  "\u001b[2J",
  "😀",
  "[",
  "](",
  "a",
  "|",
  "1. ",
  "---",
];
const hostile = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 12 })
  .map((pieces) => pieces.join(""));
const holds = (predicate) =>
  fc.assert(fc.property(hostile, predicate), {
    seed: 1,
    numRuns: 400,
    examples: [["`a`` ` then ` ``<img src=x> @team </details>`"]],
  });

test("in Markdown, untrusted text makes no tag, link, heading or mention", () => {
  const renderer = new MarkdownIt({ html: true, linkify: true });
  const html = (text) => renderer.render(renderMarkdown(resultWith(text))).replace(/<code>.*?<\/code>/gs, "");
  // A quotation keeps its line breaks.
  const tags = (text) => html(text).match(/<(?!br>)[^>]*>/g);
  const expected = tags("a");
  holds((text) => {
    expect(tags(`a${text}`)).toEqual(expected);
    expect(tags(`${text}a`)).toEqual(expected);
    expect(html(text)).not.toMatch(/@team|#12/);
  });
});

test("no mix of backticks lets a tag out of its code span", () => {
  const mix = fc.array(fc.constantFrom("`", "``", " ", "\\", "a", "<b>"), { maxLength: 14, size: "max" });
  const renderer = new MarkdownIt({ html: true });
  fc.assert(
    fc.property(mix, (pieces) => !renderer.render(inline(pieces.join(""))).includes("<b>")),
    { seed: 1, numRuns: 20_000 },
  );
});

test("in a log, it makes no workflow command and no terminal escape", () => {
  holds((text) => {
    const result = resultWith(text);
    for (const output of [renderText(result), renderJson(result), renderSarif(result)])
      expect(output).not.toMatch(/^\s*::|##\[|(?![\n\t])\p{Cc}/mu);
    expect(JSON.parse(renderJson(result))).toEqual(result);
  });
});

test("in colour, the terminal shows the same words, and no escape code of theirs", () => {
  const paint = paintFor({ isTTY: true }, {});
  holds((text) => {
    const result = resultWith(text);
    const words = (output) => output.replaceAll("\u2060", "");
    const painted = renderText(result, paint);
    expect(painted).not.toMatch(/^\s*::|##\[/m);
    expect(words(painted.replace(/\p{Cc}\[\d+m/gu, ""))).toBe(words(renderText(result)));
  });
});

test("SARIF is valid, whatever the text", () => {
  holds((text) => {
    expect(faultsInSarif(JSON.parse(renderSarif(resultWith(text))))).toBeNull();
  });
});

test("a status is one line that GitHub accepts", () => {
  holds((text) => {
    expect(renderStatus(resultWith(text.repeat(30)))).toMatch(/^NO-GO[^\n\ud800-\udfff]{0,135}$/);
  });
});
