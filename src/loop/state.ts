import { randomBytes } from "node:crypto";
import { realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import * as z from "zod";
import type { Review } from "../verdict/schema.ts";

// Format 1. Every later release must resume it: add only optional fields, or add a format and a migration.

const text = z.string();
const maybeText = text.optional();

export const loopFlagsSchema = z.object({
  planner: maybeText,
  coder: maybeText,
  tester: maybeText,
  test: maybeText,
  rounds: z.number().optional(),
  timeout: z.number().optional(),
  approve: z.boolean().optional(),
  failOn: maybeText,
  config: maybeText,
  model: z.array(text).optional(),
  baseUrl: maybeText,
  depth: maybeText,
  authorModel: maybeText,
  dependencies: z.array(text).optional(),
});

export const stateSchema = z.object({
  format: z.literal(1),
  id: text,
  branch: text,
  worktree: text,
  /** The commit that the branch began at. */
  start: text,
  /** As they were typed. */
  arguments: z.array(text),
  task: maybeText,
  flags: loopFlagsSchema,
  /** The process that is running it. */
  pid: z.number().optional(),

  plans: z.array(text),
  /** An index into `plans`. */
  phase: z.number(),
  /** What is to be done next. A stage that was interrupted is done again. */
  stage: z.enum(["plan", "review", "revise", "lock", "code", "write-tests", "check", "finish", "done"]),
  /** The reviews so far of this phase's plan or, once that is locked, of its code. */
  round: z.number(),
  /** The next review uses no round, since it only looks at manual edits. */
  isFreeRound: z.boolean().optional(),
  /** The commit that tests or reviewers are running on. Changes since then are theirs, and are discarded. */
  scratchOn: maybeText,
  /** The commit that was last reviewed, the one that this phase's code began at, and the one that holds its locked plan. */
  reviewed: maybeText,
  base: maybeText,
  lock: maybeText,
  /** Whether the last review of the plan left the gate open. */
  passes: z.boolean().optional(),
  /** The commit whose approval was asked for with nobody to answer. Resuming approves it. */
  offered: maybeText,
  /** What a command did wrong in this round, beyond what a review finds. */
  faults: z.array(text),
  /** What the next prompt says of the last round. */
  feedback: text,
  /** The files that this phase's tester wrote, once it has run. */
  tests: z.object({ commit: text, files: z.array(text) }).optional(),
  /** The model that wrote the plans. */
  author: maybeText,
  /** The latest review of each plan and of each implementation. */
  reviews: z.array(z.custom<Review>()),
  notices: z.array(text),
});
export type State = z.output<typeof stateSchema>;
export type Stage = State["stage"];

export function newState(given: Pick<State, "arguments" | "task" | "plans" | "start">): State {
  const suffix = randomBytes(2).toString("hex");
  // Ids sort by time.
  const id = `${new Date().toISOString().replace(/[-:.Z]/g, "")}-${suffix}`;
  const name = slugOf(given.task ?? posix.parse(given.plans[0] ?? "").name);
  return {
    format: 1,
    id,
    branch: `plangate/${name}-${suffix}`,
    flags: {},
    ...given,
    // Not under .git, where agents refuse to write and test runners do not look.
    worktree: join(realpathSync(tmpdir()), `plangate-loop-${randomBytes(6).toString("hex")}`),
    phase: 0,
    stage: given.task ? "plan" : "review",
    round: 0,
    faults: [],
    feedback: "",
    reviews: [],
    notices: [],
  };
}

const MAX_SLUG_WORDS = 5;

/** Safe in a path and in a branch's name, whatever the text. */
export function slugOf(text: string): string {
  const words = text
    .slice(0, 500)
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .match(/[a-z\d]{1,20}/g) ?? ["task"];
  return words.slice(0, MAX_SLUG_WORDS).join("-");
}
