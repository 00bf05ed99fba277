import { memoize } from "../util/collections.ts";
import type { FailOn } from "../verdict/decide.ts";
import { type Client, createClients } from "./client.ts";
import type { Inputs } from "./inputs.ts";
import { type PullRequest, readPullRequest } from "./pull-request.ts";
import { GateStatus } from "./status.ts";
import { Thread } from "./thread.ts";
import { Trust } from "./trust.ts";

/** A pull request at one moment. */
export interface Snapshot {
  pull: PullRequest;
  thread: Thread;
}

/** One run of the Action, and its connection to GitHub. */
export class Bot {
  readonly client: Client;
  readonly hasty: Client;
  readonly trust: Trust;

  constructor(readonly inputs: Inputs) {
    ({ client: this.client, hasty: this.hasty } = createClients(inputs.token));
    this.trust = new Trust(this.client);
  }

  /** For failures that come before the config is read. */
  get failOn(): FailOn {
    return String(this.inputs.overrides["fail-on"]).toLowerCase() === "never" ? "never" : "no-go";
  }

  readonly statusOn = memoize((sha: string) => new GateStatus(this, sha, this.inputs.name));

  readThread(number: number): Promise<Thread> {
    return Thread.read(this.client, number, this.inputs.name);
  }

  async snapshot(number: number, client = this.client): Promise<Snapshot> {
    const [pull, thread] = await Promise.all([
      readPullRequest(client, number),
      Thread.read(client, number, this.inputs.name),
    ]);
    return { pull, thread };
  }
}
