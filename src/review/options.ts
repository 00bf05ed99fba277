import type { Author } from "../change/job.ts";
import type { Settings } from "../config/schema.ts";
import type { Ledger, ReviewRequest, TestOutcome } from "../ledger/schema.ts";
import type { Clock } from "../util/clock.ts";
import type { Hold } from "../verdict/schema.ts";
import type { DependencyAccess } from "./evidence/sources.ts";
import type { Spending } from "./spending.ts";
import type { TeamFactory } from "./team.ts";

export interface TestResult {
  outcome: TestOutcome;
  /** What ran, and the end of its output. */
  command?: string;
  output?: string;
}

/** A person's argument against a finding. With no `plan`, it is for each plan that has the finding open. */
export interface Dispute {
  id: string;
  plan?: string;
  by: string;
  argument: string;
}

/** What the Action, the CLI and the loop give to a review. */
export interface ReviewOptions {
  settings: Settings;
  /** Absent where no model is configured. */
  teamFor?: TeamFactory;
  dependencies?: DependencyAccess;
  /** Absent where nothing is remembered. */
  ledger?: Ledger;
  /** Who made the change, where that is known. */
  author?: Author;
  /** Reviews that a person asked for. Neither `hold` nor the cap on rounds stops them. */
  requests?: ReviewRequest[];
  /** One that triage can weigh is also a request for the review of its plan. */
  disputes?: Dispute[];
  /** Why no model may run unless a person asked for it. It is called only when one would. */
  hold?: () => Promise<Hold | undefined>;
  /** Whether a review that failed on the same input is left as it is, unless a person asked for another. */
  noRetry?: boolean;
  /** Set for a plan or an implementation past `MAX_MODEL_REVIEWS`. */
  isOverLimit?: boolean;
  /** How the tests ended on the head. */
  tests?: TestResult;
  /** Put each brief in the result. */
  withBrief?: boolean;
  withExplanations?: boolean;
  /** Shared by all the reviews of a run. */
  spending: Spending;
  clock: Clock;
  progress: (message: string) => void;
}

export const MAX_MODEL_REVIEWS = 20;

export const ONLY_OTHERS =
  "the config has `waivers: others`, so only someone else with write access can waive.";

/** On the command line, whoever made the change is taken to have write access. */
export function authorIn({ author, settings }: ReviewOptions): Author {
  const refusal = settings.waivers === "others" ? ONLY_OTHERS : undefined;
  return author ?? { name: "the change's author", whyNotWaive: async () => refusal };
}

export const requestForAll = (full = false): ReviewRequest[] => [{ plans: [], focus: "", full }];

/** The requests that cover one plan, as one. */
export function requestFor(path: string, { requests = [] }: ReviewOptions): ReviewRequest | undefined {
  const own = requests.filter(({ plans }) => plans.length === 0 || plans.includes(path));
  const focus = own.map((request) => request.focus).join("\n");
  return own.length > 0
    ? { plans: [path], focus: focus.trim(), full: own.some(({ full }) => full) }
    : undefined;
}
