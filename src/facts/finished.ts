import { posix } from "node:path";
import { unarchived } from "../config/globs.ts";
import { isInFence, type Plan } from "../plan/plan.ts";
import type { Tree } from "../repo/tree.ts";

/** A status further down is a step's. */
const HEADER_LINES = 15;
const STATUS = /^(?! {2})\W{0,6}(?:status|状态)\W{0,8}(.*)/i;
const CLOSED =
  /^(?:done|completed?|finished|implemented|shipped|landed|merged|fixed|resolved|closed|cancell?ed|abandoned|rejected|superseded|obsolete|archived)\b|^已完成/i;
const PARTLY = /\b(?:partly|partial\w*|pending|remain\w*|in progress|except|not yet)\b/i;
const BOX = /^[\s>]*(?:[-*+]|\d+[.)]|#+)\s+\[([ xX])\]/;
/** In Cursor's `todos`. */
const TODO = /^\s+status: (?:(pending|in[_-]progress)|completed|cancelled)\s*$/;

/** How the plan or its place says that it is finished, if it does. */
export async function markOfFinished(path: string, plan: Plan, tree: Tree): Promise<string | undefined> {
  if (unarchived(path)) return "archived";
  const prose = plan.lines.filter((_, index) => !isInFence(plan, index + 1));
  const status = prose.slice(0, HEADER_LINES).flatMap((text) => STATUS.exec(text)?.[1] ?? [])[0] ?? "";
  if (CLOSED.test(status) && !PARTLY.test(status)) return "marked done";
  // GSD writes a summary beside each plan that it has carried out.
  const summary = posix.join(posix.dirname(path), posix.basename(path).replace(/PLAN\.md$/, "SUMMARY.md"));
  if (summary !== path && (await tree.entry(summary))) return "marked done";

  const boxes = prose.flatMap((text) => {
    const [box, todo] = [BOX.exec(text), TODO.exec(text)];
    return box ? box[1] !== " " : todo ? !todo[1] : [];
  });
  const { steps } = plan;
  const areStepsTicked = steps.length > 0 && steps.every(({ isTicked }) => isTicked);
  return areStepsTicked || (boxes.length > 0 && boxes.every(Boolean)) ? "ticked" : undefined;
}
