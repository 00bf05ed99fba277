import { describe, expect, test } from "vitest";
import { openWithoutCheckout, runAction, say } from "../support/action.ts";
import { idsOf } from "../support/bot.ts";
import { PHANTOM_PLAN } from "../support/repo.ts";

const TAX = { "plans/tax.md": PHANTOM_PLAN };
const VAT = { "plans/vat.md": "# VAT\n\nRun the existing `migrate_schema()` first.\n" };
const verdictsIn = ({ report }) => report.reviews.map(({ plan, verdict }) => `${plan} ${verdict}`);

async function blocked(plans) {
  const hub = await openWithoutCheckout(plans);
  return { hub, id: idsOf(await runAction(hub))[0] };
}

describe.concurrent("a dismissal", () => {
  test.each([
    ["an intact ledger", () => {}],
    ["a lost ledger", (hub) => hub.deleteComment(hub.comments[0].id)],
  ])("made with %s follows a rename, and does not reach a later plan", async (_, before) => {
    const { hub, id } = await blocked(TAX);
    before(hub);
    await say(hub, "owner", `/review-plan dismiss ${id} a framework has it`);
    hub.repo.commit({ ...VAT, "plans/tax.md": null, "plans/sales.md": PHANTOM_PLAN });
    await runAction(hub);
    const run = await runAction(hub);
    expect([verdictsIn(run), run.report.reviews[1].findings[0].id]).toEqual([
      ["plans/sales.md GO", "plans/vat.md NO-GO"],
      id,
    ]);
  });

  test("applies in the plan that it names, and otherwise in all that have the finding open", async () => {
    const { hub, id } = await blocked({ ...TAX, ...VAT, "plans/zoo.md": `${PHANTOM_PLAN}3. Feed.\n` });
    const verdicts = async (words) =>
      (await say(hub, "owner", `/review-plan dismiss ${words}`)).report.reviews.map(({ verdict }) => verdict);
    expect(await verdicts(`plans/gone.md ${id} fine`)).toEqual(["NO-GO", "NO-GO", "NO-GO"]);
    expect(await verdicts(`\`vat.md\` ${id} fine`)).toEqual(["NO-GO", "GO", "NO-GO"]);
    expect(await verdicts(`${id} fine`)).toEqual(["GO", "GO", "GO"]);
    expect(hub.replies()).toEqual([expect.stringContaining("No plan here is named `plans/gone.md`")]);
  });

  test("of an id that no plan has does not take effect later", async () => {
    const { id } = await blocked(TAX);
    const { hub } = await blocked({ "plans/old.md": "1. Modify `src/gone.js`.\n" });
    await say(hub, "owner", `/review-plan dismiss ${id} a slip`);
    hub.repo.commit({ ...TAX, "plans/old.md": null });
    expect(verdictsIn(await runAction(hub))).toEqual(["plans/tax.md NO-GO"]);
  });
});
