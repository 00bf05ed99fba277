import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../util/errors.ts";
import { digest } from "../util/text.ts";
import type { Approved } from "./agents.ts";
import { isRevisionOf } from "./proposal.ts";
import type { Start } from "./start.ts";
import { pathsIn, readState, stateFolderIfAny } from "./state-folder.ts";

const ENDING = ".approved";

/** The last plan that was approved in one session, and the state of the checks on its code. */
export interface Approval extends Approved {
  start: Start;
  /** The work tree of the last check. It differs from `start.workTree` if the agent created one for the work. */
  workedIn?: string;
  /** How often the agent was sent back to fix serious findings. */
  returns: number;
  /** Each file that differed from the start at the last check, with its blob's id, or "" if it was deleted. */
  checked: [string, string][];
  /** The files that the last check's serious findings quote. */
  quoted: string[];
  /** The encoded ledger, which starts as the one from the plan's review. Only a review with a model has one. */
  ledger?: string;
  /** Set once the checks have ended. The plan can still be saved, and verified by hand. */
  hasLapsed?: boolean;
}

export const approvalFileIn = (folder: string, session: string) => join(folder, digest(session) + ENDING);

/** If the plan is a revision of the `earlier` one, the earlier start is kept, so that the work so far still counts. */
export function newApproval(approved: Approved, start: Start, earlier: Approval | undefined): Approval {
  const isRevision = earlier?.start.workTree === start.workTree && isRevisionOf(earlier.plan, approved.plan);
  const work = isRevision ? { start: earlier.start, checked: earlier.checked } : { start, checked: [] };
  return { ...approved, ...work, returns: 0, quoted: [] };
}

/** A damaged file is removed and reported once, so that the checks do not end silently. */
export function readApprovalOrReport(path: string): Approval | undefined {
  const approval = readApproval(path);
  if (approval || !existsSync(path)) return approval;
  removeApproval(path);
  throw new InputError("The stored copy of the approved plan was damaged, and is now removed.");
}

export const removeApproval = (path: string) => rmSync(path, { force: true });

/** The latest approval for this work tree, from any session. */
export function latestApproval(workTree: string | undefined, env: NodeJS.ProcessEnv): Approval | undefined {
  const folder = stateFolderIfAny(env);
  return (folder ? pathsIn(folder) : [])
    .flatMap((path) => (path.endsWith(ENDING) && readApproval(path)) || [])
    .filter(({ start, workedIn = start.workTree }) => start.workTree === workTree || workedIn === workTree)
    .sort((a, b) => b.start.time - a.start.time)[0];
}

export const readApproval = (path: string) =>
  readState<Approval>(
    path,
    ({ plan, start, returns, checked, quoted }) =>
      [plan, start.workTree].every((text) => typeof text === "string") &&
      [returns, start.time].every(Number.isInteger) &&
      [start.commits, start.branches, quoted, checked, ...checked].every(Array.isArray),
  );
