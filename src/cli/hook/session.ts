import { describeLimited } from "../../config/limits.ts";
import { hasUntrustedBaseUrl } from "../../config/load.ts";
import type { Agent } from "../../hook/agents.ts";
import { EMPTY_STATE } from "../../ledger/ledger.ts";
import { type Jobs, runJobs } from "../../pipeline.ts";
import { oneLine } from "../../report/escape.ts";
import { type ReviewOptions, requestForAll } from "../../review/options.ts";
import { InputError, messageOf } from "../../util/errors.ts";
import type { Review } from "../../verdict/schema.ts";
import { reviewOptionsFor, type SettingFlags, UNCONFIRMED_BASE_URL } from "../options.ts";
import type { Runtime } from "../runtime.ts";
import { openScope, type Scope } from "../scope.ts";

// How the hook runs a review in an agent's session, whether of the plan or of the code.

/** The agent that is under review must not be able to switch the fact check off. */
const AGENT = { name: "the agent", whyNotWaive: async () => "only the user can waive a finding." };

export interface Session {
  id: string;
  agent: Agent;
  flags: SettingFlags;
  runtime: Runtime;
}

/** Takes the config and reviewer definitions from the last commit, since the agent can edit the working tree. */
export async function openWithCommittedConfig({ flags, runtime }: Session): Promise<Scope> {
  const scope = await openScope(flags, runtime);
  const commit = await scope.checkout.commitOf("HEAD");
  return commit ? { ...scope, configTree: scope.store.tree(commit) } : scope;
}

/** The options for a review, with notices for the user. If no model can be set up, only the facts are checked. */
export async function optionsIn(scope: Scope, { agent, flags }: Session) {
  const notices: string[] = [];
  const options = await withReviewers(scope, flags).catch((error: unknown) => {
    notices.push(`Only the facts were checked. ${oneLine(messageOf(error))}`);
    return reviewOptionsFor(scope, flags, false);
  });
  if (options.teamFor) notices.push(...describeLimited(options.settings));
  options.settings["author-model"] ??= agent.author;
  return { options, notices };
}

async function withReviewers(scope: Scope, flags: SettingFlags) {
  const options = await reviewOptionsFor(scope, flags, true);
  if (hasUntrustedBaseUrl(options.settings, flags)) throw new InputError(UNCONFIRMED_BASE_URL);
  return options;
}

/** Runs one job. Only a model's findings need the ledger, because the fact check finds its own again each time. */
export async function reviewOne(jobs: Jobs, options: ReviewOptions, stored: string | undefined) {
  const encoding = options.teamFor || stored ? await import("../../ledger/encoding.ts") : undefined;
  const earlier = encoding && (encoding.decodeLedger(stored ?? "") ?? EMPTY_STATE);
  const { result, ledger } = await runJobs(jobs, {
    ...options,
    ledger: earlier?.ledger,
    requests: requestForAll(),
    author: AGENT,
  });
  const [review] = result.reviews as [Review];
  return { review, ledger, encoded: ledger && encoding?.encodeLedger({ ...EMPTY_STATE, ledger }) };
}
