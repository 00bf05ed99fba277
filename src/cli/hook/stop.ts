import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { userSettings } from "../../config/user.ts";
import { type Approved, keepWorking } from "../../hook/agents.ts";
import { type Approval, approvalFileIn, readApprovalOrReport } from "../../hook/approval.ts";
import { MAX_RETURNS, outcomeOfCodeCheck } from "../../hook/code-check.ts";
import { changeSince, type Start } from "../../hook/start.ts";
import { stateFolderIfAny, writeState } from "../../hook/state-folder.ts";
import { concernedAmong, filesWorkedOn, jobForApproved, pathsThatDiffer } from "../../hook/work.ts";
import { Checkout } from "../../repo/checkout.ts";
import { oneLine } from "../../report/escape.ts";
import { InputError, messageOf } from "../../util/errors.ts";
import { openScope } from "../scope.ts";
import { lateApproval } from "./approval.ts";
import { optionsIn, reviewOne, type Session } from "./session.ts";

const START_IS_LOST =
  "The code as it was at approval is not known. Run `plangate verify --base REV` with the commit at which the work began.";

/** Checks the code against the approved plan, if files that the plan concerns have changed since the last check. */
export async function answerStop(seen: Approved | undefined, session: Session): Promise<object | undefined> {
  const folder = stateFolderIfAny(session.runtime.env);
  if (!folder) return undefined;
  const file = approvalFileIn(folder, session.id);
  let approval = readApprovalOrReport(file);
  // A plan with no `turn` is the one that opened the session, so a stored approval is the same or newer, and is kept.
  if (seen && (!approval || (seen.turn && seen.turn !== approval.turn))) {
    approval = lateApproval(seen, approval, session);
    writeState(file, approval);
  }
  if (!approval || approval.hasLapsed || (await isTurnedOff(session))) return undefined;
  return check(approval, session, folder, (next) => writeState(file, next));
}

/** A user config that cannot be read does not turn the check off. The check itself then reports the error. */
async function isTurnedOff({ runtime }: Session): Promise<boolean> {
  const own = await userSettings(runtime.env).catch(() => undefined);
  return own?.["verify-on-stop"] === false;
}

async function check(approval: Approval, session: Session, folder: string, store: (next: Approval) => void) {
  const workTree = await workTreeOf(approval.start, session);
  const isThere = existsSync(join(workTree, ".git"));
  const opened = isThere && (await openScope({ repo: workTree }, session.runtime));
  const since = opened && (await changeSince(approval.start, opened, folder));
  if (!since) {
    store({ ...approval, hasLapsed: true });
    throw new InputError(START_IS_LOST);
  }
  const files = await filesWorkedOn(since);
  const changed = pathsThatDiffer(approval.checked, files);
  if (files.length === 0 || changed.length === 0) return undefined;

  const checked = { ...approval, checked: files, workedIn: workTree };
  // The agent may commit as it works, so the config is read from the commit that was HEAD at the approval.
  const scope = { ...opened, configTree: opened.store.tree(since.commit) };
  const { options, notices } = await optionsIn(scope, session).catch((error: unknown) => {
    store(checked);
    throw error;
  });
  if (options.settings.implementation === "off") return undefined;
  const job = jobForApproved(approval, since.change);
  const paths = [...files.map(([path]) => path), ...changed];
  const concerned = new Set([...approval.quoted, ...(await concernedAmong(paths, job, options.settings))]);
  // If none of the plan's files has changed, the work has not begun or has been stashed.
  const hasWork = files.some(([path]) => concerned.has(path));
  if (!hasWork || !changed.some((path) => concerned.has(path))) return undefined;

  const stored = options.teamFor && approval.ledger;
  const { review, ledger, encoded } = await reviewOne({ implementations: [job] }, options, stored);
  let outcome = outcomeOfCodeCheck({ review, ledger, job }, approval.returns, options.settings);
  try {
    store({ ...checked, ...outcome.progress, ledger: encoded ?? approval.ledger });
  } catch (error) {
    // If the check cannot be recorded, the agent could be sent back for ever, so the findings go to the user instead.
    outcome = outcomeOfCodeCheck({ review, ledger, job }, MAX_RETURNS, options.settings);
    notices.push(`The check cannot be recorded: ${oneLine(messageOf(error))}`);
  }
  const { forAgent, forUser } = outcome;
  return {
    systemMessage: [forUser, ...since.notices, ...notices].join("\n"),
    ...(forAgent && keepWorking(forAgent)),
  };
}

/**
 * The work tree to check. The agent may change to any folder, so its current one counts only if that is a linked work
 * tree which was created after the approval.
 */
async function workTreeOf({ workTree, time, commits }: Start, { flags, runtime }: Session): Promise<string> {
  const here = await Checkout.open(runtime.fromCwd(flags.repo)).catch(() => undefined);
  if (!here?.workTree || here.workTree === workTree) return workTree;
  const link = statSync(join(here.workTree, ".git"), { throwIfNoEntry: false });
  const isNew = link?.isFile() && link.mtimeMs > time;
  return isNew && commits[0] && (await here.commitOf(commits[0])) ? here.workTree : workTree;
}
