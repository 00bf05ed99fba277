import type { Budget } from "../../config/schema.ts";
import type { Model, Tokens } from "../../models/model.ts";
import type { Clock } from "../../util/clock.ts";
import { count } from "../../util/text.ts";
import { NO_USAGE, totalUsage } from "../../verdict/coverage.ts";
import type { Usage } from "../../verdict/schema.ts";

/** On the low side, so that the warning comes early rather than late. */
const CHARACTERS_PER_TOKEN = 3;

export class BudgetSpent extends Error {}

/** What one role has used of its budget. */
export class BudgetTracker {
  usage: Usage = NO_USAGE;
  readonly signal: AbortSignal;
  private readonly deadline: number;
  private turnStart: number;
  private slowestTurn = 0;
  private lastTurnTokens = 0;

  constructor(
    private readonly budget: Budget,
    private readonly model: Model,
    private readonly clock: Clock,
  ) {
    const milliseconds = Math.ceil(budget.minutes * 60_000);
    this.turnStart = clock.now();
    this.deadline = this.turnStart + milliseconds;
    this.signal = clock.timeout(milliseconds);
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
    this.lastTurnTokens = tokens.input + tokens.output;
    this.slowestTurn = Math.max(this.slowestTurn, this.clock.now() - this.turnStart);
    this.turnStart = this.clock.now();
  }

  /** Whether only about two more turns fit, given the characters that the next one adds. */
  isNearlySpent(characters: number): boolean {
    return (
      this.budget.turns - this.usage.turns <= 2 ||
      this.tokensLeft < 3 * (this.lastTurnTokens + characters / CHARACTERS_PER_TOKEN) ||
      this.deadline - this.clock.now() < Math.max(0.25 * this.budget.minutes * 60_000, 2 * this.slowestTurn)
    );
  }

  /** One large turn can use up the tokens before any warning. The model then still gets a turn in which to submit. */
  assertNotSpent(wasWarned: boolean): void {
    if (this.usage.turns >= this.budget.turns) throw spent(count(this.budget.turns, "turn"));
    if (wasWarned && this.tokensLeft <= 0) throw spent(count(this.budget.tokens, "token"));
  }

  outOfTime(): BudgetSpent {
    return spent(count(this.budget.minutes, "minute"));
  }

  private get tokensLeft(): number {
    return this.budget.tokens - this.usage.inputTokens - this.usage.outputTokens;
  }
}

function spent(amount: string): BudgetSpent {
  return new BudgetSpent(`the budget of ${amount} ran out. Raise it under "budget" in the config`);
}
