import {
  isFinishedPlan,
  type PlanMatcher,
  planFolderMatcher,
  STEPS_DOCUMENT,
  unarchived,
} from "../config/globs.ts";
import type { Tree } from "../repo/tree.ts";
import { hasKnownExtension, isProse } from "../util/file-kinds.ts";
import { folderOf, foldersOf, isWithin, nameOf } from "../util/paths.ts";
import { truncated } from "../util/text.ts";
import type { Change } from "./change.ts";
import type { PlanJob } from "./job.ts";
import { linksIn, planMatcherIn, planMatcherOf } from "./plan-folders.ts";

// Notices about files that look like plans but get no review, so that "no plan" does not mislead.

const MAX_NOTICES = 5;
const firstFew = (notices: string[]) =>
  truncated(notices, MAX_NOTICES, (more) => `The same goes for ${more} more.`);

/** Notices for new plans among finished ones, extra documents in a folder plan, and unreadable plan folders. */
export async function unreviewedIn(change: Change, globs: string[], jobs: PlanJob[]): Promise<string[]> {
  const isPlan = await planMatcherOf(change, globs);
  // Git sees no move if the plan was also rewritten, so a deleted file of the same name counts as its source.
  const deleted = new Set(change.files.filter(({ after }) => !after).map(({ path }) => nameOf(path)));
  const finished = (await change.withMoves((path) => isFinishedPlan(path, isPlan)))
    .filter(({ path, from }) => !from && !deleted.has(nameOf(path)) && !jobs.some((job) => job.path === path))
    .map(
      ({ path }) =>
        `\`${path}\` is new, but was not reviewed as a plan, because its folder is for finished plans. To have it reviewed, name it or move it out.`,
    );
  const unread = leftOutAmong(
    change.files.flatMap(({ path, after }) => (after ? path : [])),
    isPlan,
    (folder) => jobs.some((job) => job.folder?.path === folder),
  );
  const changed = new Set(change.files.map(({ path }) => path));
  const mayTouchFolder = change.files.some(({ path }) => !hasKnownExtension(path));
  const folders = mayTouchFolder
    ? await unreadableFolders(change.store.tree(change.head), globs, (path) => changed.has(path))
    : [];
  return [...firstFew([...finished, ...unread]), ...folders];
}

/** Notices for the documents that a folder plan leaves out. If the folder is reviewed, that review names them. */
function leftOutAmong(paths: string[], isPlan: PlanMatcher, isReviewed: (folder: string) => boolean) {
  const isInPlanFolder = (path: string) =>
    foldersOf(path).some((folder) => isPlan.isInFolder(`${folder}/${STEPS_DOCUMENT}`) && !isReviewed(folder));
  return paths
    .filter((path) => isProse(path) && !isPlan(path) && !unarchived(path) && isInPlanFolder(path))
    .map(
      (path) =>
        `\`${path}\` was not reviewed: it is none of the documents that make its folder's plan. Name it to have it reviewed.`,
    );
}

/** The same notices for a run over all of a tree's plans. */
export async function unreviewedInTree(tree: Tree, globs: string[]) {
  const [paths, isPlan] = await Promise.all([tree.paths(), planMatcherIn([tree], globs)]);
  const withPlan = new Set(paths.filter((path) => isPlan(path)).map(folderOf));
  const unread = leftOutAmong(paths, isPlan, (folder) => withPlan.has(folder));
  return [...firstFew(unread), ...(await unreadableFolders(tree, globs))];
}

/** Notices for the plan folders whose files are not in this repository. */
export async function unreadableFolders(tree: Tree, globs: string[], isWanted = (_path: string) => true) {
  const isPlanFolder = planFolderMatcher(globs);
  const [entries, links] = await Promise.all([tree.entries(), linksIn(tree)]);
  const submodules = [...entries].filter(([, { kind }]) => kind === "submodule").map(([path]) => path);
  const notices = [...submodules, ...links.keys()].filter(isPlanFolder).flatMap((path) => {
    const target = links.has(path) ? links.get(path) : path;
    const submodule = submodules.find((folder) => target !== undefined && isWithin(target, folder));
    if (!isWanted(path) && !(submodule && isWanted(submodule))) return [];
    if (target === undefined)
      return `No plan in \`${path}\` was reviewed, because it is a symlink that leads out of the repository. Give the plan's file to \`plangate check\`.`;
    if (!submodule) return [];
    return `No plan in \`${path}\` was reviewed, because it ${submodule === path ? "is" : "leads into"} a submodule, whose files are in another repository. Give the plan's file to \`plangate check\`.`;
  });
  return notices.slice(0, MAX_NOTICES);
}
