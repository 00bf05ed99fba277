import { pastedIn, stepAt } from "../plan/plan.ts";
import { commitsBeforeChanges } from "../repo/history.ts";
import type { Tree } from "../repo/tree.ts";
import { flatMapAsync, groupBy, memoize, unique } from "../util/collections.ts";
import { isProse } from "../util/file-kinds.ts";
import { withoutSpace } from "../util/text.ts";
import type { RuleContext } from "./context.ts";
import { namesDefinedIn } from "./syntax.ts";

// Plans are often committed after their work. This finds that out, and finds the code that the plan was written for.

const MAX_FILES = 60;
const MAX_COMMITS = 40;
/** The work is taken to start after this many commits in a row that brought none of it. */
const MAX_GAP = 3;
const MIN_PASTED_LINES = 3;
/** Below this, a block may be today's function with the plan's change in it. */
const SHARE_OF_BLOCK = 0.95;

/** Something that the plan promises, which a tree shows to be done or not. */
interface Promised {
  /** Being done may mean nothing, unless history shows a change: what is gone may never have been, and a block may be a quotation. */
  needsHistory?: boolean;
  isDoneIn(code: Code): boolean;
}

/** The files that the plan names, as one tree has them. */
interface Code {
  paths: Set<string>;
  lines: Set<string>;
  defined: Set<string>;
}

export interface Landed {
  /** The tree from before the work, if history has it. */
  before?: Tree;
}

/** Nothing unless most of what the plan promises is in the tree already. */
export async function findLanded(context: RuleContext): Promise<Landed | undefined> {
  const { tree, plan } = context;
  const promises = promisesOf(context);
  const isMost = (amount: number, of = promises.length) => amount >= 2 && amount >= (2 * of) / 3;
  const { promised, present } = context.progressOf(plan);
  // Pasted code is often changed on its way in, so the new files are enough by themselves.
  const hasItsFiles = isMost(present, promised);
  // Most plans fail here, before any file is read.
  if (present < promised / 2) return undefined;
  if (!hasItsFiles && !isMost(promises.length - (promised - present))) return undefined;

  const paths = filesOf(context)
    .filter((path) => !isProse(path))
    .slice(0, MAX_FILES);
  const read = codeReader(paths);
  const now = await read(tree);
  const done = promises.filter((promise) => promise.isDoneIn(now));
  if (paths.length === 0 || !(hasItsFiles ? done.length >= 2 : isMost(done.length))) return undefined;

  let [before, left, gap] = [tree, done.length, 0];
  const isBeforeWork = () => left <= done.length / 3;
  for (const commit of await commitsBeforeChanges(tree.store, tree.commit, paths, MAX_COMMITS)) {
    const then = await read(tree.store.tree(commit));
    const amount = done.filter((promise) => promise.isDoneIn(then)).length;
    if (amount < left) [before, left, gap] = [tree.store.tree(commit), amount, 0];
    else gap++;
    if (left === 0 || (isBeforeWork() && gap >= MAX_GAP)) break;
  }
  if (isBeforeWork() && (await hasFilesToEdit(before, context))) return { before };
  return done.filter(({ needsHistory }) => !needsHistory).length >= 2 ? {} : undefined;
}

/** A tree without them is older than the one that the plan was written for. */
async function hasFilesToEdit(tree: Tree, context: RuleContext): Promise<boolean> {
  const entries = await tree.entries();
  const files = context
    .namedPaths()
    .filter(({ edits, subject }) => edits && context.created.creationsOfPath(subject).length === 0)
    .flatMap(({ subject }) => context.filesAt(subject));
  return files.filter((path) => entries.has(path)).length >= files.length / 2;
}

/** The files that the plan names, there or not, as git can be asked about them. */
export function filesOf(context: RuleContext): string[] {
  return unique(
    context.namedPaths().flatMap(({ subject, shape }) => (shape === "file" ? pathFor(subject, context) : [])),
  ).filter((path) => /^\w|^\.\w/.test(path) && !path.includes(".."));
}

const pathFor = (written: string, context: RuleContext) => context.resolve(written)[0] ?? written;

function promisesOf(context: RuleContext): Promised[] {
  const { plan } = context;
  const changes = plan.references.filter(
    ({ intent, certainty }) => (intent === "creates" || intent === "deletes") && certainty === "stated",
  );
  const named = [...groupBy(changes, ({ subject }) => subject).values()].flatMap(
    ([reference]): Promised[] => {
      const isRemoval = reference?.intent === "deletes";
      if (reference?.kind === "symbol" && reference.isCode)
        return [
          { needsHistory: isRemoval, isDoneIn: ({ defined }) => defined.has(reference.name) !== isRemoval },
        ];
      if (reference?.kind !== "path" || reference.shape !== "file" || isProse(reference.subject)) return [];
      const path = pathFor(reference.subject, context);
      // Another package's `src/index.ts` is not the one that the plan creates.
      const isThere = ({ paths }: Code) => paths.has(path) && (isRemoval || reference.subject.endsWith(path));
      return [{ needsHistory: isRemoval, isDoneIn: (code) => isThere(code) !== isRemoval }];
    },
  );
  const pasted = plan.fences.flatMap((fence): Promised[] => {
    const own = pastedIn(plan, fence)
      .map(withoutSpace)
      .filter((text) => text.length >= 12);
    // Outside the steps, a block mostly shows how things are.
    if (own.length < MIN_PASTED_LINES || !stepAt(plan, fence.start)) return [];
    return [
      {
        needsHistory: true,
        isDoneIn: ({ lines }) => own.filter((text) => lines.has(text)).length >= SHARE_OF_BLOCK * own.length,
      },
    ];
  });
  return [...named, ...pasted];
}

function codeReader(paths: string[]): (tree: Tree) => Promise<Code> {
  const definedIn = memoize(namesDefinedIn);
  return async (tree) => {
    const entries = await tree.entries();
    const present = paths.filter((path) => entries.has(path));
    const lines = await flatMapAsync(present, async (path) => (await tree.lines(path)) ?? []);
    return {
      paths: new Set(present),
      lines: new Set(lines.map(withoutSpace)),
      defined: new Set(lines.flatMap((line) => definedIn(line))),
    };
  };
}
