import { posix } from "node:path";
import type { PlanJob } from "../../change/job.ts";
import { Downloads } from "../../dependencies/download.ts";
import { PinnedPackages } from "../../dependencies/published.ts";
import type { PlanDocument } from "../../plan/plan.ts";
import { changesBetween } from "../../repo/history.ts";
import { findFolders, Installed } from "../../repo/installed.ts";
import type { Tree } from "../../repo/tree.ts";
import { memoize, unique } from "../../util/collections.ts";
import { isConventions } from "../../util/file-kinds.ts";
import { nameOf } from "../../util/paths.ts";
import { Codebase } from "./codebase.ts";

const MAX_PACKAGES = 100;
const VIRTUAL_ENVS = ["{.venv,venv}/lib/*/site-packages", "{.venv,venv}/Lib/site-packages"];

/** For each manifest, the folders into which its package manager installs. */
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
  /** The checkout in which the dependencies are installed, if there is one. */
  root: string | undefined;
  /** The configured folders of installed dependencies. Undefined means `USUAL_FOLDERS`. */
  folders: string[] | undefined;
  mayLeaveRoot: boolean;
  /** The environment from which the package clients take their own settings, and nothing else. */
  clientEnv: NodeJS.ProcessEnv;
}

const downloadsFor = memoize(({ clientEnv }: DependencyAccess) => new Downloads(clientEnv));

/** What a model may read and quote. */
export interface Sources {
  codebase: Codebase;
  /** Evidence that something is absent must be true in these trees too. */
  laterTrees: Tree[];
  planPath: string;
  documents: PlanDocument[];
}

/** The document of the plan that a model means by `name`. By default it is the last, which has the steps. */
export const documentNamed = (name: string, { documents }: Sources) =>
  documents.find(({ file }) => file && nameOf(file) === nameOf(name)) ?? documents.at(-1);

export async function openSources(
  job: Pick<PlanJob, "path" | "baseline" | "head" | "base" | "laterTrees" | "newDocuments"> & {
    lockfiles?: Tree;
  },
  documents: PlanDocument[],
  options: { teamFor?: unknown; dependencies?: DependencyAccess },
): Promise<{ sources: Sources; notes: string[] }> {
  // Only a model reads dependencies.
  const access = options.teamFor ? options.dependencies : undefined;
  const { installed, notes = [] } = access ? await openDependencies(access, job.baseline) : {};
  // A change must not choose what is fetched, so the lockfiles are the base branch's.
  const published =
    access &&
    installed &&
    (await PinnedPackages.open(job.lockfiles ?? job.base ?? job.baseline, downloadsFor(access), installed));
  const overlays = {
    head: { tree: job.head, paths: job.newDocuments ?? [] },
    base: job.base && { tree: job.base, paths: await conventionsThatDiffer(job.base, job.baseline) },
  };
  const codebase = new Codebase(job.baseline, installed, overlays, published);
  return { sources: { codebase, laterTrees: job.laterTrees, planPath: job.path, documents }, notes };
}

async function conventionsThatDiffer(base: Tree, baseline: Tree): Promise<string[]> {
  const changes = await changesBetween(base.store, baseline.commit, base.commit);
  return changes.filter(({ path, after }) => after && isConventions(path)).map(({ path }) => path);
}

async function openDependencies({ root, folders, mayLeaveRoot }: DependencyAccess, tree: Tree) {
  const paths = await tree.paths();
  const found = root ? await findFolders(root, folders ?? usualFolders(paths), mayLeaveRoot) : [];
  // A folder that git tracks is read from the baseline, like any other code.
  const untracked = found.filter(({ name }) => !paths.some((path) => path.startsWith(`${name}/`)));
  const notes = folders?.length && untracked.length === 0 ? [noteOnUnread(folders)] : [];
  return { installed: new Installed(tree.store, untracked), notes };
}

const noteOnUnread = (folders: string[]) =>
  `No installed dependency was read: ${folders.join(", ")} is absent, tracked by git, a link, or outside what the config may name.`;

function usualFolders(paths: string[]): string[] {
  const manifests = paths.filter((path) => USUAL_FOLDERS.has(posix.basename(path))).slice(0, MAX_PACKAGES);
  return unique(
    ["package.json", "pyproject.toml", ...manifests].flatMap((path) =>
      (USUAL_FOLDERS.get(posix.basename(path)) ?? []).map((folder) =>
        posix.join(posix.dirname(path), folder),
      ),
    ),
  );
}
