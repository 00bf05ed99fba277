import { PlanInTree } from "../../code/plan-in-tree.ts";
import type { Facts } from "../../facts/check.ts";
import { isEdit } from "../../plan/plan.ts";
import { PlanIndex } from "../../plan/plan-index.ts";
import { markOfFinished } from "../../progress/finished.ts";
import { progressOf } from "../../progress/progress.ts";
import { commitBeforeAdding } from "../../repo/history.ts";
import { flatMapAsync, groupBy, unique } from "../../util/collections.ts";
import { extensionOf, isGeneratedPath, isSource, isTest } from "../../util/file-kinds.ts";
import { folderOf, nameOf, stemOf } from "../../util/paths.ts";
import { truncated } from "../../util/text.ts";

const MAX_FILES = 20;
const MAX_LISTED = 6;
const MAX_PLANS_TRACED = 10;

/** Matches `plans/tax.md` or `tax/tasks.md`, but not designs and specs, which name files without being work to do. */
const PLAN_PATH = /(?:^|\/)plans\/(?!.*(?:design|spec)\.\w+$)|(?:^|[-_/])(?:plan|tasks)\.\w+$/i;

const isProduction = (path: string) => isSource(path) && !isTest(path) && !isGeneratedPath(path);
/** Returns `gateway` for both `card_gateway.py` and `CardGateway.ts`. */
const lastWordOf = (path: string) =>
  /.(?:[-_.]([a-z]{3,})|([A-Z][a-z]{2,}))$/.exec(stemOf(path))?.slice(1).join("").toLowerCase();

/** For each file that the plan changes or creates, lists other files whose names suggest the same kind of job. */
export function siblingFiles(tree: PlanInTree): string[] {
  const { index } = tree.code;
  const named = new Set(tree.namedFiles());
  const made = tree.planIndex.paths
    .filter(({ shape, intent }) => shape === "file" && intent === "creates")
    .map(({ subject }) => subject);
  const listed = new Set<string>();
  return unique([...tree.editedFiles(), ...made].filter(isProduction))
    .slice(0, MAX_FILES)
    .flatMap((path) => {
      const kind = lastWordOf(path);
      const beside = index
        .childrenOf(folderOf(path))
        .filter((other) => kind && lastWordOf(other) === kind && extensionOf(other) === extensionOf(path));
      const namesakes = /^(?:index|main|mod|lib|__init__)$/.test(stemOf(path))
        ? []
        : index.withStem(stemOf(path));
      const others = unique([...(namesakes.length <= MAX_LISTED ? namesakes : []), ...beside]).filter(
        (other) => isProduction(other) && !named.has(other) && !listed.has(other) && listed.add(other),
      );
      const names = others.map((other) => (beside.includes(other) ? nameOf(other) : other));
      return names.length > 0
        ? `- like ${path}: ${truncated(names, MAX_LISTED, (more) => `${more} more`).join(", ")}`
        : [];
    });
}

/** Other plans that change the same files, and whose work has not begun. */
export async function unfinishedPlans({ tree, siblings, job: { head } }: Facts): Promise<string[]> {
  const mentions = await flatMapAsync(tree.editedFiles().slice(0, MAX_FILES), async (file) =>
    (await siblings.mentioning(nameOf(file)))
      .filter(({ path, plan }) => PLAN_PATH.test(path) && PlanIndex.of(plan).onPath(file).some(isEdit))
      .map((sibling) => ({ ...sibling, file })),
  );
  // Plans are mostly named by date or number, so the last names are the newest.
  const newest = [...groupBy(mentions, ({ path }) => path)].sort(([a], [b]) => b.localeCompare(a, "en"));
  return flatMapAsync(newest.slice(0, MAX_PLANS_TRACED), async ([path, shared]) => {
    const plan = shared[0]?.plan;
    if (!plan || (await markOfFinished(path, plan, head))) return [];
    const now = new PlanInTree(PlanIndex.of(plan), path, tree.code);
    const commit = await commitBeforeAdding(head.store, head.commit, path);
    const before = commit ? await now.at(head.store.tree(commit)) : undefined;
    const isNotBegun = (await progressOf(now, { before, countsEdits: true })) === "not-begun";
    return isNotBegun ? [`- ${path} also changes ${shared.map(({ file }) => file).join(", ")}`] : [];
  });
}
