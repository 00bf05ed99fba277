import { posix } from "node:path";
import { planMatcher } from "../config/globs.ts";
import type { Tree } from "../repo/tree.ts";
import { flatMapAsync, groupBy, memoize } from "../util/collections.ts";
import { isProse } from "../util/file-kinds.ts";
import { foldersOf } from "../util/paths.ts";
import { decode } from "../util/text.ts";
import type { Change } from "./change.ts";

// Git knows a file only by its real path, which the globs miss if `plans/` is a symlink.

/** Maps a symlink's path to the real path of its target, or to undefined if that is outside the repository. */
type Links = Map<string, string | undefined>;

const MAX_HOPS = 8;

export const linksIn = memoize(async (tree: Tree): Promise<Links> => {
  const links = [...(await tree.entries())].filter(
    ([path, { kind }]) => kind === "symlink" && !isProse(path),
  );
  const written = new Map(
    await flatMapAsync(links, async ([path, { id }]) => {
      const bytes = await tree.store.blob(id);
      return bytes ? [[path, decode(bytes)] as const] : [];
    }),
  );
  return resolvedLinks(written);
});

/** `written` maps each link to its target as written, which may lead through other links. */
export function resolvedLinks(written: Map<string, string>): Links {
  const resolve = (path: string, hops: number): string | undefined => {
    const link = foldersOf(`${path}/`).find((folder) => written.has(folder));
    if (link === undefined) return path;
    const text = written.get(link) ?? "";
    const next = posix.join(posix.dirname(link), text, path.slice(link.length)).replace(/\/$/, "");
    const leaves = /^(?:\/|[a-z]:)/i.test(text) || `${next}/`.startsWith("../");
    return leaves || hops === MAX_HOPS ? undefined : resolve(next, hops + 1);
  };
  return new Map([...written.keys()].map((link) => [link, resolve(link, 0)]));
}

/** The path by which git knows a file that is named through a link. */
export async function realPathIn(tree: Tree, path: string): Promise<string> {
  const links = await linksIn(tree);
  const link = foldersOf(path).find((folder) => links.get(folder));
  return link ? posix.join(links.get(link) ?? "", path.slice(link.length)) : path;
}

/** Like `planMatcher`, but also matches a file whose path through a symlink matches the globs. */
export function matcherThrough(links: Iterable<[string, string | undefined]>, globs: string[]) {
  const isPlan = planMatcher(globs);
  const byTarget = groupBy(links, ([, target]) => target);
  const aliasesOf = (path: string) =>
    foldersOf(path).flatMap(
      (folder) => byTarget.get(folder)?.map(([link]) => link + path.slice(folder.length)) ?? [],
    );
  const through = (matches: (path: string) => boolean) => (path: string) =>
    matches(path) || (isProse(path) && aliasesOf(path).some(matches));
  return Object.assign(through(isPlan), { isInFolder: through(isPlan.isInFolder) });
}

export async function planMatcherIn(trees: Tree[], globs: string[]) {
  return matcherThrough(await flatMapAsync(trees, async (tree) => [...(await linksIn(tree))]), globs);
}

/** The base branch's links count too, so that a change cannot hide a plan by removing one. */
export async function planMatcherOf({ store, base, head, files }: Change, globs: string[]) {
  const isPlan = planMatcher(globs);
  // Finding the links means listing both trees. That is needed only if a changed document is not already a plan.
  const hasOtherDocument = files.some(({ path }) => isProse(path) && !isPlan(path));
  return hasOtherDocument ? planMatcherIn([base, head].map(store.tree), globs) : isPlan;
}
