import { once } from "../../util/collections.ts";
import type { Gate } from "../../verdict/verdict.ts";
import type { Host } from "../host.ts";
import {
  type Client,
  type Clients,
  explainFailure,
  isDenied,
  rethrowExplained,
  tryPlainFirst,
} from "./client.ts";

const CANCEL_SIGNALS = ["SIGINT", "SIGTERM"];
const STATES = { open: "success", closed: "failure", incomplete: "error", waiting: "pending" } as const;

interface StatusOptions extends Clients, Pick<Host, "process"> {
  runUrl: string;
  warn(message: string): void;
}

/** The gate on one commit: a commit status, because a check run made with the workflow's token may never count. */
export class GateStatus {
  /** Whether this run has said that it is reviewing, and has not yet said how that ended. */
  isPending = false;
  /** Whether the token lacked the permission to say so. */
  isDenied = false;

  constructor(
    private readonly sha: string,
    private readonly options: StatusOptions,
  ) {}

  async start() {
    if (this.isPending) return;
    for (const signal of CANCEL_SIGNALS) this.options.process.once(signal, this.onCancel);
    this.isPending = await this.post("waiting", "Reviewing the plan").then(
      () => true,
      (error) => {
        this.isDenied = isDenied(error);
        return false;
      },
    );
  }

  /** Returns whether GitHub took the status. */
  async finish(gate: Gate, description: string, url?: string): Promise<boolean> {
    try {
      await this.post(gate, description, url);
      this.isPending = false;
      return true;
    } catch (error) {
      this.options.warn(explainFailure(error, "set the commit status", "statuses: write"));
      return false;
    } finally {
      for (const signal of CANCEL_SIGNALS) this.options.process.off(signal, this.onCancel);
    }
  }

  /** The verdicts that earlier runs left on the commit, newest first. A token that may not read them set none. */
  readonly verdicts = once(async () => {
    const { client } = this.options;
    const request = { ...client.repo, ref: this.sha, per_page: 100 };
    const listed = await client.repos
      .listCommitStatusesForRef(request)
      .catch((error) =>
        isDenied(error) ? undefined : rethrowExplained("read the commit's statuses")(error),
      );
    return (listed?.data ?? []).filter(
      ({ context, state }) => context === client.jobName && state !== "pending",
    );
  });

  /** A cancelled job has a few seconds left, enough to replace its pending status. */
  private readonly onCancel = async () => {
    await this.finish("incomplete", "INCOMPLETE: the run was cancelled. Run it again");
    this.options.process.exit(1);
  };

  private post(gate: Gate, description: string, target_url = this.options.runUrl) {
    const status = { sha: this.sha, state: STATES[gate], description, target_url };
    const create = (client: Client) =>
      client.repos.createCommitStatus({ ...client.repo, ...status, context: client.jobName });
    // A run that writes more than once has its writes spaced out, as GitHub asks.
    return gate === "waiting" || this.isPending
      ? create(this.options.client)
      : tryPlainFirst(this.options, create);
  }
}
