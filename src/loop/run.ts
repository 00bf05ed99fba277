import { appendFileSync } from "node:fs";
import type { Ledger } from "../ledger/schema.ts";
import { lastLines, runShell, type ShellOptions } from "../models/local/shell.ts";
import type { Store } from "../repo/store.ts";
import { agentPrompt } from "../report/agent-prompt.ts";
import { renderJson } from "../report/escape.ts";
import { describeAllUnfinished, headlineOf } from "../report/wording.ts";
import { type ReviewOptions, requestForAll } from "../review/options.ts";
import { isAtCap, roundsAfter } from "../verdict/rounds.ts";
import type { Review } from "../verdict/schema.ts";
import { gateOf, resultOf } from "../verdict/verdict.ts";
import { DEFAULT_MINUTES, DEFAULT_ROUNDS } from "./defaults.ts";
import type { RunFolder } from "./run-folder.ts";
import type { State } from "./state.ts";
import type { Worktree } from "./worktree.ts";

/** Thrown to end a run that has not passed. The run can be resumed. */
export class Stop extends Error {
  constructor(
    readonly outcome: "failed" | "paused" | "stopped",
    message: string,
  ) {
    super(message);
  }
}

/** What every stage of the loop works with. */
export class Run {
  constructor(
    readonly state: State,
    readonly folder: RunFolder,
    readonly worktree: Worktree,
    readonly store: Store,
    readonly options: ReviewOptions,
    /** The ledger is opened on first use, because the run's folder does not exist before that. */
    private readonly ledger: () => { load(): Ledger; save(ledger: Ledger): void },
    /** Asks the user a yes-or-no question. Resolves to undefined if nobody is there to answer. */
    private readonly ask: (question: string) => Promise<boolean | undefined>,
  ) {}

  get plan(): string {
    return this.state.plans[this.state.phase] ?? "";
  }

  get isOutOfRounds(): boolean {
    return isAtCap(this.state.round, this.state.flags.rounds ?? DEFAULT_ROUNDS);
  }

  /** Whether this phase's code has been reviewed before. */
  get hasCode(): boolean {
    return this.state.reviews.some(({ kind, plan }) => kind === "implementation" && plan === this.plan);
  }

  save(): void {
    this.folder.save(this.state);
  }

  log(message: string): void {
    this.options.progress(message);
  }

  /** Logs a message that the final report repeats. */
  notice(message: string): void {
    this.log(message);
    if (!this.state.notices.includes(message)) this.state.notices.push(message);
  }

  /** `author` is the command or model whose work is reviewed, so that another model family can review it. */
  reviewOptions(author: string | undefined): ReviewOptions {
    const { options } = this;
    const settings = {
      ...options.settings,
      implementation: "gate" as const,
      "author-model": options.settings["author-model"] ?? author,
    };
    return { ...options, settings, ledger: this.ledger().load(), requests: requestForAll() };
  }

  /** A command's output goes to a file in the run's folder, so that no other role sees it. */
  shellOptions(role: string, plan = this.plan): ShellOptions {
    const log = this.folder.addFile(`${role}-output.txt`);
    this.log(`the ${role} command is running. Its output goes to ${log}`);
    return {
      folder: this.worktree.folder,
      env: { PLANGATE_ROLE: role, PLANGATE_PLAN: plan, PLANGATE_ROUND: String(this.state.round + 1) },
      signal: this.options.clock.timeout(Math.ceil((this.state.flags.timeout ?? DEFAULT_MINUTES) * 60_000)),
      onOutput: (text) => appendFileSync(log, text),
    };
  }

  /** Returns what the agent printed. */
  async runAgent(role: "planner" | "coder" | "tester", prompt: string, plan?: string): Promise<string> {
    this.folder.addFile(`${role}-prompt.md`, prompt);
    const { failure, stdout, output } = await runShell(this.state.flags[role] ?? "", {
      ...this.shellOptions(role, plan),
      input: prompt,
    });
    this.worktree.recover();
    if (failure)
      throw new Stop("stopped", `the ${role} ${failure}${output.trim() ? `: ${lastLines(output, 2)}` : ""}`);
    return stdout;
  }

  /** Stores a review, and returns whether its gate passes. An unfinished review stops the run, and uses no round. */
  recordReview(review: Review, ledger: Ledger | undefined): boolean {
    const { state } = this;
    if (ledger) this.ledger().save(ledger);
    const result = resultOf([review]);
    this.folder.addFile(`${review.kind}-review.json`, renderJson(result));
    state.reviews = [
      ...state.reviews.filter(({ kind, plan }) => kind !== review.kind || plan !== review.plan),
      ...result.reviews,
    ];
    const [unfinished] = describeAllUnfinished(review.coverage);
    if (unfinished) throw new Stop("stopped", unfinished);

    state.round = roundsAfter(state.round, { isRound: !state.isFreeRound });
    state.isFreeRound = false;
    state.reviewed = this.worktree.head;
    state.feedback = agentPrompt(result.reviews);
    const { label, reason } = headlineOf(result);
    this.log(`the ${review.kind === "plan" ? "plan" : "code for"} ${review.plan} is ${label}: ${reason}`);
    // `fail-on: never` is ignored: the loop must not approve a NO-GO.
    return gateOf(result, this.options.settings["fail-on"] === "changes" ? "changes" : "no-go") === "open";
  }

  /** With `--approve`, waits for a person. Where nobody can answer, resuming the run is the approval. */
  async awaitApproval(what: string): Promise<void> {
    const { state, worktree } = this;
    if (!state.flags.approve || state.offered === worktree.head) return;
    const answer = await this.ask(`Approve ${what}?`);
    if (answer) return;
    state.offered = answer === undefined ? worktree.head : undefined;
    throw new Stop(
      "paused",
      answer === undefined
        ? `${what} awaits a person. Resuming the run approves it`
        : `${what} was not approved`,
    );
  }
}
