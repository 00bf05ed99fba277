import { context } from "@actions/github";
import type { Gate } from "../verdict/decide.ts";
import { type Client, explainFailure } from "./client.ts";
import { warn } from "./runner.ts";

const STATES = { pending: "pending", open: "success", closed: "failure", incomplete: "error" } as const;

/** The gate: a commit status, because a check run made with the workflow's token may never count. */
export class GateStatus {
  constructor(
    private readonly client: Client,
    private readonly sha: string,
    private readonly name: string,
  ) {}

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
