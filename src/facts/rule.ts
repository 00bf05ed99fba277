import type { Reference } from "../plan/plan.ts";
import { clip } from "../util/text.ts";
import type { RuleId } from "../verdict/rules.ts";
import type { Evidence, Severity } from "../verdict/schema.ts";
import type { Scene } from "./scene.ts";

export interface Refutation {
  severity: Severity;
  /** Defaults to the reference's. */
  subject?: string;
  title: string;
  fix: string;
  evidence: Evidence[];
}

/** `unchecked` is a state of its own, so that doubt reads neither as success nor as a defect. */
export type Judgement =
  { state: "confirmed" } | { state: "unchecked"; why: string } | ({ state: "refuted" } & Refutation);

export const CONFIRMED: Judgement = { state: "confirmed" };
export const MADE_BY_PLAN = "the plan creates it";
export const unchecked = (why: string): Judgement => ({ state: "unchecked", why });
export const refuted = (refutation: Refutation): Judgement => ({ state: "refuted", ...refutation });
export const searched = (text: string): Evidence => ({ kind: "search", text });

/** Lines of a file as evidence; empty if it has no such lines. */
export function quoted(
  { path, lines }: { path: string; lines: string[] },
  line: number,
  last = line,
): Evidence[] {
  const text = line > 0 ? lines.slice(line - 1, last).join("\n") : "";
  return text ? [{ kind: "quote", path, line, text: clip(text, 300) }] : [];
}

export interface Rule {
  id: RuleId;
  /** Undefined if the rule does not apply to this reference. */
  judge(reference: Reference, scene: Scene): Promise<Judgement | undefined>;
}
