import { posix } from "node:path";
import type { FileChange } from "../../repo/history.ts";
import { groupBy, memoize } from "../../util/collections.ts";
import { extensionOf, isSource, isTest } from "../../util/file-kinds.ts";
import { eitherEndsWith, folded, hasCommonName, nameOf, stemOf, withoutExtension } from "../../util/paths.ts";
import { isTypoOf, nearestName } from "../similar.ts";
import type { Diff } from "./diff.ts";

// What a change holds in place of a file or a test that its plan promised.

const TEST_WORDS = new Set("test tests spec should it the a an when with is".split(" "));
/** Of two words or more: a `Change` may be anything. */
const TYPE_NAME = /^(?=.*[a-z])[A-Z][a-z\d]*[A-Z]/;
const MAX_COMPARED = 100;
const LEVEL = /e2e|integration|acceptance|smoke|bench/i;

export const isTestName = (name: string) => /^[Tt]est[^a-z]/.test(name);

/** The words of a name, without their endings and without those that any test's name may have. */
function wordsOf(name: string): string[] {
  return name
    .split(/[-_.]|(?<=[a-z\d])(?=[A-Z])/)
    .map((word) => word.toLowerCase())
    .filter((word) => word !== "" && !TEST_WORDS.has(word))
    .map((word) => word.replace(/(?<=...)(?:ing|ed|s)$/, ""));
}

/** Whether two tests' names differ only by a typo, by word order, or by a few words. */
function isSameTest(one: string, other: string): boolean {
  const [a, b] = [wordsOf(one), wordsOf(other)];
  const shared = a.filter((word) => b.includes(word)).length;
  const [fewer, more] = [Math.min(a.length, b.length), Math.max(a.length, b.length)];
  if (fewer === 0) return false;
  return (shared >= fewer ? shared * 2 >= more : shared * 5 >= more * 4) || isTypoOf(a.join(""), b.join(""));
}

/** A unit test does not stand for an end-to-end test, nor one language's for another's, nor a helper for a test. */
function kindOf(path: string): string {
  const language = extensionOf(path).replace(/^[cm]?[jt]sx?$/, "js");
  return [LEVEL.exec(path)?.[0].toLowerCase(), language, isTest(nameOf(path))].join();
}

/** The new files that the plan does not mention. */
const unnamedIn = memoize((diff: Diff) =>
  diff.files.filter(
    ({ path, from, after }) => after && from !== path && diff.after.mentionsOf(path).length === 0,
  ),
);

/** A new file with nearly the same name, which the plan does not mention. */
export function substituteFor(subject: string, diff: Diff): FileChange | undefined {
  const stem = (path: string) => withoutExtension(path).replace(/^\d{6,}[_-]/, "");
  const added = unnamedIn(diff).filter(
    ({ path }) => isTest(path) === isTest(subject) && isSource(path) === isSource(subject),
  );
  const tailOf = (path: string) =>
    path
      .split("/")
      .slice(hasCommonName(path) ? -2 : -1)
      .join("/");
  const sameFolder = added.filter(({ path }) => eitherEndsWith(posix.dirname(path), posix.dirname(subject)));
  const stems = sameFolder.map(({ path }) => stem(path));
  const nearest = nearestName(stem(subject), stems);
  const tests = isTest(subject) && isSource(subject) && !hasCommonName(subject) ? added : [];
  return (
    added.find(({ path }) => folded(tailOf(path)) === folded(tailOf(subject))) ??
    (nearest?.isObvious ? sameFolder[stems.indexOf(nearest.name)] : undefined) ??
    tests.find(({ path }) => kindOf(path) === kindOf(subject) && isSameTest(stem(path), stem(subject)))
  );
}

const newNamesByFolded = memoize(async (diff: Diff) =>
  groupBy(await diff.newDefinitions(), ({ name }) => folded(name)),
);

/** The `TaxRate` that another file now defines, in place of a promised `tax-rate.ts`. */
export async function definitionFor(subject: string, diff: Diff) {
  if (!isSource(subject) || isTest(subject) || hasCommonName(subject)) return undefined;
  const found = (await newNamesByFolded(diff)).get(folded(stemOf(subject)));
  // A variable is often named after the module that it uses, and a test may define a fake.
  return found?.find(({ name, file }) => TYPE_NAME.test(name) && !isTest(file.path));
}

/** The new tests that the plan does not name, under each word of their names. */
const unnamedTestsIn = memoize(async (diff: Diff) => {
  const { after } = diff;
  const tests = (await diff.newDefinitions()).filter(
    ({ name, file }) =>
      (isTestName(name) || isTest(file.path)) &&
      !after.created.defined.has(name) &&
      after.mentionsOfName(name).length === 0,
  );
  return groupBy(
    tests.flatMap((test) => wordsOf(test.name).map((word) => ({ ...test, word }))),
    ({ word }) => word,
  );
});

/** A new test whose name is nearly that of a promised one. */
export async function testFor(name: string, diff: Diff) {
  const byWord = await unnamedTestsIn(diff);
  return wordsOf(name)
    .flatMap((word) => byWord.get(word)?.slice(0, MAX_COMPARED) ?? [])
    .find((other) => isSameTest(name, other.name));
}
