import type { Conversation, Message, ToolCall, ToolResult } from "../../models/model.ts";
import { clip, count } from "../../util/text.ts";
import { BudgetSpent, type Meter } from "./budget.ts";
import { type Tool, ToolError } from "../tools/tool.ts";

/** How many turns in a row may achieve nothing before the model is given up on. */
const REMINDERS = 2;
const MAX_CALLS_A_TURN = 20;
/** So that one turn cannot fill the model's context. */
const MAX_CHARACTERS_A_TURN = 150_000;

/** Takes a submission in, and answers with what needs repair, if anything. */
export type SubmitTool = Tool<string | undefined>;

/** A model's conversation with its tools, within a budget. */
export class Session {
  /** Whether it was told to stop exploring. */
  isHurried = false;
  private hasSubmitted = false;

  constructor(
    private readonly conversation: Conversation,
    private readonly tools: Tool[],
    private readonly submitTool: SubmitTool,
    private readonly meter: Meter,
    private readonly progress: (message: string) => void,
  ) {}

  /** Serves tool calls until the model has submitted and had one chance at repair. Throws if it never submits. */
  async run(opening: string): Promise<void> {
    await this.converse(opening).catch((error: unknown) => {
      // What was submitted stands, even with no budget left to repair it.
      if (!(error instanceof BudgetSpent && this.hasSubmitted)) throw error;
    });
  }

  private async converse(opening: string): Promise<void> {
    let message: Message = { results: [], text: opening };
    for (let idleTurns = 0; idleTurns <= REMINDERS; ) {
      const calls = await this.send(message);
      // Asked for a repair, a model may withdraw its point in prose.
      if (calls.length === 0 && this.hasSubmitted) return;
      const { results, submission } = await this.serve(calls);
      if (submission === "sound" || (submission === "faulty" && this.hasSubmitted)) return;
      if (submission === "faulty") {
        // The repair is owed even past the budget.
        this.hasSubmitted = true;
        message = { results };
        continue;
      }
      // A missing file is an answer; prose and malformed calls are not.
      idleTurns = calls.some((call) => this.isExploring(call)) ? 0 : idleTurns + 1;
      this.meter.assertNotSpent(this.isHurried);
      message = { results, text: this.reminder(results) };
    }
    throw new Error(
      `the model made no valid call of ${this.submitTool.name} after ${count(REMINDERS, "reminder")}`,
    );
  }

  private async send(message: Message): Promise<ToolCall[]> {
    const { signal } = this.meter;
    const turn = await this.conversation(message, signal).catch((error: unknown) => {
      throw signal.aborted ? this.meter.outOfTime() : error;
    });
    this.meter.record(turn.tokens);
    if (turn.failure) throw new Error(turn.failure);
    const names = turn.calls.map(({ name }) => name).join(", ");
    this.progress(`turn ${this.meter.usage.turns}: ${clip(names, 100) || "no tool call"}`);
    return turn.calls;
  }

  private async serve(
    calls: ToolCall[],
  ): Promise<{ results: ToolResult[]; submission?: "sound" | "faulty" }> {
    const results: ToolResult[] = [];
    const complaints: (string | undefined)[] = [];
    for (const call of calls) {
      try {
        if (call.name === this.submitTool.name) {
          const complaint = await this.submitTool.run(call.arguments);
          complaints.push(complaint);
          results.push({ callId: call.id, text: complaint ?? "Received.", isError: complaint !== undefined });
        } else results.push({ callId: call.id, text: await this.explore(call, results), isError: false });
      } catch (error) {
        if (!(error instanceof ToolError)) throw error;
        results.push({ callId: call.id, text: `Error: ${error.message}`, isError: true });
      }
    }
    // A malformed part beside a valid one gets its chance to be sent again.
    const parts = calls.filter(({ name }) => name === this.submitTool.name).length;
    if (parts === 0 || complaints.length < parts) return { results };
    return { results, submission: complaints.some(Boolean) ? "faulty" : "sound" };
  }

  private explore(call: ToolCall, served: ToolResult[]): Promise<string> {
    const tool = this.tools.find(({ name }) => name === call.name);
    if (!tool) throw new ToolError(`There is no tool named ${call.name}.`);
    if (this.isHurried || this.meter.signal.aborted) throw new ToolError(this.lastCall);
    if (served.length >= MAX_CALLS_A_TURN || lengthOf(served) > MAX_CHARACTERS_A_TURN)
      throw new ToolError("This turn has had all that one turn may. Ask again in the next.");
    return tool.run(call.arguments);
  }

  private isExploring(call: ToolCall): boolean {
    return this.tools.some((tool) => tool.name === call.name && tool.accepts(call.arguments));
  }

  private reminder(results: ToolResult[]): string | undefined {
    this.isHurried ||= this.meter.isNearlySpent(lengthOf(results));
    if (this.isHurried) return this.lastCall;
    return results.length === 0
      ? `Only tool calls are read. Go on, or call ${this.submitTool.name}.`
      : undefined;
  }

  private get lastCall(): string {
    return `Your budget is nearly spent. Call ${this.submitTool.name} now, with all that you can already prove.`;
  }
}

function lengthOf(results: ToolResult[]): number {
  return results.reduce((sum, { text }) => sum + text.length, 0);
}
