import type { Tree } from "../repo/tree.ts";

/** The author of a change or an issue. */
export interface Author {
  name: string;
  /** Why the author may not waive. Undefined if they may. */
  whyNotWaive(): Promise<string | undefined>;
}

/** One plan to review, and the trees that it is checked against. */
export interface PlanJob {
  path: string;
  source: { bytes: Uint8Array } | { unreadable: string };
  /** Set for a folder plan. `leftOut` are the folder's other documents, which are not read. */
  folder?: { path: string; documents: PlanJob[]; leftOut: string[] };
  /** The code that the plan describes. Evidence is quoted from here. */
  baseline: Tree;
  /** A reference is wrong only if it is wrong in these trees too. */
  laterTrees: Tree[];
  /** The base branch, where the conventions are read. Absent where there is no change. */
  base?: Tree;
  /** The plan was written on the base branch's current tip, so that branch has not changed since. */
  isOnBase?: boolean;
  /** The tree in which the other plans are read. */
  head: Tree;
  /** The commits that wrote the plan. Absent where it is not read as part of a change. */
  commits?: string[];
  /** The plan's text in the oldest of `commits`. */
  firstVersion?: Uint8Array;
  /** The merge base, or the commit under the working tree. */
  mergeBase?: string;
  /** The documents that the change adds, such as a spec or the next phase's plan. */
  newDocuments?: string[];
  /** Set if the change has since deleted the plan. `head` is then the last commit that had it. */
  isDeleted?: boolean;
  /** Set for an issue's body. The change did not write it, so only its facts are checked. */
  issue?: { author?: Author };
  /** Set if the base branch already has the plan. */
  merged?: {
    text: string;
    /** The code as it was when the plan was first merged, if the history reaches that far. */
    origin?: Tree;
    /** On the base branch it was outside the plan folders, so none of it has been reviewed. */
    wasDraft?: boolean;
  };
}
