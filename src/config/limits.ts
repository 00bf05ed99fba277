import { DEFAULTS } from "./defaults.ts";
import type { Budget, Settings, UserSettings } from "./schema.ts";

// The hook and the MCP server run on the user's account, in any repository that an agent is started in. So a
// repository's config may ask for less than the user allows, and never for more.

const MAX_DEFINITIONS = 3;
const MAX_ROUNDS = 10;

export function withinLimits(given: Settings, own: UserSettings): Settings {
  const settings = { ...given, budget: { ...given.budget } };
  const limited: string[] = [];

  const { critic = [] } = given.roles;
  const critics = critic.length > 0 ? critic : given.model;
  if (critics.length > Math.max(1, own.model.length) && !given.overridden.includes("model")) {
    // Emptying the list lets the user's own models review.
    settings.model = own.model.length > 0 ? [] : critics.slice(0, 1);
    settings.roles = { ...given.roles, critic: undefined };
    limited.push("model");
  }
  if (given.reviewers && given.reviewers.length > MAX_DEFINITIONS) {
    settings.reviewers = given.reviewers.slice(0, MAX_DEFINITIONS);
    limited.push("reviewers");
  }
  if (given["max-rounds"] > MAX_ROUNDS) {
    settings["max-rounds"] = MAX_ROUNDS;
    limited.push("max-rounds");
  }

  const usual: Budget = DEFAULTS.budget;
  const allowed = own.budget ?? usual;
  for (const [key, limit] of Object.entries(allowed) as [keyof Budget, number][]) {
    const asked = given.budget[key] === usual[key] ? undefined : given.budget[key];
    settings.budget[key] = Math.min(asked ?? limit, limit);
    if (asked && asked > limit) limited.push(`budget.${key}`);
  }
  // With a cap in dollars, a repository's prices are ignored, because a price of zero would get round the cap.
  settings.prices = { ...(allowed["run-dollars"] === undefined && given.prices), ...own.prices };
  return { ...settings, limited };
}

export function describeLimited({ limited = [] }: Settings): string[] {
  return limited.length > 0
    ? [
        `The repository's config asks for more than your own config allows, so these were lowered: ${limited.join(", ")}.`,
      ]
    : [];
}
