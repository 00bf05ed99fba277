import { posix } from "node:path";
import { type PathReference, type Plan, stepAt } from "../../plan/plan.ts";
import { isProse, isSource, isTest } from "../../util/file-kinds.ts";
import type { Diff } from "./diff.ts";

const TESTING = /\b(?:tests?|specs?|scenarios?|expected|smoke|e2e|verify|verification|manual(?:ly)?)\b|测试/i;
/** The test is the subject of the verb: "a test that creates", but not "add tests and create". */
const TEST_MAKES =
  /\b(?:tests?|specs?|scenarios?|setup|beforeEach)\b(?:[^.;`]{0,80}\b(?:creates|writes|makes|saves|generates|should (?:create|write))|(?: that| which| will| first)+ (?:create|write))\b(?:[^.;`]|`[^`]*`){0,80}$/i;
const AS_FIXTURE = /\bfixtures?\b|\b(?:temp|tmp|temporary) ?(?:dir|folder|project|workspace)/i;
const THEN_CHECKS = /\b(?:assert|expect|verif(?:y|ies)|check|confirm)s?\b/i;
const LINES_ABOVE = 30;

/** Whether a file is one that a test or a trial makes as it runs, and so belongs in no diff. */
export function isFixture({ subject, line }: PathReference, { after }: Diff): boolean {
  if (isTest(subject)) return false;
  const [before = "", rest = ""] = (after.plan.lines[line - 1] ?? "").slice(0, 500).split(subject);
  if (TEST_MAKES.test(before.replace(/`$/, ""))) return true;
  // A fixture that is committed has a place in the repository.
  const folder = posix.dirname(subject);
  if (folder !== "." && (after.resolve(folder).length > 0 || /fixture|testdata/i.test(folder))) return false;
  if (AS_FIXTURE.test(`${before} ${rest}`)) return true;
  // "Set up tests: create `pytest.ini`" and "create `TESTING.md`" are promises.
  const isSample = isProse(subject) && !/^[A-Z_]{4,}\.|^docs?\//.test(subject);
  return (
    (isSample || (!isSource(subject) && THEN_CHECKS.test(rest))) &&
    [before, ...leadsOf(line, after.plan)].some((text) => TESTING.test(text))
  );
}

/** The lines that introduce a line: its table's header, the items that it lies under, and its step's title. */
function leadsOf(line: number, plan: Plan): string[] {
  const step = stepAt(plan, line);
  const first = Math.max(step?.start ?? 1, line - LINES_ABOVE);
  const above = plan.lines.slice(first - 1, line - 1).map((text) => text.slice(0, 500));
  const own = plan.lines[line - 1] ?? "";
  const indent = own.search(/\S/);
  const header = /^\s*\|/.test(own)
    ? above[above.findLastIndex((text) => /^\s*\|[ :]*-/.test(text)) - 1]
    : "";
  const lead = above.findLast(
    (text) => text.trim() && (text.search(/\S/) < indent || /^#|(?::|\*\*)\s*$/.test(text)),
  );
  return [header ?? "", lead ?? "", step && step.start < line ? step.title : ""];
}
