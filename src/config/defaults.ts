import { DEFAULT_PLANS } from "./globs.ts";

export const DEFAULT_CONFIG_PATH = ".github/plangate.yml";
/** The first of these files that exists is read. */
export const DEFAULT_CONFIG_PATHS = [DEFAULT_CONFIG_PATH, ".github/plangate.yaml"];

export const DEFAULTS = {
  plans: DEFAULT_PLANS,
  depth: "standard",
  "fail-on": "no-go",
  implementation: "gate",
  "require-all-steps": false,
  "max-rounds": 3,
  concurrency: 8,
  "skip-label": "skip-plan-review",
  waivers: "anyone",
  inline: false,
  budget: { turns: 30, tokens: 2_000_000, minutes: 15, "brief-tokens": 4000, "diff-tokens": 30_000 },
} as const;
