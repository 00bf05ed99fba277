import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { inline } from "../../src/report/escape.ts";
import { renderJson } from "../../src/report/json.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { paintFor } from "../../src/report/paint.ts";
import { renderSarif } from "../../src/report/sarif.ts";
import { renderStatus } from "../../src/report/status.ts";
import { renderText } from "../../src/report/terminal.ts";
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

function resultWith(text, amount = 1) {
  const evidence = [
    { kind: "quote", path: text, line: 1, text },
    { kind: "plan", line: 1, text },
    { kind: "search", text },
  ];
  const finding = {
    id: "abc123",
    severity: "BLOCKER",
    status: "open",
    rule: "other",
    line: 1,
    step: text,
    title: text,
    consequence: text,
    fix: text,
    wanted: text,
    planText: text,
    recheck: { reviewer: text, reason: text, evidence },
    evidence,
    agreed: [{ reviewer: text, role: "critic", definition: text, severity: "MAJOR", title: text }],
    refutation: { ruling: "lowered", reviewer: text, reason: text, evidence },
  };
  const review = {
    plan: text,
    verdict: "NO-GO",
    findings: [
      ...Array(amount).fill(finding),
      { ...finding, status: "fixed" },
      { ...finding, status: "dismissed", dismissal: { by: text, reason: text } },
    ],
    dropped: [{ severity: "MAJOR", title: text, reason: text }],
    refuted: [finding],
    stuckAfter: 3,
    coverage: [
      { reviewer: "facts", finished: true },
      { reviewer: text, finished: false, reason: text },
    ],
    references: { confirmed: 0, refuted: 0, unchecked: 0 },
    notes: [text],
  };
  return { schema: 1, verdict: "NO-GO", reviews: [review], notices: [text] };
}

test("in Markdown, untrusted text makes no tag, link, heading or mention", () => {
  const html = (text) =>
    new MarkdownIt({ html: true, linkify: true })
      .render(renderMarkdown(resultWith(text)))
      .replace(/<code>.*?<\/code>/gs, "");
  const tags = (text) => html(text).match(/<[^>]*>/g);
  holds((text) => {
    expect(tags(`a${text}`)).toEqual(tags("a"));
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

test.each([
  [true, {}, true],
  [false, {}, false],
  [true, { NO_COLOR: "1" }, false],
  [true, { NO_COLOR: "" }, true],
  [true, { TERM: "dumb" }, false],
  [true, { FORCE_COLOR: "0" }, false],
  [false, { CI: "true" }, false],
  [false, { FORCE_COLOR: "1" }, true],
  [false, { FORCE_COLOR: "1", NO_COLOR: "1" }, false],
])("a terminal: %s, with %j, has colour: %s", (isTTY, env, hasColour) => {
  expect(paintFor({ isTTY }, env)("red", "a")).toBe(hasColour ? "\u001b[31ma\u001b[39m" : "a");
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

test("five findings are open, the rest collapsed, and what does not fit is counted", () => {
  const text = renderMarkdown(resultWith("word ".repeat(40), 100), { maxLength: 50_000 });
  const shown = (part) => part.match(/\*\*BLOCKER/g).length;
  expect(text.length).toBeLessThanOrEqual(50_000);
  expect(shown(text.split("<details>")[0])).toBe(5);
  expect(Number(text.match(/(\d+) items did not fit/)[1])).toBeGreaterThanOrEqual(100 - shown(text));
});
