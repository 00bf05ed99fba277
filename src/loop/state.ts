import * as z from "zod";
import type { Review } from "../verdict/schema.ts";

// Format 1. Every later release must resume it: add only optional fields, or add a format and a migration.

const text = z.string();

export const loopFlagsSchema = z.object({
  planner: text.optional(),
  coder: text.optional(),
  tester: text.optional(),
  test: text.optional(),
  rounds: z.number().optional(),
  timeout: z.number().optional(),
  approve: z.boolean().optional(),
  failOn: text.optional(),
  config: text.optional(),
  model: z.array(text).optional(),
  baseUrl: text.optional(),
  depth: text.optional(),
  authorModel: text.optional(),
  dependencies: z.array(text).optional(),
});
export type LoopSettings = z.output<typeof loopFlagsSchema>;

export const stateSchema = z.object({
  format: z.literal(1),
  id: text,
  branch: text,
  worktree: text,
  /** The commit that the branch began at. */
  start: text,
  /** As they were typed. */
  arguments: z.array(text),
  task: text.optional(),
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
  /** The next review uses no round: it only looks at what a person has done. */
  isFreeRound: z.boolean().optional(),
  /** The commit that the tests or the reviewers are running on. What differs from it is theirs, and is not kept. */
  scratchOn: text.optional(),
  /** The commit that was last reviewed, the one that this phase's code began at, and the one that holds its locked plan. */
  reviewed: text.optional(),
  base: text.optional(),
  lock: text.optional(),
  /** Whether the last review of the plan left the gate open. */
  passes: z.boolean().optional(),
  /** The commit that a person was asked to approve, and could not answer for. */
  offered: text.optional(),
  /** What a command did wrong in this round, beyond what a review finds. */
  faults: z.array(text),
  /** What the next prompt says of the last round. */
  feedback: text,
  /** The files that this phase's tester wrote, once it has run. */
  tests: z.object({ commit: text, files: z.array(text) }).optional(),
  /** The model that wrote the plans. */
  author: text.optional(),
  /** The latest of each plan and each implementation. */
  reviews: z.array(z.custom<Review>()),
  notices: z.array(text),
});
export type State = z.output<typeof stateSchema>;
export type Stage = State["stage"];
