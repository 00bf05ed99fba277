import { appendFileSync } from "node:fs";
import type { Ledger } from "../ledger/schema.ts";
import type { Store } from "../repo/store.ts";
import { agentPrompt } from "../report/agent-prompt.ts";
import { renderJson } from "../report/json.ts";
import { describeAllUnfinished, headlineOf } from "../report/wording.ts";
import type { ReviewOptions } from "../review/options.ts";
import { requestForAll } from "../review/options.ts";
import { gateOf, resultOf } from "../verdict/decide.ts";
import type { Review } from "../verdict/schema.ts";
import { DEFAULT_MINUTES, DEFAULT_ROUNDS } from "./defaults.ts";
import type { RunFolder } from "./run-folder.ts";
import { endOf, runShell, type ShellOptions } from "./shell.ts";
import type { State } from "./state.ts";
import type { Worktree } from "./worktree.ts";

/** Ends a run short of a pass. It can be resumed. */
export class Stop extends Error {
  constructor(
    readonly outcome: "failed" | "paused" | "stopped",
    message: string,
  ) {
    super(message);
  }
}

export interface Surroundings {
  store: Store;
  options: ReviewOptions;
  /** Opened on use, once the run has its folder. */
  ledger: () => { load(): Ledger; save(ledger: Ledger): void };
  /** Nothing if nobody is there to answer. */
  ask: (question: string) => Promise<boolean | undefined>;
}

/** What every stage of the loop works with. */
export class Run {
  constructor(
    readonly state: State,
    readonly folder: RunFolder,
    readonly worktree: Worktree,
    readonly around: Surroundings,
  ) {}

  get plan(): string {
    return this.state.plans[this.state.phase] ?? "";
  }

  get isOutOfRounds(): boolean {
    return this.state.round >= (this.state.flags.rounds ?? DEFAULT_ROUNDS);
  }

  /** Whether this phase's code has been reviewed before. */
  get hasCode(): boolean {
    return this.state.reviews.some(({ kind, plan }) => kind === "implementation" && plan === this.plan);
  }

  save(): void {
    this.folder.save(this.state);
  }

  say(message: string): void {
    this.around.options.progress(message);
  }

  /** Progress that the last report must repeat. */
  notice(message: string): void {
    this.say(message);
    if (!this.state.notices.includes(message)) this.state.notices.push(message);
  }

  /** `author` is the command or model whose work is reviewed, so that another family can do it. */
  optionsFor(author: string | undefined): ReviewOptions {
    const { options, ledger } = this.around;
    const settings = {
      ...options.settings,
      implementation: "gate" as const,
      "author-model": options.settings["author-model"] ?? author,
    };
    return { ...options, settings, ledger: ledger().load(), requests: requestForAll() };
  }

  /** A command's output goes to a file of the run, and to no other role. */
  shellFor(role: string, plan = this.plan): ShellOptions {
    const log = this.folder.keep(`${role}-output.txt`);
    this.say(`the ${role} command is running. Its output goes to ${log}`);
    return {
      folder: this.worktree.folder,
      env: { PLANGATE_ROLE: role, PLANGATE_PLAN: plan, PLANGATE_ROUND: String(this.state.round + 1) },
      signal: AbortSignal.timeout(Math.ceil((this.state.flags.timeout ?? DEFAULT_MINUTES) * 60_000)),
      onOutput: (text) => appendFileSync(log, text),
    };
  }

  /** Returns what the agent printed. */
  async prompt(role: "planner" | "coder" | "tester", prompt: string, plan?: string): Promise<string> {
    this.folder.keep(`${role}-prompt.md`, prompt);
    const { failure, stdout, output } = await runShell(this.state.flags[role] ?? "", {
      ...this.shellFor(role, plan),
      input: prompt,
    });
    this.worktree.recover();
    if (failure)
      throw new Stop("stopped", `the ${role} ${failure}${output.trim() ? `: ${endOf(output, 2)}` : ""}`);
    return stdout;
  }

  /** Files a review, and says whether its gate is open. One that did not finish stops the run, and uses no round. */
  record(review: Review, ledger: Ledger | undefined): boolean {
    const { state, around } = this;
    if (ledger) around.ledger().save(ledger);
    const result = resultOf([review]);
    this.folder.keep(`${review.kind}-review.json`, renderJson(result));
    state.reviews = [
      ...state.reviews.filter(({ kind, plan }) => kind !== review.kind || plan !== review.plan),
      review,
    ];
    const [gap] = describeAllUnfinished(review.coverage);
    if (gap) throw new Stop("stopped", gap);

    if (!state.isFreeRound) state.round++;
    state.isFreeRound = false;
    state.reviewed = this.worktree.head;
    state.feedback = agentPrompt([review]);
    const { label, reason } = headlineOf(result);
    this.say(`the ${review.kind === "plan" ? "plan" : "code for"} ${review.plan} is ${label}: ${reason}`);
    // The loop never approves what a review refuses.
    return gateOf(result, around.options.settings["fail-on"] === "changes" ? "changes" : "no-go") === "open";
  }

  /** With `--approve`, waits for a person. Where nobody can answer, resuming the run is the approval. */
  async awaitApproval(what: string): Promise<void> {
    const { state, worktree } = this;
    if (!state.flags.approve || state.offered === worktree.head) return;
    const answer = await this.around.ask(`Approve ${what}?`);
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
