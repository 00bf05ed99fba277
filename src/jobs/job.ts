import type { ModelOptions } from "../review/options.ts";
import type { Ledger, TestOutcome } from "../ledger/ledger.ts";
import { FACTS, type Review } from "../verdict/result.ts";

export interface TestResult {
  outcome: TestOutcome;
  /** What ran, and the end of its output. */
  command?: string;
  output?: string;
}

export interface Options extends ModelOptions {
  /** Put each brief in the result. */
  withBrief?: boolean;
  /** How the tests ended on the head. */
  tests?: TestResult;
}

export interface Reviewed {
  review: Review;
  ledger?: Ledger;
}

export const NO_REFERENCES = { confirmed: 0, refuted: 0, unchecked: 0 };

export function unreviewed(reason: string) {
  const coverage = [{ reviewer: FACTS, finished: false, reason }];
  return { coverage, findings: [], dropped: [], refuted: [], references: NO_REFERENCES, notes: [] };
}
