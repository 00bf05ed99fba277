import { describe, expect, test } from "vitest";
import { commitToBase, forcePush, openWithoutCheckout, runAction, say } from "../support/action.ts";
import { idsOf, PLAN, statesOf } from "../support/bot.ts";
import { createRepo, PHANTOM_PLAN } from "../support/repo.ts";
import { cliJson } from "../support/run.ts";

const CONFIG = ".github/plangate.yml";
const OTHERS = { [CONFIG]: "waivers: others\n" };
const TEXT = "# Pay\n\n- [ ] Modify `src/pay.js`.\n";
const MARKED = TEXT.replace("`.", "`. <!-- plangate-ignore -->");

async function blocked(base, more) {
  const hub = await openWithoutCheckout({ [PLAN]: TEXT }, base, more);
  const [id] = idsOf(await runAction(hub));
  expect(hub.gate()).toBe("failure");
  return { hub, id };
}

const COMMANDS = {
  "a dismissal": (hub, who, id) =>
    hub.addComment(who, `/review-plan dismiss ${id} ${"it is generated, ".repeat(20)}`),
  "an override": (hub, who) =>
    hub.addComment(who, `/review-plan override ${"the outage is on, ".repeat(20)}`),
  "the skip label": (hub, who) => hub.addLabel(who, "skip-plan-review"),
};
const EDITS = {
  "a marker": (hub) => hub.repo.commit({ [PLAN]: MARKED }),
  "an ignore rule": (hub) => hub.repo.commit({ ".gitignore": "pay.js\n" }),
  "an ignore rule in the plan's own commit": (hub) => [
    hub.repo.commit({ "src/.gitignore": "/pay.js\n" }),
    forcePush(hub),
  ],
};
const topOf = (hub) => hub.report().split("\n\n").slice(0, 2);

describe.concurrent.each(Object.entries({ ...COMMANDS, ...EDITS }))("%s", (name, waive) => {
  const waived = async ({ hub, id }, who) => {
    waive(hub, who, id);
    return runAction(hub);
  };

  test("by the author passes the gate, and the status and the comment's top say who waived what", async () => {
    const pull = await blocked();
    const run = await waived(pull, "writer");
    const said = expect.stringMatching(/BLOCKER waived by writer.*`?src\/pay.js`? does not/);
    expect([pull.hub.gate(), pull.hub.statuses.at(-1).description, topOf(pull.hub)]).toEqual([
      "success",
      said,
      [said, said],
    ]);
    if (name in EDITS)
      expect(run.report.reviews[0].findings).toMatchObject([
        { severity: "BLOCKER", status: "dismissed", closedAs: "exempted", dismissal: { by: "writer" } },
      ]);
  });

  test("by the author is refused under waivers: others, with who can", async () => {
    const pull = await blocked(OTHERS);
    await waived(pull, "writer");
    const { hub } = pull;
    expect([hub.gate(), [...hub.replies(), hub.report()][0]]).toEqual([
      "failure",
      expect.stringContaining("only someone else with write access can waive"),
    ]);
    await say(hub, "owner", `/review-plan dismiss ${pull.id} it is generated`);
    expect(hub.statuses.at(-1)).toMatchObject({
      state: "success",
      description: expect.stringContaining("waived by owner"),
    });
  });

  test("by someone without write access waives nothing", async () => {
    const pull = await blocked({}, { author: "visitor" });
    await waived(pull, "visitor");
    expect(pull.hub.gate()).toBe("failure");
  });
});

describe.concurrent.each(Object.entries(COMMANDS))("under waivers: others, %s", (_, waive) => {
  test("by the author stops counting once the config says so", async () => {
    const { hub, id } = await blocked();
    waive(hub, "writer", id);
    await runAction(hub);
    commitToBase(hub, OTHERS);
    await runAction(hub);
    expect(hub.states().filter((state) => state !== "pending")).toEqual(["failure", "success", "failure"]);
  });
});

describe.concurrent.each([
  ["the pull request breaks the config", (hub) => hub.repo.commit({ [CONFIG]: "depth: deep\n" })],
  [
    "the base branch's config is broken",
    (hub) => commitToBase(hub, { [CONFIG]: "waivers: others\ndepth: deep\n" }),
  ],
])("under waivers: others, where %s", (_, breakIt) => {
  test.each(["an override", "the skip label"])(
    "%s works for others, and not for the author",
    async (name) => {
      const { hub } = await blocked(OTHERS);
      breakIt(hub);
      await runAction(hub);
      const gateAfter = async (who) => {
        COMMANDS[name](hub, who);
        await runAction(hub);
        return hub.gate();
      };
      expect([await gateAfter("writer"), await gateAfter("owner")]).toEqual(["error", "success"]);
    },
  );
});

describe.concurrent("a marker or an ignore rule", () => {
  test.each([
    ["a marker", { [PLAN]: MARKED }, MARKED.replace("Modify", "Then modify")],
    ["a rule", { ".gitignore": "pay.js\n" }, TEXT],
  ])("is no waiver if the base branch has it: %s", async (_, base, plan) => {
    const hub = await openWithoutCheckout({ [PLAN]: plan }, { ...base, ...OTHERS });
    expect((await runAction(hub)).report.reviews).toMatchObject([{ verdict: "GO", findings: [] }]);
  });

  test("that a plan has from its first version is a waiver too", async () => {
    const hub = await openWithoutCheckout({ [PLAN]: MARKED, ".gitignore": "pay.js\n" });
    expect(statesOf(await runAction(hub))).toEqual(["BLOCKER exempted"]);
  });

  test("in a fork of someone without write access waives nothing, whoever opened the pull request", async () => {
    const hub = await openWithoutCheckout({ [PLAN]: MARKED }, {}, { headRepository: "visitor/r" });
    expect(statesOf(await runAction(hub))).toEqual(["BLOCKER new"]);
  });

  test.each([
    [{ [PLAN]: MARKED }, "exempted"],
    [{ ".gitignore": "pay.js\n" }, "exempted"],
    [{ [CONFIG]: "ignore: src/pay.js\n" }, "exempted"],
    [{ [CONFIG]: "rules: { missing-file: off }\n" }, "exempted"],
    [{ "src/pay.js": "export {};\n" }, "fixed"],
  ])("outside a change, after %j, leaves the finding %s", async (files, state) => {
    const repo = createRepo().write({ [PLAN]: TEXT });
    const check = () => cliJson(repo, ["check", PLAN, "--ledger", ".git/ledger"]);
    await check();
    repo.write(files);
    expect([statesOf(await check()), statesOf(await check())]).toEqual([
      [`BLOCKER ${state}`],
      [`BLOCKER ${state}`],
    ]);
  });
});

test.concurrent.each([
  ["later", () => {}],
  ["squashed into the plan's first version", forcePush],
])("a tick with no code, %s, lowers and fixes nothing", async (_, then) => {
  const plan = `${TEXT}- [ ] Change lines 240-260 of \`src/cart.js\`.\n`;
  const hub = await openWithoutCheckout({ [PLAN]: plan });
  const before = statesOf(await runAction(hub));
  hub.repo.commit({ [PLAN]: plan.replaceAll("[ ]", "[x]") });
  then(hub);
  expect([before, statesOf(await runAction(hub))]).toEqual([["BLOCKER new", "MAJOR new"], before]);
});

test.concurrent.each([
  ["is not committed", [], TEXT.replace("[ ]", "[x]"), "BLOCKER"],
  ["comes in a later commit", [TEXT, TEXT.replace("[ ]", "[x]")], undefined, "BLOCKER"],
  ["the plan was first committed with", [TEXT.replace("[ ]", "[x]")], undefined, "MAJOR"],
])("with no ledger, a tick that %s", async (_, commits, written, severity) => {
  const repo = createRepo().branch();
  for (const text of commits) repo.commit({ [PLAN]: text });
  if (written) repo.write({ [PLAN]: written });
  expect((await cliJson(repo, ["check"])).findings).toEqual([`${severity} missing-file src/pay.js`]);
});

test.concurrent("a second phantom, in a language that the repository lacks, does not fix the first", async () => {
  const hub = await openWithoutCheckout({ [PLAN]: PHANTOM_PLAN });
  await runAction(hub);
  hub.repo.commit({ [PLAN]: `${PHANTOM_PLAN}3. Modify \`api/main.go\`.\n` });
  expect(statesOf(await runAction(hub))).toEqual(["BLOCKER open"]);
});
