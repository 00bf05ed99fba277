import type { Result } from "../verdict/schema.ts";
import { oneLine, withoutCommands } from "./escape.ts";
import { type Paint, renderText } from "./terminal.ts";

/** The terminal report for `check --all`, which leaves out the plans with nothing to report. */
export function renderAll(result: Result, paint: Paint): string {
  const reviews = result.reviews.filter(
    ({ verdict, findings, brief, explanations }) =>
      verdict !== "GO" || findings.length > 0 || brief || explanations,
  );
  if (reviews.length > 0) return renderText({ ...result, reviews }, paint);
  const headline = `${paint("green", "GO (facts only):")} ${paint("bold", "no plan has gone stale, and none collide")}`;
  return withoutCommands(`${[headline, ...(result.notices ?? []).map(oneLine)].join("\n")}\n`);
}
