import { describe, expect, test } from "vitest";
import { commandsIn } from "../../src/action/commands/parse.ts";
import { openPullRequest, openWithoutCheckout, runAction, say } from "../support/action.ts";
import { idsOf, PLAN, reviewedPullRequest } from "../support/bot.ts";
import { PHANTOM_PLAN, SOUND_PLAN } from "../support/repo.ts";

const review = (more) => ({ kind: "review", plans: [], focus: "", full: false, ...more });
const mistake = (text) => ({ kind: "mistake", text: expect.stringContaining(text) });
const blocked = async (more) => {
  const hub = await openWithoutCheckout({ [PLAN]: PHANTOM_PLAN }, {}, more);
  return { hub, id: idsOf(await runAction(hub))[0] };
};

test.each([
  ["Fixed it.\n/review-plan please", review()],
  ["- one\n- two\n/review-plan", review()],
  [
    "/review-plan FULL `./plans/a.md`, b.md check the locks",
    review({ full: true, plans: ["plans/a.md", "b.md"], focus: "check the locks" }),
  ],
  ["/review-plan null handling", review({ focus: "null handling" })],
  [
    "/review-plan dismiss 3FA9C1, `00aa11` and abcdef - facade only",
    { kind: "dismiss", ids: ["3fa9c1", "00aa11", "abcdef"], reason: "facade only" },
  ],
  [
    "/review-plan dismiss #3fa9c1 2026 is next year",
    { kind: "dismiss", ids: ["3fa9c1"], reason: "2026 is next year" },
  ],
  [
    "/review-plan\u00a0Override:\r\nhotfix for\r\nthe outage",
    { kind: "override", reason: "hotfix for the outage" },
  ],
  ['<img src="a.png">\n/review-plan, thanks', review()],
  ["> Why?\n/review-plan", review()],
  [
    "/review-plan please dismiss 3fa9c1\n- 00aa11\nboth are known",
    { kind: "dismiss", ids: ["3fa9c1", "00aa11"], reason: "both are known" },
  ],
  ["/review-plan skip this typo fix", mistake("Did you mean `/review-plan override")],
  ["/review-plan override", mistake("needs a reason")],
  ["/review-plan dismiss 3fa9c1", mistake("needs a reason")],
  ["/review-plan dismiss all of them", mistake("`all` is not a finding's id")],
  ["/review-plan dimiss 3fa9c1 no", mistake("Did you mean `/review-plan dismiss")],
  ["/review-plan overide now", mistake("Did you mean `/review-plan override")],
  ["/review-plan hlep", mistake("Did you mean `/review-plan help")],
  ["/review-plan revise", review({ kind: "revise" })],
])("%j is read", (body, command) => {
  expect(commandsIn(body, new Set(["abcdef"]))).toEqual([command]);
});

test.each([
  "Try /review-plan",
  "`/review-plan`",
  "    /review-plan",
  "<!--\n/review-plan\n-->",
  "~~~\n/review-plan",
  "/review-plan/x",
])("%j holds no command", (body) => {
  expect(commandsIn(body, new Set())).toEqual([]);
});

describe.concurrent("a command", () => {
  test("runs in any letter case, but not as another word, quoted, fenced, from a bot or from a visitor", async () => {
    const { hub, called } = await reviewedPullRequest();
    hub.permissions["helper[bot]"] = "write";
    await runAction(hub);
    called();
    const inert = [
      hub.addComment("writer", "/review-planning full"),
      hub.addComment("writer", "> /review-plan full"),
      hub.addComment("writer", "```\n/review-plan full\n```"),
      hub.addComment("helper[bot]", "/review-plan full"),
      (await say(hub, "visitor", "/review-plan full")).comment,
    ];
    expect([called(), inert.flatMap(({ reactions }) => reactions), hub.replies()]).toEqual([[], [], []]);
    const { comment } = await say(hub, "writer", "/Review-Plan Full  \r\n");
    expect([called(), comment.reactions]).toEqual([["critic"], ["eyes"]]);
  });

  test("reviews a plan that is only on the branch, with no run before it", async () => {
    const hub = await openPullRequest({ [PLAN]: PHANTOM_PLAN });
    await say(hub, "writer", "/review-plan");
    expect(hub.states()).toEqual(["pending", "failure"]);
  });

  test("that is mistyped, or names an unknown id or file, is answered once", async () => {
    const { hub, id } = await blocked({ login: "writer" });
    const typo = `${id.slice(0, 5)}a0`;
    const comments = ["help", `dimiss ${id} no`, `dismiss ${typo} no`, "plans/gone.md"].map((words) =>
      hub.addComment("writer", `/review-plan ${words}`),
    );
    await runAction(hub);
    await runAction(hub);
    expect(hub.replies()).toEqual([
      expect.stringContaining("| `/review-plan override REASON` |"),
      expect.stringContaining("`dimiss` is not a command"),
      `No finding has the id \`${typo}\`. Did you mean \`${id}\`?`,
      "No file at this commit is named `plans/gone.md`. The plans here are `plans/tax.md`.",
    ]);
    expect([comments.map(({ reactions }) => reactions.at(-1)), hub.gate()]).toEqual([
      ["+1", "confused", "confused", "confused"],
      "failure",
    ]);
  });

  test("can name a file that is no plan by its path, which later runs go on reviewing", async () => {
    const hub = await openPullRequest({ "docs/tax.md": PHANTOM_PLAN });
    await say(hub, "writer", "/review-plan");
    expect([hub.replies(), hub.report(), hub.gate()]).toEqual([
      [expect.stringContaining("edits no plan")],
      undefined,
      "success",
    ]);
    await say(hub, "writer", "/review-plan docs/tax.md has the background");
    expect(hub.gate()).toBe("success");
    await say(hub, "writer", "/review-plan docs/tax.md");
    hub.repo.commit();
    await runAction(hub);
    expect(hub.gate()).toBe("failure");
  });

  test("that dismisses a remark does not clear the blocker that it becomes", async () => {
    const hub = await openWithoutCheckout({
      [PLAN]: "1. Remove the existing `migrate_schema()`.\n",
    });
    const [id] = idsOf(await runAction(hub));
    await say(hub, "writer", `/review-plan dismiss ${id} only a guess`);
    hub.repo.commit({ [PLAN]: PHANTOM_PLAN });
    expect([idsOf(await runAction(hub)), hub.gate()]).toEqual([[id], "failure"]);
    await say(hub, "writer", `/review-plan dismiss ${id} a framework has it`);
    expect(hub.gate()).toBe("success");
  });

  test("is left to the job that has the plan", async () => {
    const { hub, id } = await blocked();
    await say(hub, "writer", `/review-plan dismiss ${id} fine\n/review-plan override fine`, {
      inputs: { name: "rfcs", plans: "rfcs" },
    });
    expect([hub.replies(), hub.comments.length]).toEqual([[], 2]);
  });

  test("is not acknowledged until it is stored, and the next run stores it", async () => {
    const { hub, id } = await blocked();
    hub.faults = [{ route: "PATCH", status: 422 }];
    const { comment } = await say(hub, "writer", `/review-plan dismiss ${id} a framework has it`);
    expect(comment.reactions).toEqual([]);
    await runAction(hub);
    hub.deleteComment(comment.id);
    await runAction(hub);
    expect([comment.reactions, hub.gate()]).toEqual([["+1"], "success"]);
  });

  test.each([
    ["a wrong tests input", () => ({ inputs: { tests: "green" } })],
    ["a failed fetch", (hub) => ({ env: { GITHUB_SERVER_URL: `${hub.fileUrl()}/gone` } })],
  ])("is stored by a run that ends on %s", async (_, failing) => {
    const { hub, id } = await blocked();
    const { comment } = await say(
      hub,
      "writer",
      `/review-plan dismiss ${id} a framework has it`,
      failing(hub),
    );
    hub.deleteComment(comment.id);
    await runAction(hub);
    expect([comment.reactions, hub.states().slice(2)]).toEqual([["+1"], ["error", "pending", "success"]]);
  });

  test("does not count when its writer's access cannot be checked", async () => {
    const { hub, id } = await blocked();
    hub.faults = [{ route: "/permission", status: 403 }];
    await say(hub, "writer", `/review-plan dismiss ${id} a framework has it`);
    expect(hub.gate()).toBe("error");
    await runAction(hub);
    expect(hub.gate()).toBe("success");
  });
});

describe.concurrent("an override", () => {
  test("passes the gate for one commit, on the record", async () => {
    const { hub } = await blocked();
    await say(hub, "visitor", "/review-plan override trust me");
    expect(hub.gate()).toBe("failure");
    const { outputs, report, comment } = await say(hub, "owner", "/review-plan override the outage is on");
    expect([outputs.verdict, report.override, comment.reactions]).toEqual([
      "NO-GO",
      { by: "owner", reason: "the outage is on" },
      ["+1"],
    ]);
    expect(hub.statuses.at(-1)).toMatchObject({
      state: "success",
      description:
        "NO-GO, overridden: owner overrode the verdict: the outage is on; 1 BLOCKER waived by owner: migrate_schema does not exist",
    });
    expect(hub.report()).toContain("NO-GO, overridden — owner overrode the verdict: the outage is on");

    hub.repo.commit();
    await runAction(hub);
    expect([hub.gate(), hub.report()]).toEqual([
      "failure",
      expect.stringContaining("That does not cover this commit"),
    ]);
  });

  test("does not cover a commit that was pushed before its run, even once the ledger is lost", async () => {
    const { hub } = await blocked();
    hub.addComment("owner", "/review-plan override fine as it is");
    hub.repo.commit();
    await runAction(hub);
    expect([hub.gate(), hub.replies()]).toEqual(["failure", [expect.stringContaining("does not cover it")]]);
    hub.comments = hub.comments.filter(({ user }) => user.login === "owner");
    await runAction(hub);
    expect(hub.gate()).toBe("failure");
  });

  test("is not refused because the statuses could not be read", async () => {
    const hub = await openWithoutCheckout({ [PLAN]: PHANTOM_PLAN });
    await runAction(hub);
    hub.deleteComment(hub.comments[0].id);
    hub.faults = [1, 2].map(() => ({ route: "GET /repos/o/r/commits", status: 422 }));
    const { stdout } = await say(hub, "owner", "/review-plan override the outage is on");
    expect([hub.gate(), stdout]).toEqual(["error", expect.stringContaining("read the commit's statuses")]);
    await runAction(hub);
    expect([hub.gate(), hub.replies()]).toEqual(["success", []]);
  });

  test("opens a gate that a broken config has closed", async () => {
    const hub = await openWithoutCheckout({ "src/tax.js": "\n" }, { ".github/plangate.yml": "fail-on: [" });
    await runAction(hub);
    expect(hub.gate()).toBe("error");
    await say(hub, "owner", "/review-plan override the fix is on its way");
    expect([hub.gate(), hub.report()]).toEqual(["success", expect.stringContaining("not valid YAML")]);
  });
});

describe.concurrent("the skip label", () => {
  test("passes the gate unreviewed when someone with write access set it, until it is taken off", async () => {
    const { hub, called } = await reviewedPullRequest(undefined, {
      plan: PHANTOM_PLAN,
      base: { ".github/plangate.yml": "skip-label: trivial" },
    });
    hub.addLabel("owner", "Trivial");
    const { report } = await runAction(hub);
    expect([called(), hub.states(), report.skipped]).toEqual([
      [],
      ["success"],
      { by: "owner", label: "Trivial" },
    ]);
    expect(hub.report()).toContain("SKIPPED — owner set the label `Trivial`");
    hub.labels = [];
    await runAction(hub);
    expect(hub.gate()).toBe("failure");
  });

  test("does nothing when someone with triage access set it", async () => {
    const hub = await openWithoutCheckout({ [PLAN]: PHANTOM_PLAN });
    hub.addLabel("triager", "skip-plan-review");
    await runAction(hub);
    expect([hub.gate(), hub.report()]).toEqual([
      "failure",
      expect.stringContaining("triager has no write access"),
    ]);
  });

  test("works when the config is broken", async () => {
    const hub = await openWithoutCheckout({ [PLAN]: SOUND_PLAN }, { ".github/plangate.yml": "fail-on: [" });
    hub.addLabel("writer", "skip-plan-review");
    expect([(await runAction(hub)).code, hub.gate()]).toEqual([0, "success"]);
  });
});
