import { isInFence, type Step } from "../../plan/plan.ts";
import { QUALIFIERS } from "../../plan/vocabulary.ts";
import { isTest } from "../../util/file-kinds.ts";
import type { Diff } from "./diff.ts";
import { type Observation, OR_EDIT_PLAN } from "./observation.ts";

const WRITES_TESTS =
  /\b(?:add|write|create)s?\s+(?:(?!to\b|and\b|for\b|in\b)[\w-]+\s+){0,3}tests?\b(?!\s+(?:script|command|target|data|runner|job|plan|step)|[\w/.-]\w)/i;
/** Some languages keep tests in the file that they test. */
const INLINE_TEST = /#\[(?:\w+::)?test\b|^\s*(?:>>>|test\s+")|import\.meta\.vitest/;

/** Checks a step that says to write tests. A diff can show only that there are none, not whose they are. */
export async function observeTests(step: Step, diff: Diff, isOwn: boolean): Promise<Observation[]> {
  const { plan } = diff.after;
  const offset = plan.lines
    .slice(step.start - 1, step.end)
    .map((text) => text.slice(0, 500))
    .findIndex(
      (text) =>
        WRITES_TESTS.test(text) &&
        !QUALIFIERS.negation.test(text.split(WRITES_TESTS)[0] ?? "") &&
        !QUALIFIERS.hedge.test(text),
    );
  const line = step.start + offset;
  if (offset < 0 || isInFence(plan, line)) return [];
  if (diff.files.some(({ path }) => isTest(path) || /(?<![a-z])(?:test|spec)|Test|Spec/.test(path)))
    return [];
  const tests = () => [...diff.before.index.files.keys()].filter(isTest);
  if (!isOwn && (await diff.wereChangedEarlier(tests())) !== false) return [];
  const contents = await Promise.all(diff.sources().map(({ path }) => diff.after.lines(path)));
  if (contents.some((lines) => lines?.some((text) => INLINE_TEST.test(text)))) return [];
  return [
    {
      state: "not-done",
      subject: step.title,
      line,
      isCertain: false,
      summary: `The tests of step ${step.id} were not written`,
      files: [],
      fault: {
        rule: "test-not-written",
        searched: "The diff changes no test.",
        fix: `Write them, ${OR_EDIT_PLAN}`,
      },
    },
  ];
}
