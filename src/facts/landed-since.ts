import { pastedIn, type Reference } from "../plan/plan.ts";
import { literal } from "../repo/git.ts";
import { type CommitChanges, changesBetween, type FileChange, mergesTouching } from "../repo/history.ts";
import { contentOf } from "../repo/tree.ts";
import { flatMapAsync, unique } from "../util/collections.ts";
import { isProse } from "../util/file-kinds.ts";
import { endsWithPath, nameOf } from "../util/paths.ts";
import { withoutSpace } from "../util/text.ts";
import type { RuleContext } from "./context.ts";
import { filesOf, findLanded } from "./landed.ts";
import { namesDefinedIn } from "./syntax.ts";

// Few teams tick a plan off, and later work hides what it did. So this reads the commits that followed the plan.

const MAX_FILES = 60;
const MAX_COMMITS = 40;
const MIN_PASTED_LINES = 3;
/** Fewer may be one of today's functions with the plan's change in it. */
const MIN_PRESENT_LINES = 40;
const SHARE_PRESENT = 0.8;
/** Fewer files change together by chance, as when a function is renamed. */
const MIN_FILES_AT_ONCE = 5;

/** How much of the plan's work came with it or followed it, even if it has since been undone. `merged` is at its merge. */
export async function progressSince(
  merged: RuleContext,
  parent: string | undefined,
  tip: string,
): Promise<"landed" | "started" | undefined> {
  const { tree, plan, planPath, index } = merged;
  const named = filesOf(merged)
    .filter((path) => path !== planPath)
    .slice(0, MAX_FILES);
  if (named.length === 0) return undefined;
  // A file that is not there yet may be named from any folder.
  const pathspecs = named.map((path) =>
    index.has(path) ? literal(path) : `:(glob)**/${nameOf(path).replace(/[\\*?[]/g, "\\$&")}`,
  );
  const commits = (await mergesTouching(tree.store, `${parent ?? tree.commit}..${tip}`, pathspecs)).reverse();

  const promised = plan.references.filter((it) => it.intent === "creates" && it.certainty === "stated");
  const subjectsOf = (isWanted: (it: Reference) => boolean) =>
    unique(promised.filter(isWanted).map((it) => (it.kind === "symbol" ? it.name : it.subject)));
  const files = subjectsOf((it) => it.kind === "path" && it.shape === "file");
  const added = commits.flatMap(({ changes }) => changes.filter(({ before }) => !before));
  const made = files.filter((file) => added.some(({ path }) => endsWithPath(path, file))).length;
  if (made >= 2 && made > files.length / 2) return "landed";

  const early = commits.slice(0, MAX_COMMITS);
  const code = named.filter((path) => index.has(path) && !isProse(path));
  if (made >= files.length / 2 && (await someCommitEdits(code.length / 2, early, code, merged)))
    return "landed";

  const changes = early.flatMap((commit) => commit.changes).filter(({ path }) => path !== planPath);
  const { old, gained } = await linesOf(changes, code, merged);
  const defined = new Set([...gained.values()].flatMap((text) => namesDefinedIn(text)));
  const names = subjectsOf(({ kind }) => kind === "symbol");
  if (isMost(made + names.filter((name) => defined.has(name)).length, files.length + names.length))
    return "landed";

  const pasted = unique(pastedIn(plan, { start: 1, end: plan.lines.length }).map(withoutSpace)).filter(
    (text) => text.length >= 12,
  );
  const fresh = pasted.filter((text) => !old.has(text));
  const arrived = fresh.filter((text) => gained.has(text)).length;
  if (arrived >= MIN_PASTED_LINES && arrived >= fresh.length / 2) return "landed";
  // A plan that is committed after its work gains nothing from later commits.
  const present = pasted.length - fresh.length + arrived;
  if (present >= MIN_PRESENT_LINES && present >= SHARE_PRESENT * pasted.length) return "landed";
  if (await findLanded(merged)) return "landed";
  return (await someCommitEdits(0, early, code, merged)) ? "started" : undefined;
}

const isMost = (done: number, of: number) => done >= 2 && done >= (2 * of) / 3;

/** Whether one commit edits several of the plan's files, at least `amount`, and they are a fair part of it. */
async function someCommitEdits(
  amount: number,
  commits: CommitChanges[],
  code: string[],
  { tree }: RuleContext,
) {
  for (const { commit, parent, changes } of commits) {
    const edited = changes.filter(({ path, after }) => after && code.includes(path)).length;
    const least = commit === tree.commit ? 2 : MIN_FILES_AT_ONCE;
    if (!parent || edited < Math.max(least, amount)) continue;
    const all = (await changesBetween(tree.store, parent, commit)).filter(({ path }) => !isProse(path));
    if (edited >= all.length / 10) return true;
  }
  return false;
}

/** The lines that the files had before the changes, and those that they gained, both by their text without space. */
async function linesOf(changes: FileChange[], code: string[], { tree, index }: RuleContext) {
  const read = async (blobs: (string | undefined)[]) =>
    unique(
      await flatMapAsync(unique(blobs), async (blob) => {
        const bytes = blob && (await tree.store.blob(blob));
        const content = bytes && contentOf(bytes);
        return content && "lines" in content ? content.lines : [];
      }),
    );
  const firsts = new Map([
    ...code.map((path) => [path, index.files.get(path)?.id] as const),
    ...changes.toReversed().map(({ path, before }) => [path, before] as const),
  ]);
  const [before, after] = await Promise.all([
    read([...firsts.values()]),
    read(changes.map((file) => file.after)),
  ]);
  const old = new Set(before.map(withoutSpace));
  const all = after.map((text) => [withoutSpace(text), text] as const);
  return { old, gained: new Map(all.filter(([key]) => !old.has(key))) };
}
