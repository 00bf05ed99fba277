import { escapeRegExp } from "../util/text.ts";
import type { Plan } from "./plan.ts";
import { planIn } from "./read.ts";

/** Coding agents write paths in full. One that leads into the work tree is read as a path of this repository. */
export function relativeTo(workTree: string | undefined, plan: Plan): Plan {
  if (!workTree || !plan.lines.some((text) => text.includes(workTree))) return plan;
  const prefix = new RegExp(String.raw`(?<![\w./-])(?:file://)?${escapeRegExp(workTree)}/(?=[^\s\x60])`, "g");
  return { ...(planIn(Buffer.from(plan.lines.join("\n").replace(prefix, ""))) ?? plan), lines: plan.lines };
}
