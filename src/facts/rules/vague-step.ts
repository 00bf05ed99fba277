import type { Problem } from "../rule.ts";

/** A step leaves its work open. It is not a `Rule`, because it checks no reference. */
export const vagueStep = (phrase: string): Problem => ({
  severity: "MINOR",
  title: `"${phrase}" leaves the work open`,
  fix: "Say which files or callers change, and how.",
  evidence: [],
});
