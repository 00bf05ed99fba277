import { posix } from "node:path";
import { unique } from "../../util/collections.ts";
import { findFolders, Installed } from "../../repo/installed.ts";
import type { Tree } from "../../repo/tree.ts";
import type { Casting } from "../team.ts";

const MOST_PACKAGES = 100;
const VIRTUAL_ENVS = ["{.venv,venv}/lib/*/site-packages", "{.venv,venv}/Lib/site-packages"];

/** Where the package manager of each manifest installs. */
const USUAL_FOLDERS = new Map([
  ["package.json", ["node_modules"]],
  ["pyproject.toml", VIRTUAL_ENVS],
  ["requirements.txt", VIRTUAL_ENVS],
  ["composer.json", ["vendor"]],
  ["Gemfile", ["vendor/bundle"]],
  ["mix.exs", ["deps"]],
  ["Podfile", ["Pods"]],
  ["Package.swift", [".build/checkouts"]],
]);

export interface DependencyAccess {
  /** The checkout in which they are installed. */
  root: string;
  /** Absent for the usual ones. */
  folders: string[] | undefined;
  mayLeaveRoot: boolean;
}

/** Only a model reads them. */
export async function openDependencies(
  { casting, dependencies }: { casting?: Casting; dependencies?: DependencyAccess },
  tree: Tree,
): Promise<{ installed?: Installed; notes: string[] }> {
  if (!casting || !dependencies) return { notes: [] };
  const { root, folders, mayLeaveRoot } = dependencies;
  const paths = await tree.paths();
  const found = await findFolders(root, folders ?? usualFolders(paths), mayLeaveRoot);
  // What git tracks is read from the baseline, like any other code.
  const untracked = found.filter(({ name }) => !paths.some((path) => path.startsWith(`${name}/`)));
  const isLacking = folders?.length && untracked.length === 0;
  return {
    installed: new Installed(tree.store, untracked),
    notes: isLacking
      ? [
          `No dependency's source was read: ${folders.join(", ")} is absent, tracked by git, a link, or outside what the config may name.`,
        ]
      : [],
  };
}

function usualFolders(paths: string[]): string[] {
  const manifests = paths.filter((path) => USUAL_FOLDERS.has(posix.basename(path))).slice(0, MOST_PACKAGES);
  return unique(
    ["package.json", "pyproject.toml", ...manifests].flatMap((path) =>
      (USUAL_FOLDERS.get(posix.basename(path)) ?? []).map((folder) =>
        posix.join(posix.dirname(path), folder),
      ),
    ),
  );
}
