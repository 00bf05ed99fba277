import { isEdit, type LinesReference, type QuoteReference } from "../plan/plan.ts";
import type { PlanIndex } from "../plan/plan-index.ts";
import type { Tree } from "../repo/tree.ts";
import { memoize, once, unique } from "../util/collections.ts";
import { isGeneratedPath, isProse } from "../util/file-kinds.ts";
import { folderOf } from "../util/paths.ts";
import type { Code } from "./code.ts";

const MAX_CITED_FILES = 40;

export interface CitedFile {
  path: string;
  lines: string[];
}

/** Resolves a plan's paths to the files of one tree. */
export class PlanInTree {
  constructor(
    readonly planIndex: PlanIndex,
    readonly planPath: string,
    readonly code: Code,
  ) {}

  /** The same plan in another tree, which reuses this tree's searches. */
  async at(tree: Tree): Promise<PlanInTree> {
    return new PlanInTree(this.planIndex, this.planPath, await this.code.at(tree));
  }

  /** Every file or folder that a path can mean, likeliest first. `cart.js` can mean `src/cart.js`, for example. */
  readonly resolve = memoize((written: string) => {
    const found = this.code.index.resolve(written, folderOf(this.planPath));
    // If the plan creates `evals/`, then `evals/README.md` is not the root's README.
    const [first = "", ...rest] = written.split("/");
    return found[0] === rest.join("/") && this.planIndex.onPath(first).length > 0 ? [] : found;
  });

  /** Like `resolve`, but if the root has `src/`, then `src/index.ts` does not match another package's file. */
  pathsMeantBy(written: string): string[] {
    const found = this.resolve(written);
    const isFromRoot = written.includes("/") && this.code.index.folders.has(folderOf(written));
    return isFromRoot ? found.filter((path) => path === written) : found;
  }

  /**
   * Like `resolve`, but only files, and none if there is doubt. If the plan also names a `lib/cart.js` that does not
   * exist yet, then `cart.js` may mean that file, so it gives nothing.
   */
  readonly filesAt = memoize((written: string): string[] => {
    const { files } = this.code.index;
    const fuller = this.planIndex.fullerSpellings(written).map(this.resolve);
    const own = this.resolve(written);
    const isExact = own[0] === written;
    if (isExact && written.includes("/")) return files.has(written) ? [written] : [];
    if (fuller.some((found) => found.length === 0)) return [];
    return unique([...(isExact ? [written] : []), ...fuller.flat(), ...own]).filter((it) => files.has(it));
  });

  readonly namedFiles = once(() =>
    unique(this.planIndex.paths.flatMap(({ subject }) => this.filesAt(subject))),
  );

  /** The existing code files that `references` edit or delete. */
  editedFiles(references = this.planIndex.all): string[] {
    const edits = references.filter((it) => it.kind === "path" && (isEdit(it) || it.intent === "deletes"));
    const paths = edits.map(({ subject }) => this.filesAt(subject)).filter(({ length }) => length === 1);
    return unique(paths.flat()).filter((path) => !isProse(path) && !isGeneratedPath(path));
  }

  /** Every file that a citation can mean, likeliest first; undefined if any cannot be read. */
  async citedFiles({ paths }: LinesReference | QuoteReference): Promise<CitedFile[] | undefined> {
    // The lines of a file that the plan has yet to write cannot be checked.
    const isNew = (path: string, index: number) =>
      !this.filesAt(path)[0] && (index === 0 || this.planIndex.says(path, "creates", "writes"));
    const real = unique(paths.flatMap(this.filesAt));
    if (paths.some(isNew) || real.length > MAX_CITED_FILES) return undefined;
    const contents = await Promise.all(real.map(this.code.lines));
    const files = real.flatMap((path, index) => (contents[index] ? [{ path, lines: contents[index] }] : []));
    return files.length === real.length ? files : undefined;
  }
}
