import { context } from "@actions/github";
import type { Gate } from "../verdict/decide.ts";
import { type Client, explainFailure } from "./client.ts";
import { warn } from "./runner.ts";

const CANCEL_SIGNALS = ["SIGINT", "SIGTERM"];
const STATES = { pending: "pending", open: "success", closed: "failure", incomplete: "error" } as const;

/** The gate: a commit status, because a check run made with the workflow's token may never count. */
export class GateStatus {
  constructor(
    private readonly client: Client,
    private readonly sha: string,
    private readonly name: string,
  ) {}

  /** Shows `pending` during `work`. A cancelled job has a few seconds, which go to saying so. */
  async whilePending<T>(url: string, work: () => Promise<T>): Promise<T> {
    const giveUp = async () => {
      await this.set("incomplete", "INCOMPLETE: the run was cancelled. Run it again", url);
      process.exit(1);
    };
    for (const signal of CANCEL_SIGNALS) process.once(signal, giveUp);
    try {
      await this.set("pending", "Reviewing the plan", url);
      return await work();
    } finally {
      for (const signal of CANCEL_SIGNALS) process.off(signal, giveUp);
    }
  }

  /** Returns whether GitHub took it. */
  async set(gate: Gate | "pending", description: string, url: string): Promise<boolean> {
    try {
      const status = { sha: this.sha, context: this.name, state: STATES[gate], description, target_url: url };
      await this.client.repos.createCommitStatus({ ...context.repo, ...status });
      return true;
    } catch (error) {
      if (gate !== "pending") warn(explainFailure("set the commit status", "statuses: write", error));
      return false;
    }
  }
}
