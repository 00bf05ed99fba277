import { explainFailure, ignoreDenied, isDenied, rethrowExplained } from "../forge/errors.ts";
import { groupBy, once } from "../util/collections.ts";
import { GATES } from "../verdict/constants.ts";
import type { Gate } from "../verdict/verdict.ts";
import { type Api, type Apis, tryPlainFirst } from "./api.ts";
import type { Host } from "./host.ts";

const CANCEL_SIGNALS = ["SIGINT", "SIGTERM"];
const STATES = { open: "success", closed: "failure", incomplete: "error", waiting: "pending" } as const;

/** Appended to a status's link if its review could not be stored in a comment. Later runs look for it. */
export const UNSTORED = "#not-stored";

export interface Status {
  gate: Gate;
  description: string;
  createdAt: string;
  url?: string;
  /** The pull request whose comment the status links to. */
  commentOn?: number;
  isUnstored: boolean;
}

/** The number and the last status of each other pull request that has reported on a commit. */
export function lastOfOtherPulls(statuses: Status[], own: number): [number, Status][] {
  return [...groupBy(statuses, ({ commentOn }) => commentOn)].flatMap(([number, [last]]) =>
    number && last && number !== own ? [[number, last]] : [],
  );
}

interface StatusOptions extends Apis, Pick<Host, "process"> {
  runUrl: string;
  warn(message: string): void;
}

/** The gate on one commit. It is a status, since a check run made with the workflow's token may never count. */
export class GateStatus {
  /** Whether this run has set a pending status and has not yet replaced it. */
  isPending = false;
  /** Whether the token lacked the permission to set the pending status. */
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

  /** Returns whether the status was set. */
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

  /** This job's statuses on the commit, newest first. A token that may not read them cannot have set any. */
  async now(): Promise<Status[]> {
    const listed = await tryPlainFirst(this.options, (api) => api.statuses(this.sha))
      .catch(ignoreDenied)
      .catch(rethrowExplained("read the commit's statuses"));
    return (listed ?? [])
      .filter(({ name }) => name === this.options.api.jobName)
      .map(({ state, description, url, createdAt }) => ({
        gate: GATES.find((gate) => STATES[gate] === state) ?? "incomplete",
        description,
        createdAt,
        url,
        commentOn: Number(/\/(\d+)#issuecomment-\d+$/.exec(url ?? "")?.[1]) || undefined,
        isUnstored: url?.endsWith(UNSTORED) ?? false,
      }));
  }

  readonly atStart = once(() => this.now());

  /** The verdicts that earlier runs left on the commit, newest first. */
  async verdicts(): Promise<Status[]> {
    return (await this.atStart()).filter(({ gate }) => gate !== "waiting");
  }

  /** A cancelled job has a few seconds left, enough to replace its pending status. */
  private readonly onCancel = async () => {
    await this.finish("incomplete", "INCOMPLETE: the run was cancelled. Run it again");
    this.options.process.exit(1);
  };

  private post(gate: Gate, description: string, url = this.options.runUrl) {
    const create = (api: Api) =>
      api.setStatus(this.sha, { name: api.jobName, state: STATES[gate], description, url });
    // GitHub asks for a pause between writes, so a run that sets two statuses uses the throttled client.
    return gate === "waiting" || this.isPending
      ? create(this.options.api)
      : tryPlainFirst(this.options, create);
  }
}
