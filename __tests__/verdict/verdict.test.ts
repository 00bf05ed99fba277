import { expect, test } from "vitest";
import { resultOf, verdictOf } from "../../src/verdict/verdict.ts";

test.each([
  [[], true, "GO"],
  [Array(50).fill("MINOR"), true, "GO"],
  [Array(50).fill("MAJOR"), true, "GO-WITH-CHANGES"],
  [["MAJOR"], false, "INCOMPLETE"],
  [["BLOCKER"], false, "NO-GO"],
])("verdict %#", (severities, finished, verdict) => {
  const findings = severities.map((severity) => ({ severity, status: "open" }));
  expect(verdictOf({ findings, coverage: [{ reviewer: "model", finished }] })).toBe(verdict);
});

test("a change's verdict is its worst review's", () => {
  const verdictOf = (...verdicts) => resultOf(verdicts.map((verdict) => ({ verdict, findings: [] }))).verdict;
  expect([
    verdictOf(),
    verdictOf("GO-WITH-CHANGES", "INCOMPLETE"),
    verdictOf("INCOMPLETE", "NO-GO", "GO"),
  ]).toEqual(["GO", "INCOMPLETE", "NO-GO"]);
});
