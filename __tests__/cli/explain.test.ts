import { describe, expect, test } from "vitest";
import { createRepo } from "../support/repo.ts";
import { cli, cliJson } from "../support/run.ts";

const PLAN = "plans/tax.md";
const withPlan = (text, files = {}) => createRepo().write({ [PLAN]: text, ...files });

describe.concurrent("--explain", () => {
  const TEXT = [
    "1. Modify `src/cart.js` and `src/pay.js`.",
    "2. There is no `fetchRate()` yet.",
    "3. Create `src/tax.js`, and keep `status` as it is.",
    "4. Edit `src/gone.js`. <!-- plangate-ignore -->",
  ].join("\n");

  test("gives each reference's reading, state and lookup", async () => {
    const { review } = await cliJson(withPlan(TEXT), ["check", PLAN, "--explain"]);
    const row = (line, subject, state, why) => ({ line, subject, state, why: expect.stringMatching(why) });
    expect(review.explanations).toEqual([
      row(
        1,
        "src/cart.js",
        "confirmed",
        /A file, said to exist \(from "Modify"\): the tree has src\/cart.js/,
      ),
      row(1, "src/pay.js", "refuted", /does not exist \(missing-file\)/),
      row(
        2,
        "fetchRate",
        "unchecked",
        /not plainly said to be in this repository: it is nowhere in the code/,
      ),
      row(3, "src/tax.js", "confirmed", /said to be new/),
      row(3, "status", "unchecked", /plain word/),
      row(4, "src/gone.js", "unchecked", /plangate-ignore/),
    ]);
  });

  test.each(["text", "markdown"])("is printed as %s only when asked for", async (format) => {
    const run = (...flags) => cli(withPlan(TEXT), ["check", PLAN, "--format", format, ...flags]);
    expect((await run("--explain")).stdout).toContain("said to be new");
    expect((await run()).stdout).not.toContain("said to be new");
  });
});

describe.concurrent("with no model, callers that the plan leaves out", () => {
  test.each([
    ["Update `cartTotal()` in `src/cart.js`, and edit `src/checkout.js`.", "changes"],
    ["Add a region to `cartTotal()`, and pass it from `placeOrder()`.", "changes"],
    ["Remove `cartTotal()`, and inline it in `src/checkout.js`.", "removes"],
  ])("are a note on %j", async (text, verb) => {
    const { review } = await cliJson(withPlan(text), ["check", PLAN]);
    expect(review).toMatchObject({ verdict: "GO", findings: [] });
    expect(review.notes).toEqual([
      `Other callers: the plan ${verb} \`cartTotal\`, and does not mention its use at \`src/retry.js:4\`.`,
    ]);
  });

  test("are shown in the comment, outside its folded parts", async () => {
    const { stdout } = await cli(withPlan("Update `cartTotal()`."), ["check", PLAN, "--format", "markdown"]);
    expect(stdout.split("<details>")[0]).toContain("src/retry.js:4");
  });

  test.each([
    ["Call the existing `cartTotal()`.", {}],
    ["Update `cartTotal()`, `placeOrder()` and `retryPayment()`.", {}],
    ["Update `cartTotal()`.", { "web/cart.js": "function cartTotal() {}\n" }],
  ])("are no note on %j", async (text, files) => {
    expect((await cliJson(withPlan(text, files), ["check", PLAN])).review.notes).toEqual([]);
  });
});
