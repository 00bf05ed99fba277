import { expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { paintFor } from "../../src/report/terminal.ts";
import { resultWith } from "../support/result.ts";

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

test("serious findings lead in a table, the worst is open, and the others wait below", () => {
  const result = resultWith("A defect", 4);
  const { findings } = result.reviews[0];
  findings.fill({ ...findings[0], severity: "MINOR" }, 0, 2);
  const [open, serious, minor] = renderMarkdown(result).split("<details>");
  expect(open.match(/^---\n\n#### \w+/gm)).toEqual(["---\n\n#### BLOCKER"]);
  expect(open.match(/^\| [A-Z]+ \|/gm)).toEqual(["| BLOCKER |", "| BLOCKER |"]);
  expect(serious).toMatch(/^<summary>1 more serious finding.*#### BLOCKER/s);
  expect(minor).toMatch(/^<summary>2 minor findings.*#### MINOR/s);
});

test("the table is kept short, and what does not fit is counted", () => {
  const text = renderMarkdown(resultWith("word ".repeat(40), 100), { maxLength: 50_000 });
  const shown = (part) => part.match(/#### BLOCKER/g).length;
  expect(text.length).toBeLessThanOrEqual(50_000);
  expect(text).toContain("| and 92 more findings |");
  expect(Number(text.match(/(\d+) items did not fit/)[1])).toBeGreaterThanOrEqual(100 - shown(text));
});
