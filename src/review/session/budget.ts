import type { Budget } from "../../config/schema.ts";
import type { Model, Tokens } from "../../models/model.ts";
import type { Clock } from "../../util/clock.ts";
import { count } from "../../util/text.ts";
import { NO_USAGE, totalUsage } from "../../verdict/coverage.ts";
import type { Usage } from "../../verdict/schema.ts";
import type { Spending } from "../spending.ts";

/** A low estimate, so that the budget warning comes early and not late. */
const CHARACTERS_PER_TOKEN = 3;

/** Thrown when a role has used all its turns or tokens. */
export class BudgetSpent extends Error {}

/** What one role has used of its budget. */
export class BudgetTracker {
  usage: Usage = NO_USAGE;
  readonly signal: AbortSignal;
  private readonly deadline: number;
  private turnStart: number;
  private slowestTurn = 0;
  private lastTurnTokens = 0;
  private unsentCharacters = 0;

  constructor(
    private readonly budget: Budget,
    private readonly model: Model,
    private readonly run: { clock: Clock; spending: Spending },
  ) {
    const milliseconds = Math.ceil(budget.minutes * 60_000);
    this.turnStart = run.clock.now();
    this.deadline = this.turnStart + milliseconds;
    this.signal = run.clock.timeout(milliseconds);
  }

  addToHistory(characters: number): void {
    this.unsentCharacters += characters;
  }

  /** Throws if the next request, which sends the whole history again, would pass the run's cap. */
  reserve(): void {
    const dollars = this.model.costOf(this.nextRequest);
    if (dollars === undefined && this.budget["run-dollars"] !== undefined)
      throw new Error(
        'its price is unknown, so budget.run-dollars cannot be kept. Add it under "prices", or cap run-tokens instead',
      );
    this.run.spending.reserve(this, { tokens: this.nextRequest.input, dollars: dollars ?? 0 });
    const cap = this.run.spending.passedCap(this.budget);
    if (!cap) return;
    this.release();
    throw new Error(`the run's cap of ${cap} is reached. Raise it, or run again: finished reviews are kept`);
  }

  release(): void {
    this.run.spending.release(this);
  }

  record(tokens: Tokens): void {
    const turn = {
      turns: 1,
      inputTokens: tokens.input,
      cachedTokens: tokens.cacheRead,
      outputTokens: tokens.output,
      cost: this.model.costOf(tokens),
    };
    this.usage = totalUsage([this.usage, turn]);
    // If a server reports no usage, count the estimate, so that the cap still applies.
    const counted = tokens.input > 0 ? tokens : this.nextRequest;
    this.lastTurnTokens = counted.input + counted.output;
    this.unsentCharacters = 0;
    this.run.spending.record(this, { tokens: this.lastTurnTokens, dollars: this.model.costOf(counted) ?? 0 });
    this.slowestTurn = Math.max(this.slowestTurn, this.run.clock.now() - this.turnStart);
    this.turnStart = this.run.clock.now();
  }

  /** Whether the budget allows only about two more turns. `characters` is what the next turn adds to the history. */
  isNearlySpent(characters: number): boolean {
    return (
      this.run.spending.isNearCap(this.budget) ||
      this.budget.turns - this.usage.turns <= 2 ||
      this.tokensLeft < 3 * (this.lastTurnTokens + characters / CHARACTERS_PER_TOKEN) ||
      this.deadline - this.run.clock.now() <
        Math.max(0.25 * this.budget.minutes * 60_000, 2 * this.slowestTurn)
    );
  }

  /** One large turn can use up the tokens before any warning. The model then still gets a turn in which to submit. */
  assertNotSpent(wasWarned: boolean): void {
    if (this.usage.turns >= this.budget.turns)
      throw new BudgetSpent(ranOut(count(this.budget.turns, "turn")));
    if (wasWarned && this.tokensLeft <= 0) throw new BudgetSpent(ranOut(count(this.budget.tokens, "token")));
  }

  get isSpent(): boolean {
    return this.usage.turns >= this.budget.turns || this.tokensLeft <= 0;
  }

  outOfTime(): Error {
    return new Error(ranOut(count(this.budget.minutes, "minute")));
  }

  private get nextRequest(): Tokens {
    const input = this.lastTurnTokens + Math.ceil(this.unsentCharacters / CHARACTERS_PER_TOKEN);
    return { input, cacheRead: this.lastTurnTokens, cacheWrite: 0, output: 0 };
  }

  private get tokensLeft(): number {
    return this.budget.tokens - this.usage.inputTokens - this.usage.outputTokens;
  }
}

function ranOut(amount: string): string {
  return `the budget of ${amount} ran out. Raise it under "budget" in the config`;
}
