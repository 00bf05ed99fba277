import { context } from "@actions/github";
import { once } from "../util/collections.ts";
import type { Gate } from "../verdict/decide.ts";
import { type Client, type Clients, explainFailure, inHaste } from "./client.ts";
import { runUrl } from "./pull-request.ts";
import { warn } from "./runner.ts";

const CANCEL_SIGNALS = ["SIGINT", "SIGTERM"];
const STATES = { open: "success", closed: "failure", incomplete: "error", waiting: "pending" } as const;

/** The gate on one commit: a commit status, because a check run made with the workflow's token may never count. */
export class GateStatus {
  /** Whether this run has said that it is reviewing, and has not yet said how that ended. */
  isUnsettled = false;

  constructor(
    private readonly clients: Clients,
    private readonly sha: string,
    private readonly name: string,
  ) {}

  async begin(): Promise<void> {
    if (this.isUnsettled) return;
    for (const signal of CANCEL_SIGNALS) process.once(signal, this.giveUp);
    this.isUnsettled = await this.post("waiting", "Reviewing the plan", runUrl()).then(
      () => true,
      () => false,
    );
  }

  /** Returns whether GitHub took it. */
  async settle(gate: Gate, description: string, url = runUrl()): Promise<boolean> {
    try {
      await this.post(gate, description, url);
      this.isUnsettled = false;
      return true;
    } catch (error) {
      warn(explainFailure("set the commit status", "statuses: write", error));
      return false;
    } finally {
      for (const signal of CANCEL_SIGNALS) process.off(signal, this.giveUp);
    }
  }

  /** The verdicts that earlier runs left on the commit, as far as they can be read. */
  readonly verdicts = once(async () => {
    const request = { ...context.repo, ref: this.sha, per_page: 100 };
    const listed = await this.clients.client.repos.listCommitStatusesForRef(request).catch(() => undefined);
    return (listed?.data ?? []).filter(
      (status) => status.context === this.name && status.state !== "pending",
    );
  });

  /** A cancelled job has a few seconds, which go to saying so. */
  private readonly giveUp = async () => {
    await this.settle("incomplete", "INCOMPLETE: the run was cancelled. Run it again");
    process.exit(1);
  };

  private post(gate: Gate, description: string, url: string) {
    const status = { sha: this.sha, context: this.name, state: STATES[gate], description, target_url: url };
    const create = (client: Client) => client.repos.createCommitStatus({ ...context.repo, ...status });
    // A run that writes more than once has its writes spaced out, as GitHub asks.
    return gate === "waiting" || this.isUnsettled
      ? create(this.clients.client)
      : inHaste(this.clients, create);
  }
}
