import type { Author } from "../change/job.ts";
import type { Settings } from "../config/schema.ts";
import type { Ledger, ReviewRequest, TestOutcome } from "../ledger/schema.ts";
import type { Clock } from "../util/clock.ts";
import type { WaitReason } from "../verdict/schema.ts";
import type { DependencyAccess } from "./evidence/sources.ts";
import type { Spending } from "./spending.ts";
import type { TeamFactory } from "./team.ts";

export interface TestResult {
  outcome: TestOutcome;
  /** The test command and the end of its output. */
  command?: string;
  output?: string;
}

/** A person's argument against a finding. With no `plan`, it applies to each plan that has the finding open. */
export interface Dispute {
  id: string;
  plan?: string;
  by: string;
  argument: string;
}

/** What the Action, the CLI and the loop give to a review. */
export interface ReviewOptions {
  settings: Settings;
  /** Undefined if no model is configured. */
  teamFor?: TeamFactory;
  dependencies?: DependencyAccess;
  /** Undefined if nothing is remembered between runs. */
  ledger?: Ledger;
  /** The author of the change, if known. */
  author?: Author;
  /** Reviews that a person asked for. Neither `waitReason` nor the cap on rounds stops them. */
  requests?: ReviewRequest[];
  /** A dispute that triage can rule on also counts as a request to review its plan. */
  disputes?: Dispute[];
  /** Says why the models must wait for a person's request. It is called only when a model is about to run. */
  waitReason?: () => Promise<WaitReason | undefined>;
  /** If set, a review that failed on the same input is not run again unless a person asks. */
  noRetry?: boolean;
  /** Set if the run has already reached `MAX_MODEL_REVIEWS` plans or implementations. */
  isOverLimit?: boolean;
  /** The result of the project's tests on the head commit. */
  tests?: TestResult;
  /** Adds each brief to the result. */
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

/** The command line knows no author, so it assumes one with write access. */
export function authorIn({ author, settings }: ReviewOptions): Author {
  const refusal = settings.waivers === "others" ? ONLY_OTHERS : undefined;
  return author ?? { name: "the change's author", whyNotWaive: async () => refusal };
}

export const requestForAll = (full = false): ReviewRequest[] => [{ plans: [], focus: "", full }];

/** Merges all the requests that cover one plan. */
export function requestFor(path: string, { requests = [] }: ReviewOptions): ReviewRequest | undefined {
  const own = requests.filter(({ plans }) => plans.length === 0 || plans.includes(path));
  const focus = own.map((request) => request.focus).join("\n");
  return own.length > 0
    ? { plans: [path], focus: focus.trim(), full: own.some(({ full }) => full) }
    : undefined;
}
