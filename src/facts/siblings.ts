import DataLoader from "dataloader";
import { PlanInTree } from "../code/plan-in-tree.ts";
import { makesName, mayIntroduceScript, spellingOf } from "../plan/introductions.ts";
import type { Reference } from "../plan/plan.ts";
import { PlanIndex } from "../plan/plan-index.ts";
import { planIn } from "../plan/read.ts";
import { progressOf } from "../progress/progress.ts";
import { search } from "../repo/search.ts";
import type { Tree } from "../repo/tree.ts";
import { flatMapAsync, groupBy, memoize, unique } from "../util/collections.ts";
import { isProse } from "../util/file-kinds.ts";
import { folderOf } from "../util/paths.ts";

const MAX_READ = 25;

export type Siblings = ReturnType<typeof siblingsOf>;

/** Finds the other plans and design documents near a plan's `own` documents. They may create what the plan needs. */
export function siblingsOf(tree: Tree, own: string[], isPlan: (path: string) => boolean) {
  const folder = folderOf(own[0] ?? "");
  const isBeside = (path: string) => folderOf(path) === folder;
  // Phases and changes usually have a folder each, side by side.
  const isNear = (path: string) => folder.includes("/") && folderOf(folderOf(path)) === folderOf(folder);
  const includes = (path: string) =>
    !own.includes(path) && isProse(path) && [isBeside, isNear, isPlan].some((is) => is(path));

  const mentions = new DataLoader(async (names: readonly string[]) => {
    const within = ["*.md", "*.mdx", "*.markdown"];
    const { hits } = await search(tree, { patterns: names, syntax: "literal", onlyMatch: true, within });
    const byText = [...groupBy(hits.filter(({ path }) => includes(path)).reverse(), ({ text }) => text)];
    // Of two names that overlap, grep reports only the longer.
    return names.map((name) => byText.flatMap(([text, found]) => (text.includes(name) ? found : [])));
  });
  const parsed = memoize(async (path: string) => {
    const plan = planIn(await tree.bytesIfAny(path));
    return plan ? [{ path, plan }] : [];
  });

  async function mentioning(name: string) {
    const paths = unique((await mentions.load(name)).map(({ path }) => path));
    return flatMapAsync(unique([...paths.filter(isBeside), ...paths]).slice(0, MAX_READ), parsed);
  }

  /**
   * Names a sibling that may create what `use` needs. A sibling that is already implemented will create
   * nothing more, so it does not count.
   */
  async function creating(use: Reference, { code }: PlanInTree): Promise<string | undefined> {
    for (const { path, plan } of await mentioning(spellingOf(use))) {
      const planIndex = PlanIndex.of(plan);
      const creates =
        use.kind === "path"
          ? planIndex.says(use.subject, "creates", "writes")
          : use.kind === "script"
            ? mayIntroduceScript(use, planIndex)
            : makesName(spellingOf(use), planIndex);
      if (creates && (await progressOf(new PlanInTree(planIndex, path, code))) !== "done")
        return `${path} may create it`;
    }
    return undefined;
  }
  return { includes, mentioning, creating };
}
