/** Matches "- [x]" or "1. [ ]". Some tools mark a begun or dropped task with `~`, `/`, `>` or `-`, which is no tick. */
const BOX = /^([\s>]*(?:(?:[-*+]|\d+[.)]|#+)\s+)?)\[([ xX~/>-])\](?!\()/;
/** Matches "  status: completed" in the `todos` of a Cursor plan's front matter. */
const TODO = /^(\s+status:) (pending|in[_-]progress|completed)\s*$/;

export type Box = "ticked" | "unticked";

export function boxIn(line: string): Box | undefined {
  const mark = (BOX.exec(line) ?? TODO.exec(line))?.[2];
  return mark === undefined ? undefined : /^(?:x|completed)$/i.test(mark) ? "ticked" : "unticked";
}

/** The line as it was before anyone ticked it. */
export function unticked(line: string): string {
  return (boxIn(line) === "ticked" ? line.replace(BOX, "$1[ ]") : line).replace(TODO, "$1");
}
