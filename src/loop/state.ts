import { randomBytes } from "node:crypto";
import { realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import * as z from "zod";
import type { Review } from "../verdict/schema.ts";

// This is format 1 of the stored state. Every later release must be able to resume it, so add only optional fields, or
// else add a new format and a migration.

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
  /** The task or the plan paths, as the user typed them. */
  arguments: z.array(text),
  task: maybeText,
  flags: loopFlagsSchema,
  /** The process that is working on the run. */
  pid: z.number().optional(),

  plans: z.array(text),
  /** An index into `plans`. */
  phase: z.number(),
  /** The next stage to run. A stage that was interrupted runs again. */
  stage: z.enum(["plan", "review", "revise", "lock", "code", "write-tests", "check", "finish", "done"]),
  /** How many reviews this phase's plan has had or, once the plan is locked, how many its code has had. */
  round: z.number(),
  /** The next review uses no round, since it only looks at manual edits. */
  isFreeRound: z.boolean().optional(),
  /** The commit that tests or reviewers are running on. Any change since it is theirs, and is discarded. */
  scratchOn: maybeText,
  /** The commit that was last reviewed. */
  reviewed: maybeText,
  /** The commit at which this phase's code began. */
  base: maybeText,
  /** The commit that has this phase's locked plan. */
  lock: maybeText,
  /** Whether the gate passed in the last review of the plan. */
  passes: z.boolean().optional(),
  /** The commit for which approval was asked when nobody could answer. Resuming the run approves it. */
  offered: maybeText,
  /** The rules that the coder broke in this round, such as editing the locked plan. */
  faults: z.array(text),
  /** The text about the last round that goes into the next prompt. */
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
  // The time comes first, so that ids sort by age.
  const id = `${new Date().toISOString().replace(/[-:.Z]/g, "")}-${suffix}`;
  const name = slugOf(given.task ?? posix.parse(given.plans[0] ?? "").name);
  return {
    format: 1,
    id,
    branch: `plangate/${name}-${suffix}`,
    flags: {},
    ...given,
    // The worktree is not under .git, because agents refuse to write there and test runners do not look there.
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

/** Turns any text into a short name that is safe in a path and in a branch's name. */
export function slugOf(text: string): string {
  const words = text
    .slice(0, 500)
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .match(/[a-z\d]{1,20}/g) ?? ["task"];
  return words.slice(0, MAX_SLUG_WORDS).join("-");
}
