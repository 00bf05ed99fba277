import pLimit from "p-limit";
import type { Budget } from "../config/schema.ts";
import { count } from "../util/text.ts";

interface Amount {
  tokens: number;
  dollars: number;
}

/** The next review is assumed to cost up to this many times the average of the earlier ones. */
const MARGIN = 2;

const UNITS = [
  { unit: "tokens", key: "run-tokens", show: (cap: number) => count(cap, "token") },
  { unit: "dollars", key: "run-dollars", show: (cap: number) => `$${cap}` },
] as const;

export const hasRunCap = (budget: Budget) => UNITS.some(({ key }) => budget[key] !== undefined);

/** Tracks what all the models of one run have spent, and what each running role's next request is likely to cost. */
export class Spending {
  private readonly spent: Amount = { tokens: 0, dollars: 0 };
  private readonly expected = new Map<object, Amount & { isInFlight: boolean }>();

  /** Counts a request before it is sent, so that concurrent roles cannot each spend the same remainder of the cap. */
  reserve(role: object, amount: Amount): void {
    this.expected.set(role, { ...amount, isInFlight: true });
  }

  record(role: object, amount: Amount): void {
    this.spent.tokens += amount.tokens;
    this.spent.dollars += amount.dollars;
    this.expected.set(role, { ...amount, isInFlight: false });
  }

  release(role: object): void {
    this.expected.delete(role);
  }

  /**
   * Runs tasks concurrently. Under a cap, it runs one task to learn the cost, and then only as many as the rest of the
   * cap is likely to pay for. Otherwise all the tasks would share the cap, and none would finish.
   */
  map<Task, Done>(
    tasks: Task[],
    most: number,
    budget: Budget,
    run: (task: Task) => Promise<Done>,
  ): Promise<Done[]> {
    const limit = pLimit(hasRunCap(budget) ? 1 : most);
    const before = { ...this.spent };
    let paid = 0;
    return limit.map(tasks, async (task) => {
      const { tokens } = this.spent;
      const done = await run(task);
      if (this.spent.tokens === tokens) return done;
      paid++;
      const affordable = UNITS.map(({ unit, key }) => {
        const cap = budget[key];
        const each = (MARGIN * (this.spent[unit] - before[unit])) / paid;
        return cap === undefined || each === 0 ? most : Math.floor((cap - this.spent[unit]) / each);
      });
      limit.concurrency = Math.max(1, Math.min(most, ...affordable));
      return done;
    });
  }

  /** If the requests in flight would exceed a cap, describes that cap for a message. */
  passedCap(budget: Budget): string | undefined {
    const inFlight = [...this.expected.values()].filter(({ isInFlight }) => isInFlight);
    return this.capPassedBy(inFlight, 1, budget);
  }

  /** Whether each role has only about three requests left: one to submit, one to repair, and one for triage. */
  isNearCap(budget: Budget): boolean {
    return this.capPassedBy([...this.expected.values()], 3, budget) !== undefined;
  }

  private capPassedBy(requests: Amount[], times: number, budget: Budget): string | undefined {
    for (const { unit, key, show } of UNITS) {
      const cap = budget[key];
      const total = requests.reduce((sum, request) => sum + times * request[unit], this.spent[unit]);
      if (cap !== undefined && total > cap) return `${show(cap)} (budget.${key})`;
    }
    return undefined;
  }
}
