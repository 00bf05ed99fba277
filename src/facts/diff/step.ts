import type { StepClaim } from "../../change/implementation/claims.ts";
import type { Reference, Step } from "../../plan/plan.ts";
import type { FileChange } from "../../repo/history.ts";
import { unique } from "../../util/collections.ts";
import { isLockfile } from "../../util/file-kinds.ts";
import { clip } from "../../util/text.ts";
import type { StepStatus } from "../../verdict/schema.ts";
import type { Diff } from "./diff.ts";
import { observeFiles } from "./files.ts";
import type { Observation } from "./observation.ts";
import { observePastedCode, observeSymbols } from "./symbols.ts";
import { observeTests } from "./tests.ts";

const ONLY_RUNS =
  /^\W*(?:\[\w+\]\s*)*(?:(?:final|full|manual(?:ly)?)\s+)*(?:run|verif(?:y|ication)|check|confirm|validate|read|review|commit|push|smoke)\b/i;
const RUNS_LABEL = /^(?:[^a-z[]|\[[\w ]+\]|T\d|step\b)*(?:re-?run|run|execute)\b[^:`]*:/i;
const MAX_REASONS = 3;

/** What the diff shows of one step. */
export interface CheckedStep {
  step: Step;
  claim: StepClaim;
  status: StepStatus;
  reason: string;
  observations: Observation[];
  /** The changed files that belong to it. */
  files: FileChange[];
}

export async function checkStep(
  step: Step,
  claim: StepClaim,
  references: Reference[],
  diff: Diff,
): Promise<CheckedStep> {
  const outside: CheckedStep = {
    step,
    claim,
    status: "not-in-this-change",
    reason: "",
    observations: [],
    files: [],
  };
  if (claim === "outside") return outside;
  const isOwn = claim === "ticked" || claim === "listed";
  // Running or committing a file does not change it.
  const isMereMention = (reference: Reference) =>
    reference.kind === "path" &&
    !reference.edits &&
    !reference.editsInside &&
    (reference.intent === "exists" || reference.certainty === "hedged");
  // In "Run the tests: `e2e.sh`", the label does not list a file to change.
  const isRun = ({ kind, certainty, line }: Reference) =>
    kind === "path" &&
    certainty === "hedged" &&
    RUNS_LABEL.test(diff.after.plan.lines[line - 1]?.slice(0, 200) ?? "");
  const onlyRuns = ONLY_RUNS.test(step.title);
  const relevant = references.filter(
    (reference) => !isRun(reference) && !(onlyRuns && isMereMention(reference)),
  );
  const paths = relevant.filter((reference) => reference.kind === "path");
  const symbols = relevant.filter((reference) => reference.kind === "symbol");
  const [byPath, bySymbol, ...guessed] = await Promise.all([
    observeFiles(paths, diff),
    observeSymbols(symbols, diff),
    observePastedCode(step, diff),
    observeTests(step, diff, isOwn),
  ]);
  const named = [...byPath, ...bySymbol];
  // If a file is missing, do not also report its code and tests as missing.
  const isExplained = named.some(({ state }) => state === "not-done");
  const observations = [
    ...named,
    ...guessed.flat().filter(({ state }) => !isExplained || state !== "not-done"),
  ];
  const status = statusOf(observations, isOwn);
  if (claim === "if-begun" && !observations.some(({ state }) => state === "done")) return outside;

  const shown = observations.filter((item) => isDone(item) === (status === "done"));
  const reason = unique(shown.map(({ summary }) => summary))
    .slice(0, MAX_REASONS)
    .join("; ");
  return {
    step,
    claim,
    status,
    reason: clip(reason, 400) || "Nothing that it names shows in a diff",
    observations,
    files: filesOf(byPath, observations),
  };
}

/** A step's files. Those found by a symbol or a mere mention may be another step's, so they are a fallback. */
function filesOf(byPath: Observation[], all: Observation[]): FileChange[] {
  const promised = byPath.filter(({ state, isCertain }) => isCertain || state !== "done");
  const chosen = promised.some(({ files }) => files.length > 0) ? promised : all;
  return unique(chosen.flatMap(({ files }) => files)).filter(({ path }) => !isLockfile(path));
}

const isDone = ({ state }: Observation) => state === "done" || state === "done-earlier";

/** `isOwn`: the change claims this very step, so earlier edits to its files do not count. */
function statusOf(observations: Observation[], isOwn: boolean): StepStatus {
  const has = (state: Observation["state"]) => observations.some((item) => item.state === state);
  const isUntouched = ({ state }: Observation) =>
    state === "untouched" || (isOwn && state === "edited-earlier");
  if (!observations.some(isDone) && !has("deviated")) {
    if (has("not-done") || observations.some(isUntouched))
      return has("edited-earlier") && !isOwn ? "partial" : "missing";
    return "unverifiable";
  }
  if (has("not-done") || observations.some((item) => item.isCertain && isUntouched(item))) return "partial";
  return has("deviated") ? "deviated" : "done";
}
