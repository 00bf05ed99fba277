/** Some tools mark a task that is begun or dropped with another sign, which is no tick. */
const BOX = /^([\s>]*(?:(?:[-*+]|\d+[.)]|#+)\s+)?)\[([ xX~/>-])\](?!\()/;
/** An entry of the `todos` in a Cursor plan's front matter. */
const TODO = /^(\s+status:) (pending|in[_-]progress|completed)\s*$/;

export type Box = "ticked" | "open";

export function boxIn(line: string): Box | undefined {
  const mark = (BOX.exec(line) ?? TODO.exec(line))?.[2];
  return mark === undefined ? undefined : /^(?:x|completed)$/i.test(mark) ? "ticked" : "open";
}

/** The line as it was before anyone ticked it. */
export function unticked(line: string): string {
  return (boxIn(line) === "ticked" ? line.replace(BOX, "$1[ ]") : line).replace(TODO, "$1");
}
