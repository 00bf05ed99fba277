import type { Budget } from "../config/schema.ts";
import type { Conversation, Message, ToolCall, ToolResult } from "../models/model.ts";
import { clip, count } from "../text.ts";
import { type Tool, ToolError } from "./tool.ts";

/** How many turns in a row may achieve nothing before the model is given up on. */
const REMINDERS = 2;
const MAX_CALLS_A_TURN = 20;

export class BudgetSpent extends Error {}

export interface Usage {
  turns: number;
  inputTokens: number;
  outputTokens: number;
}

/** A model's conversation with its tools, within a budget. It throws when the model does not submit. */
export class Session<Submission> {
  readonly usage: Usage = { turns: 0, inputTokens: 0, outputTokens: 0 };
  private readonly deadline: number;
  private readonly signal: AbortSignal;
  private lastTurnTokens = 0;
  /** The results of the turn that submitted, which the next message must carry. */
  private unsent: ToolResult[] = [];

  constructor(
    private readonly tools: Tool[],
    private readonly submitTool: Tool<Submission>,
    private readonly budget: Budget,
    private readonly progress: (message: string) => void,
  ) {
    const milliseconds = Math.ceil(budget.minutes * 60_000);
    this.deadline = Date.now() + milliseconds;
    this.signal = AbortSignal.timeout(milliseconds);
  }

  /** Sends `text`, then serves tool calls until the model submits. `grace` is turns allowed past the budget. */
  async untilSubmitted(conversation: Conversation, text: string, grace = 0): Promise<Submission[]> {
    let message: Message = { results: this.unsent, text };
    let idleTurns = 0;
    const received: Submission[] = [];
    for (let turn = 0; ; turn++) {
      if (turn >= grace) this.assertWithinBudget();
      const calls = await this.send(conversation, message);
      const { results, submissions } = await this.serve(calls);
      received.push(...submissions);
      // A malformed part beside a valid one gets its chance to be sent again.
      if (
        submissions.length > 0 &&
        submissions.length === calls.filter(({ name }) => name === this.submitTool.name).length
      ) {
        this.unsent = results;
        return received;
      }
      // A missing file is an answer; prose and malformed calls are not.
      idleTurns = calls.some((call) => this.isExploring(call)) ? 0 : idleTurns + 1;
      if (idleTurns > REMINDERS) {
        throw new Error(
          `the model made no valid call of ${this.submitTool.name} after ${count(REMINDERS, "reminder")}`,
        );
      }
      message = { results, text: this.reminder(calls) };
    }
  }

  private async send(conversation: Conversation, message: Message): Promise<ToolCall[]> {
    const turn = await conversation(message, this.signal).catch((error: unknown) => {
      throw this.signal.aborted ? this.exhausted(count(this.budget.minutes, "minute")) : error;
    });
    this.usage.turns++;
    this.usage.inputTokens += turn.inputTokens;
    this.usage.outputTokens += turn.outputTokens;
    this.lastTurnTokens = turn.inputTokens + turn.outputTokens;
    if (turn.failure) throw new Error(turn.failure);
    const names = turn.calls.map(({ name }) => name).join(", ");
    this.progress(`turn ${this.usage.turns}: ${clip(names, 100) || "no tool call"}`);
    return turn.calls;
  }

  private async serve(calls: ToolCall[]) {
    const results: ToolResult[] = [];
    const submissions: Submission[] = [];
    for (const [index, call] of calls.entries()) {
      try {
        let text = "Received.";
        if (call.name === this.submitTool.name) submissions.push(await this.submitTool.run(call.arguments));
        else text = await this.explore(call, index);
        results.push({ callId: call.id, text, isError: false });
      } catch (error) {
        if (!(error instanceof ToolError)) throw error;
        results.push({ callId: call.id, text: `Error: ${error.message}`, isError: true });
      }
    }
    return { results, submissions };
  }

  private explore(call: ToolCall, index: number): Promise<string> {
    const tool = this.tools.find(({ name }) => name === call.name);
    if (!tool) throw new ToolError(`There is no tool named ${call.name}.`);
    if (index >= MAX_CALLS_A_TURN)
      throw new ToolError(`At most ${MAX_CALLS_A_TURN} calls a turn are served.`);
    if (this.signal.aborted) throw new ToolError("Time is up.");
    return tool.run(call.arguments);
  }

  private isExploring(call: ToolCall): boolean {
    return this.tools.some((tool) => tool.name === call.name && tool.accepts(call.arguments));
  }

  private get tokensLeft(): number {
    return this.budget.tokens - this.usage.inputTokens - this.usage.outputTokens;
  }

  private assertWithinBudget(): void {
    if (this.usage.turns >= this.budget.turns) throw this.exhausted(count(this.budget.turns, "turn"));
    if (this.tokensLeft <= 0) throw this.exhausted(count(this.budget.tokens, "token"));
  }

  private exhausted(amount: string): Error {
    return new BudgetSpent(`the budget of ${amount} ran out. Raise it under "budget" in the config`);
  }

  private reminder(calls: ToolCall[]): string | undefined {
    const nearlySpent =
      this.budget.turns - this.usage.turns <= 2 ||
      this.tokensLeft < 3 * this.lastTurnTokens ||
      this.deadline - Date.now() < 0.25 * this.budget.minutes * 60_000;
    if (nearlySpent)
      return `Your budget is nearly spent. Call ${this.submitTool.name} now with what you can prove.`;
    return calls.length === 0
      ? `Only tool calls are read. Go on, or call ${this.submitTool.name}.`
      : undefined;
  }
}
