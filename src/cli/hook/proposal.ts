import { loadProposal, proposalFileOf } from "../../hook/proposal.ts";
import { outcomeOfRound } from "../../hook/round.ts";
import { snapshotStart } from "../../hook/start.ts";
import { stateFolder, writeState } from "../../hook/state-folder.ts";
import { PLAN_NAME } from "../../hook/work.ts";
import { oneLine } from "../../report/escape.ts";
import { messageOf } from "../../util/errors.ts";
import { jobForText } from "../jobs.ts";
import { openWithCommittedConfig, optionsIn, reviewOne, type Session } from "./session.ts";

/** Reviews a plan before the user is asked to approve it. */
export async function answerProposal(plan: string, session: Session): Promise<object> {
  const { env } = session.runtime;
  const file = proposalFileOf(session.id, env);
  const earlier = loadProposal(file, plan);
  const scope = await openWithCommittedConfig(session);
  const { options, notices } = await optionsIn(scope, session);
  const plans = [await jobForText(PLAN_NAME, Buffer.from(plan), scope)];
  const { review, encoded } = await reviewOne({ plans }, options, options.teamFor && earlier.ledger);

  let round = outcomeOfRound(review, earlier, options.settings);
  // Only `lateApproval` needs this snapshot, and a missing one is reported then, so a failure is ignored here.
  const asked = round.forAgent
    ? undefined
    : await snapshotStart(scope, stateFolder(env)).catch(() => undefined);
  try {
    writeState(file, { ...round.proposal, ledger: encoded, asked });
  } catch (error) {
    // If rounds cannot be counted, the plan could be sent back for ever, so it goes to the user instead.
    round = outcomeOfRound(review, earlier, { ...options.settings, "max-rounds": 1 });
    notices.push(`Rounds cannot be counted: ${oneLine(messageOf(error))}`);
  }
  const { forAgent, forUser } = round;
  return {
    systemMessage: [forUser, ...notices].join("\n"),
    ...(forAgent && session.agent.sendBack(forAgent)),
  };
}
