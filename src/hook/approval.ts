import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../util/errors.ts";
import { digest } from "../util/text.ts";
import type { Approved } from "./agents.ts";
import { isRevisionOf } from "./memory.ts";
import type { Start } from "./start.ts";
import { pathsIn, readState, stateFolderIfAny } from "./state-folder.ts";

const ENDING = ".approved";

/** The last plan that was approved in one session, and how the work on it stands. */
export interface Approval extends Approved {
  start: Start;
  /** The work tree of the last check. It differs from the start's if the agent made one for the work. */
  workedIn?: string;
  /** How often gaps went back to the agent. */
  returns: number;
  /** Each file that differed from the start at the last check, with its blob's id, or "" if it was deleted. */
  checked: [string, string][];
  /** The files that the last check's gaps quote. */
  quoted: string[];
  /** Encoded. It starts as that of the plan's review, and only a review with a model has one. */
  ledger?: string;
  /** No stop is checked any more. The plan can still be saved, and verified by hand. */
  hasLapsed?: boolean;
}

export const approvalFileIn = (folder: string, session: string) => join(folder, digest(session) + ENDING);

/** A plan that is revised midway still has the work that was done for its `earlier` version. */
export function newApproval(approved: Approved, start: Start, earlier: Approval | undefined): Approval {
  const isRevision = earlier?.start.workTree === start.workTree && isRevisionOf(earlier.plan, approved.plan);
  const work = isRevision ? { start: earlier.start, checked: earlier.checked } : { start, checked: [] };
  return { ...approved, ...work, returns: 0, quoted: [] };
}

/** A damaged file is reported once, so that the checks do not just end. */
export function approvalAt(path: string): Approval | undefined {
  const approval = approvalIfWhole(path);
  if (approval || !existsSync(path)) return approval;
  forget(path);
  throw new InputError("The stored copy of the approved plan was damaged, and is now removed.");
}

export const forget = (path: string) => rmSync(path, { force: true });

/** Of any session. */
export function latestApproval(workTree: string | undefined, env: NodeJS.ProcessEnv): Approval | undefined {
  const folder = stateFolderIfAny(env);
  return (folder ? pathsIn(folder) : [])
    .flatMap((path) => (path.endsWith(ENDING) && approvalIfWhole(path)) || [])
    .filter(({ start, workedIn = start.workTree }) => start.workTree === workTree || workedIn === workTree)
    .sort((a, b) => b.start.time - a.start.time)[0];
}

export const approvalIfWhole = (path: string) =>
  readState<Approval>(
    path,
    ({ plan, start, returns, checked, quoted }) =>
      [plan, start.workTree].every((text) => typeof text === "string") &&
      [returns, start.time].every(Number.isInteger) &&
      [start.commits, start.branches, quoted, checked, ...checked].every(Array.isArray),
  );
