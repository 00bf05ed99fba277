import { DEFAULT_PLANS, planMatcher } from "../config/globs.ts";
import { resolveSettings } from "../config/settings.ts";
import { unique } from "../util/collections.ts";
import { count, truncated } from "../util/text.ts";
import { findPlanGlobs } from "./layouts.ts";

interface Repository {
  paths: string[];
  /** Documents that are named like plans but name no file to change. */
  passedOver?: string[];
  /** The `plans` setting, if the config sets it or extends another config. */
  configured?: string[];
  /** The config that names those globs. Undefined if they are the default, which a shared config left as it is. */
  configuredBy?: "config" | "shared config";
  /** The `plans` input of the workflow that is there. */
  input?: string;
  force?: boolean;
}

/** Where the plans are, what the config and the workflow must say for that, and what to tell the user. */
export function planSetupFor({ paths, passedOver = [], configured, configuredBy, input, force }: Repository) {
  const { extra, excluded } = findPlanGlobs(paths);
  const isExpression = input?.includes("${{");
  const ofInput =
    input && !isExpression
      ? resolveSettings(undefined, { plans: input }, () => 'The input "plans"').plans
      : undefined;
  // The input overrides the config, so it is removed only if its globs can be moved into the config.
  const keepsInput = input !== undefined && (isExpression || configured !== undefined || !force);
  const own = ofInput ?? configured;
  const hasDefault =
    !own || own.every((glob) => glob.startsWith("!")) || DEFAULT_PLANS.every((glob) => own.includes(glob));
  // The default stays, so that a plan put under plans/ later is not passed unreviewed.
  const found = hasDefault ? unique([...extra, ...DEFAULT_PLANS, ...(own ?? []), ...excluded]) : own;
  const isWritten = !configured && !keepsInput && (own !== undefined || extra.length + excluded.length > 0);
  const globs = isWritten ? found : (own ?? DEFAULT_PLANS);

  const isPlan = planMatcher(globs);
  const amount = paths.filter(isPlan).length;
  const inputPlace = keepsInput ? "workflow" : "config";
  const source = ofInput ? inputPlace : configuredBy;
  const added = isWritten && extra.length > 0 ? `${extra.join(", ")} and ` : "";
  const where = source ? `where the ${source} says` : `in ${added}folders named plans/`;
  const missed = [
    ...extra.filter((glob) => paths.filter(planMatcher([glob])).some((path) => !isPlan(path))),
    ...truncated(
      passedOver.filter((path) => !isPlan(path)),
      5,
      (more) => `and ${more} more`,
    ),
  ];
  return {
    forConfig: isWritten ? globs : undefined,
    input: keepsInput ? input : undefined,
    lines: [
      `Plans: ${amount > 0 ? count(amount, "file") : "none yet"}, ${where}.`,
      isWritten &&
        hasDefault &&
        excluded.length > 0 &&
        `Left out as test data or others' code: ${excluded.map((glob) => glob.slice(1)).join(", ")}.`,
      missed.length > 0 && `Not watched: ${missed.join(", ")}. If those are plans, add them to "plans".`,
      keepsInput &&
        `The CLI does not read the workflow's "plans" input. ${configured || isExpression ? "Move it to the config" : "To move it to the config, give --force"}.`,
    ].filter((line) => typeof line === "string"),
  };
}
