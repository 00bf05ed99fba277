import type { Conversation, Message, ToolCall, ToolResult } from "../../models/model.ts";
import { clip, count } from "../../util/text.ts";
import { type Tool, ToolError } from "../tools/tool.ts";
import { BudgetSpent, type BudgetTracker } from "./budget.ts";

/** After this many reminders in a row with no valid tool call, the role is unfinished. */
const REMINDERS = 2;
/** How often the model is asked again after a reply that was cut at the output limit. */
const CUT_REPLIES = 2;
const WAS_CUT =
  "Your reply was cut at the output token limit, and none of it was kept. Think less, keep each text and quotation short, and send it again with every finding.";
const MAX_CALLS_PER_TURN = 20;
/** This stops one turn from filling the model's context. */
const MAX_CHARACTERS_PER_TURN = 150_000;

export class NoValidAnswer extends Error {}

/** Accepts a submission, and returns a request for repairs if any are needed. */
export type SubmitTool = Tool<string | undefined>;

/** A model's conversation with its tools, within a budget. */
export class Session {
  /** Whether the model was told to stop exploring and submit. */
  isLowOnBudget = false;
  private hasSubmitted = false;
  private cutReplies = 0;
  /** Whether the model's last submission could not be parsed. It may have had findings. */
  private hasLostSubmission = false;

  constructor(
    private readonly conversation: Conversation,
    private readonly tools: Tool[],
    private readonly submitTool: SubmitTool,
    private readonly budget: BudgetTracker,
    private readonly progress: (message: string) => void,
  ) {}

  /** Runs tool calls until the model has submitted and had one chance at repair. Throws if it never submits. */
  async run(opening: string): Promise<void> {
    await this.converse(opening).catch((error: unknown) => {
      // A model that submitted and then spent its budget has finished, unless its last submission could not be parsed.
      if (!(error instanceof BudgetSpent && this.hasSubmitted) || this.hasLostSubmission) throw error;
    });
  }

  private async converse(opening: string): Promise<void> {
    let message: Message = { results: [], text: opening };
    for (let idleTurns = 0; idleTurns <= REMINDERS; ) {
      const calls = await this.send(message);
      // When asked for a repair, a model may drop its point in prose and call no tool.
      if (calls.length === 0 && this.hasSubmitted && !this.hasLostSubmission) return;
      const { results, submission } = await this.runCalls(calls);
      if (submission === "valid" || (submission === "needs-repair" && this.hasSubmitted)) return;
      if (submission === "needs-repair") {
        // The model gets a turn for the repair even if the budget is spent.
        this.hasSubmitted = true;
        message = { results };
        continue;
      }
      // A well-formed call is progress even if it fails. Prose and malformed calls are not.
      idleTurns = calls.some((call) => this.isWellFormed(call)) ? 0 : idleTurns + 1;
      this.budget.assertNotSpent(this.isLowOnBudget);
      message = { results, text: this.reminder(results) };
    }
    throw new NoValidAnswer(
      `the model made no valid call of ${this.submitTool.name} after ${count(REMINDERS, "reminder")}. Choose one that can call tools`,
    );
  }

  private async send(message: Message): Promise<ToolCall[]> {
    const { signal } = this.budget;
    this.budget.addToHistory(lengthOf(message.results) + (message.text?.length ?? 0));
    this.budget.reserve();
    const turn = await this.conversation(message, signal).catch((error: unknown) => {
      throw signal.aborted ? this.budget.outOfTime() : error;
    });
    this.budget.record(turn.tokens);
    if (turn.isDiscarded && this.cutReplies++ < CUT_REPLIES && !this.budget.isSpent)
      return this.send({ results: [], text: WAS_CUT });
    if (turn.failure) throw new Error(turn.failure);
    const names = turn.calls.map(({ name }) => name).join(", ");
    this.progress(`turn ${this.budget.usage.turns}: ${clip(names, 100) || "no tool call"}`);
    return turn.calls;
  }

  private async runCalls(
    calls: ToolCall[],
  ): Promise<{ results: ToolResult[]; submission?: "valid" | "needs-repair" }> {
    const results: ToolResult[] = [];
    const repairs: (string | undefined)[] = [];
    for (const call of calls) {
      try {
        if (call.name === this.submitTool.name) {
          const repair = await this.submitTool.run(call.arguments);
          repairs.push(repair);
          results.push({ callId: call.id, text: repair ?? "Received.", isError: repair !== undefined });
        } else results.push({ callId: call.id, text: await this.runTool(call, results), isError: false });
      } catch (error) {
        if (!(error instanceof ToolError)) throw error;
        results.push({ callId: call.id, text: `Error: ${error.message}`, isError: true });
      }
    }
    // A submission may come in several calls. If one is malformed, the model may send that again.
    const parts = calls.filter(({ name }) => name === this.submitTool.name).length;
    if (parts > 0) this.hasLostSubmission = repairs.length < parts;
    if (parts === 0 || this.hasLostSubmission) return { results };
    return { results, submission: repairs.some(Boolean) ? "needs-repair" : "valid" };
  }

  private runTool(call: ToolCall, results: ToolResult[]): Promise<string> {
    const tool = this.tools.find(({ name }) => name === call.name);
    if (!tool) throw new ToolError(`There is no tool named ${call.name}.`);
    if (this.isLowOnBudget || this.budget.signal.aborted) throw new ToolError(this.budgetWarning);
    if (results.length >= MAX_CALLS_PER_TURN || lengthOf(results) > MAX_CHARACTERS_PER_TURN)
      throw new ToolError("This turn has had all that one turn may. Ask again in the next.");
    return tool.run(call.arguments);
  }

  private isWellFormed(call: ToolCall): boolean {
    return this.tools.some((tool) => tool.name === call.name && tool.accepts(call.arguments));
  }

  private reminder(results: ToolResult[]): string | undefined {
    this.isLowOnBudget ||= this.budget.isNearlySpent(lengthOf(results));
    if (this.isLowOnBudget) return this.budgetWarning;
    return results.length === 0
      ? `Only tool calls are read. Go on, or call ${this.submitTool.name}.`
      : undefined;
  }

  private get budgetWarning(): string {
    return `Your budget is nearly spent. Call ${this.submitTool.name} now, with all that you can already prove.`;
  }
}

function lengthOf(results: ToolResult[]): number {
  return results.reduce((sum, { text }) => sum + text.length, 0);
}
