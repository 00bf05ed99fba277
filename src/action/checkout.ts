import { lstatSync } from "node:fs";
import { readlink } from "node:fs/promises";
import { join } from "node:path";
import { resolvedLinks } from "../change/plan-folders.ts";
import { Git } from "../repo/git.ts";
import { isProse } from "../util/file-kinds.ts";

// Looks at the workflow's checkout on disk, which costs no API call.

/** Throws on any error other than a missing file. */
export const checkoutHas = (root: string, path: string) =>
  lstatSync(join(root, path), { throwIfNoEntry: false }) !== undefined;

/** Whether a full checkout proves a file absent. A 404 does not, since GitHub also gives one for hidden files. */
export function checkoutLacks(root: string, path: string): boolean {
  return (
    checkoutHas(root, ".git") && !checkoutHas(root, ".git/info/sparse-checkout") && !checkoutHas(root, path)
  );
}

/** The checkout's symlinks and their targets. Throws if there is no checkout, or a link is not on disk. */
export async function linksInCheckout(root: string) {
  const index = await new Git(root).text(["--git-dir=.git", "ls-files", "--stage", "-z"]);
  const links = [...index.matchAll(/(?:^|\0)120000 [^\t]*\t([^\0]+)/g)]
    .map(([, path = ""]) => path)
    .filter((path) => !isProse(path));
  const read = async (path: string) =>
    [path, (await readlink(join(root, path))).replaceAll("\\", "/")] as const;
  return resolvedLinks(new Map(await Promise.all(links.map(read))));
}
