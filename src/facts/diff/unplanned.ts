import { auxiliaryMatcher } from "../../change/implementation/code.ts";
import type { ImplementationJob } from "../../change/implementation/job.ts";
import { filesNamedBy } from "../../change/implementation/plan-files.ts";
import type { FileChange } from "../../repo/history.ts";
import { isProse, isTest } from "../../util/file-kinds.ts";
import { folded, stemOf } from "../../util/paths.ts";
import type { DiffFacts } from "./check.ts";

const GENERATED_HEADER =
  /@generated|\bgenerated\b.*\bdo not (?:edit|modify)\b|\bauto-?generated (?:by|file|code)\b/i;
const HEADER_LINES = 5;
const MAX_HEADERS_READ = 500;

/** `all` has every plan that the change implements: a file that any of them names is not unplanned. */
export async function groupFiles(
  job: ImplementationJob,
  all: ImplementationJob[],
  { diff, steps }: DiffFacts,
  isPlan: (path: string) => boolean,
) {
  const isAuxiliary = await auxiliaryMatcher(job.change.store.tree(job.change.base), isPlan);
  const names = diff.files.flatMap(({ path, from }) => [path, from ?? path]);
  const { exists } = diff;
  // Each plan's review reads the files that it names. The first also reads those that no plan names.
  const isFirst = job === all.find(({ planToVerify }) => planToVerify && "plan" in planToVerify);
  const named = new Set((isFirst ? all : []).flatMap((other) => filesNamedBy(other, names, exists)));
  const checked = new Set(steps.flatMap(({ files }) => files));
  const isNamed = (file: FileChange) =>
    checked.has(file) || named.has(file.path) || named.has(file.from ?? "");
  const subjects = new Set(diff.files.filter(isNamed).map(({ path }) => folded(stemOf(path))));
  const testsNamedFile = (path: string) =>
    isTest(path) && subjects.has(folded(stemOf(path)).replace(/^test|(?:test|spec)s?$/g, ""));

  const others = (isFirst ? diff.files : []).filter(
    (file) => !isNamed(file) && !isProse(file.path) && !isAuxiliary(file.path) && !testsNamedFile(file.path),
  );
  const hasGeneratedHeader = async ({ path }: FileChange) =>
    (await diff.after.code.lines(path))
      ?.slice(0, HEADER_LINES)
      .some((line) => GENERATED_HEADER.test(line.slice(0, 300)));
  const isGenerated = await Promise.all(others.slice(0, MAX_HEADERS_READ).map(hasGeneratedHeader));
  // Anyone can write a "generated" header, so such a file is not called unplanned but is still reviewed.
  const readable = diff.files.filter(
    (file) =>
      checked.has(file) || !(isPlan(file.from ?? file.path) || isPlan(file.path) || isAuxiliary(file.path)),
  );
  const own = new Set(filesNamedBy(job, names, exists));
  return {
    /** Code that no plan of the change names. */
    unplanned: others.filter((_, index) => !isGenerated[index]).map(({ path }) => path),
    /** What this plan's reviewers must read. */
    toRead: readable.filter(
      (file) => checked.has(file) || own.has(file.path) || (isFirst && !named.has(file.path)),
    ),
    /** How many lockfiles, generated files and the like are not shown to a model unless it asks. */
    skipped: diff.files.length - readable.length,
  };
}
