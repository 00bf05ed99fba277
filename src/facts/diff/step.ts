import type { Claim } from "../../change/implementation/claims.ts";
import type { Reference, Step } from "../../plan/plan.ts";
import type { FileChange } from "../../repo/history.ts";
import { unique } from "../../util/collections.ts";
import { isLockfile } from "../../util/file-kinds.ts";
import { clip } from "../../util/text.ts";
import type { StepStatus } from "../../verdict/schema.ts";
import type { Diff } from "./diff.ts";
import { fileTraces } from "./file-traces.ts";
import { pastedCodeTrace, symbolTraces } from "./symbol-traces.ts";
import { testTrace } from "./test-trace.ts";
import type { Trace } from "./trace.ts";

const ONLY_RUNS =
  /^\W*(?:\[\w+\]\s*)*(?:(?:final|full|manual(?:ly)?)\s+)*(?:run|verif(?:y|ication)|check|confirm|validate|read|review|commit|push|smoke)\b/i;
const MOST_SAID = 3;

/** What the diff shows of one step. */
export interface TracedStep {
  step: Step;
  claim: Claim;
  status: StepStatus;
  reason: string;
  traces: Trace[];
  /** The changed files that belong to it. */
  files: FileChange[];
}

export async function traceStep(
  step: Step,
  claim: Claim,
  references: Reference[],
  diff: Diff,
): Promise<TracedStep> {
  const outside: TracedStep = {
    step,
    claim,
    status: "not-in-this-change",
    reason: "",
    traces: [],
    files: [],
  };
  if (claim === "outside") return outside;
  const isOwn = claim === "ticked" || claim === "listed";
  // Running or committing a file does not change it.
  const isMereMention = (reference: Reference) =>
    reference.kind === "path" &&
    !reference.edits &&
    !reference.receives &&
    (reference.intent === "exists" || reference.certainty === "hedged");
  const promising = ONLY_RUNS.test(step.title)
    ? references.filter((reference) => !isMereMention(reference))
    : references;
  const paths = promising.filter((reference) => reference.kind === "path");
  const symbols = promising.filter((reference) => reference.kind === "symbol");
  const [byPath, bySymbol, ...guessed] = await Promise.all([
    fileTraces(paths, diff),
    symbolTraces(symbols, diff),
    pastedCodeTrace(step, diff),
    testTrace(step, diff, isOwn),
  ]);
  const named = [...byPath, ...bySymbol];
  // If a file is missing, do not also report its code and tests as missing.
  const isExplained = named.some(({ state }) => state === "broken");
  const traces = [...named, ...guessed.flat().filter(({ state }) => !isExplained || state !== "broken")];
  const status = statusOf(traces, isOwn);
  if (claim === "if-begun" && !traces.some(({ state }) => state === "kept")) return outside;

  const telling = status === "done" ? traces.filter(isKept) : traces.filter((trace) => !isKept(trace));
  const reason = unique(telling.map(({ says }) => says))
    .slice(0, MOST_SAID)
    .join("; ");
  return {
    step,
    claim,
    status,
    reason: clip(reason, 400) || "Nothing that it names shows in a diff",
    traces,
    files: filesOf(byPath, traces),
  };
}

/** A step's files. Those found by a symbol or a mere mention may be another step's, so they are a fallback. */
function filesOf(byPath: Trace[], all: Trace[]): FileChange[] {
  const promised = byPath.filter(({ state, isFirm }) => isFirm || state !== "kept");
  const traces = promised.some(({ files }) => files.length > 0) ? promised : all;
  return unique(traces.flatMap(({ files }) => files)).filter(({ path }) => !isLockfile(path));
}

const isKept = ({ state }: Trace) => state === "kept" || state === "kept-earlier";

/** `isOwn`: the change claims this very step, so earlier edits to its files do not count. */
function statusOf(traces: Trace[], isOwn: boolean): StepStatus {
  const has = (state: Trace["state"]) => traces.some((trace) => trace.state === state);
  const isUntouched = ({ state }: Trace) => state === "untouched" || (isOwn && state === "edited-earlier");
  if (!traces.some(isKept) && !has("elsewhere")) {
    if (has("broken") || traces.some(isUntouched))
      return has("edited-earlier") && !isOwn ? "partial" : "missing";
    return "unverifiable";
  }
  if (has("broken") || traces.some((trace) => trace.isFirm && isUntouched(trace))) return "partial";
  return has("elsewhere") ? "deviated" : "done";
}
