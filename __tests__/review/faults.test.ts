import { describe, expect, test } from "vitest";
import { testFaults } from "../support/faults.ts";
import { createRepo, SOUND_PLAN } from "../support/repo.ts";
import { review } from "../support/review.ts";
import { cliJson } from "../support/run.ts";

describe.concurrent("with a scripted model", () => testFaults("openai", review));

test.concurrent.each(["anthropic", "openai"])(
  "a named model of %s with an empty key fails only a change that has a plan",
  async (provider) => {
    const repo = createRepo();
    const run = () =>
      cliJson(repo, ["review", "--model", `${provider}/x`], {
        ANTHROPIC_API_KEY: "",
        OPENAI_API_KEY: " ",
      });
    expect((await run()).code).toBe(0);
    repo.write({ "plans/tax.md": SOUND_PLAN });
    expect((await run()).review).toMatchObject({
      verdict: "INCOMPLETE",
      coverage: [{}, { reason: expect.stringContaining("key is empty") }],
    });
  },
);
