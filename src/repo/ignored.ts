import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Git } from "./git.ts";
import type { Tree } from "./tree.ts";

/** Those of `paths` that git would ignore, as a file or as a folder. */
export async function ignoredAmong(tree: Tree, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  // "./" keeps a leading colon from being read as pathspec magic.
  const input = paths.map((path) => `./${path}\0./${path}/\0`).join("");
  const command = ["check-ignore", "--no-index", "-z", "--stdin"];
  // Only the working tree knows the user's global and local rules.
  const output = tree.workTree
    ? await new Git(tree.workTree).textIfAny(command, { input })
    : await tree.store.git.textIfAny(["-C", await writeIgnoreFiles(tree), "--work-tree=.", ...command], {
        input,
      });
  const ignored = output?.split("\0") ?? [];
  return new Set(ignored.map((path) => path.replace(/^\.\/|\/$/g, "")));
}

async function writeIgnoreFiles(tree: Tree): Promise<string> {
  const folder = mkdtempSync(join(tree.store.folder, "ignore-"));
  const files = (await tree.paths()).filter(
    // A hand-made tree can hold ".." entries.
    (path) => /(?:^|\/)\.gitignore$/.test(path) && !path.split(/[\\/]/).includes(".."),
  );
  await Promise.all(
    files.map(async (path) => {
      const lines = (await tree.lines(path)) ?? [];
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), `${lines.join("\n")}\n`);
    }),
  );
  return folder;
}
