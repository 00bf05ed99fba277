import pLimit, { type LimitFunction } from "p-limit";
import type { Definition } from "../../config/definition.ts";
import type { Budget, Settings } from "../../config/schema.ts";
import { memoize } from "../../util/collections.ts";
import type { Sources } from "../evidence/sources.ts";
import type { ReviewOptions } from "../options.ts";
import { PLAN_PROMPTS, type Prompts } from "../roles/prompts.ts";
import type { Tool } from "../tools/tool.ts";
import { toolsFor } from "../tools/toolbox.ts";

/** What every role of one review is given. */
export interface ReviewContext extends Sources, Pick<ReviewOptions, "spending" | "clock" | "progress"> {
  /** Queues a role until the `concurrency` setting allows another request. */
  whenFree: LimitFunction;
  prompts: Prompts;
  tools: (definition?: Definition) => Tool[];
  brief: string;
  /** Set if the plan's work seems to be in the repository already. */
  isImplemented?: boolean;
  /** Set if the review is of a diff, not of a plan. */
  isOnCode?: boolean;
  budget: Budget;
  /** The text after `/review-plan`, which says what the reviewers should look at. */
  focus?: string;
}

const limitFor = memoize(({ concurrency }: Settings) => pLimit(concurrency));

/** Builds the context for work on a plan. A diff's review replaces parts of it through `overrides`. */
export function contextFor(
  sources: Sources,
  options: ReviewOptions,
  overrides: Partial<ReviewContext>,
): ReviewContext {
  return {
    ...sources,
    prompts: PLAN_PROMPTS,
    tools: (definition) => toolsFor(sources.codebase, definition),
    brief: "",
    budget: options.settings.budget,
    spending: options.spending,
    whenFree: limitFor(options.settings),
    clock: options.clock,
    progress: (message) => options.progress(`${sources.planPath}, ${message}`),
    ...overrides,
  };
}
