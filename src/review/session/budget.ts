import type { Budget } from "../../config/schema.ts";
import type { Model, Tokens } from "../../models/model.ts";
import { count } from "../../util/text.ts";
import { NO_USAGE, totalUsage, type Usage } from "../../verdict/coverage.ts";

/** On the low side, so that the warning comes early rather than late. */
const CHARACTERS_A_TOKEN = 3;

export class BudgetSpent extends Error {}

/** What one role has used of its budget. */
export class Meter {
  usage: Usage = NO_USAGE;
  readonly signal: AbortSignal;
  private readonly deadline: number;
  private turnStart = Date.now();
  private slowestTurn = 0;
  private lastTurnTokens = 0;

  constructor(
    private readonly budget: Budget,
    private readonly model: Model,
  ) {
    const milliseconds = Math.ceil(budget.minutes * 60_000);
    this.deadline = Date.now() + milliseconds;
    this.signal = AbortSignal.timeout(milliseconds);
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
    this.slowestTurn = Math.max(this.slowestTurn, Date.now() - this.turnStart);
    this.turnStart = Date.now();
  }

  /** Whether only about two more turns fit, given the characters that the next one adds. */
  isNearlySpent(characters: number): boolean {
    return (
      this.budget.turns - this.usage.turns <= 2 ||
      this.tokensLeft < 3 * (this.lastTurnTokens + characters / CHARACTERS_A_TOKEN) ||
      this.deadline - Date.now() < Math.max(0.25 * this.budget.minutes * 60_000, 2 * this.slowestTurn)
    );
  }

  /** One large turn can spend the tokens unannounced. The model then gets a turn in which to submit. */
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
