import { expect, test } from "vitest";
import { capByRule, capSeverity, configuredSeverity, dueForTriage } from "../../src/verdict/severity.ts";

test.each([
  ["BLOCKER", {}, "BLOCKER"],
  ["BLOCKER", { alreadyImplemented: false, linesMoved: undefined }, "BLOCKER"],
  ["BLOCKER", { alreadyImplemented: true }, "MAJOR"],
  ["BLOCKER", { linesMoved: true, untested: true }, "MINOR"],
  ["MINOR", { alreadyImplemented: true }, "MINOR"],
])("%s with the caps %j is %s", (severity, reasons, capped) => {
  expect(capSeverity(severity, reasons)).toBe(capped);
});

test("only some kinds of a model's finding are capped", () => {
  const rules = ["simplification", "needs-evidence", "missed-caller"];
  expect(rules.map((rule) => capByRule("BLOCKER", rule))).toEqual(["MINOR", "MAJOR", "BLOCKER"]);
});

test("the config can raise and lower", () => {
  const settings = ["blocker", "minor", undefined];
  expect(settings.map((setting) => configuredSeverity("MAJOR", setting))).toEqual([
    "BLOCKER",
    "MINOR",
    "MAJOR",
  ]);
});

test.each([
  ["open", "untested", "BLOCKER"],
  ["dismissed", "untested", "MAJOR"],
  ["open", "lowered", "MAJOR"],
])("a MAJOR that is %s and %s enters the next round as a %s", (status, ruling, severity) => {
  expect(dueForTriage({ severity: "MAJOR", status, refutation: { ruling } }).severity).toBe(severity);
});
