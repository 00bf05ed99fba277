import { isVariantOf } from "../../code/similar.ts";
import { namesDefinedIn } from "../../util/definitions.ts";
import { isSource, isTest } from "../../util/file-kinds.ts";
import { folded, folderOf, hasCommonName, nameOf, stemOf } from "../../util/paths.ts";
import type { Diff } from "./diff.ts";

const MAX_FILES_READ = 200;
/** A substitute must be of the same kind: a unit test cannot replace an end-to-end test, nor a helper a test. */
const kindOf = (path: string) =>
  [/e2e|integration|smoke|bench/.exec(path)?.[0], isTest(nameOf(path)), isSource(path)].join();
/**
 * The name to compare files by. A migration's date is dropped, and a file such as `index.ts` takes its folder's name.
 */
const keyOf = (path: string) =>
  folded(hasCommonName(path) ? nameOf(folderOf(path)) : stemOf(path).replace(/^\d{6,}[_-]/, ""));

/**
 * Finds what a change has in place of a promised file: a new file with a similar name, or a type with the file's name.
 */
export async function substituteFor(subject: string, { filesOfWork, after }: Diff) {
  const files = await filesOfWork();
  const key = keyOf(subject);
  const isNear = (other: string) =>
    isVariantOf(key, other) || (isTest(subject) && (key.startsWith(other) || other.startsWith(key)));
  const kept = files.filter((file) => file.after && kindOf(file.path) === kindOf(subject));
  const added = kept.filter(({ path, from }) => from !== path && after.planIndex.onPath(path).length === 0);
  const renamed = added.find(({ path }) => isNear(keyOf(path)));
  if (renamed) return { file: renamed, predicate: `\`${renamed.path}\` was` };

  // The type needs two words or more: `Change` may be anything, and a variable is often named after a module.
  const isType = (name: string) => folded(name) === key && /^(?=.*[a-z])[A-Z][a-z\d]*[A-Z]/.test(name);
  for (const file of isSource(subject) ? kept.slice(0, MAX_FILES_READ) : []) {
    const lines = ((await after.code.lines(file.path)) ?? []).filter((text) => folded(text).includes(key));
    const name = lines
      .flatMap((text) => (/require|import|^\s*(?:\/\/|#)/.test(text) ? [] : namesDefinedIn(text)))
      .find(isType);
    if (name) return { file, predicate: `\`${file.path}\` defines \`${name}\`` };
  }
  return undefined;
}
