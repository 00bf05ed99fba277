import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withLines } from "../../src/plan/rewrite.ts";
import { openPullRequest, runAction, say } from "../support/action.ts";
import { PLAN, recheckAll, reviewedPullRequest } from "../support/bot.ts";
import { answerAll, call, scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, PHANTOM_PLAN, SHOP, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { ACCEPT, BLOCKER, READ, RETRY } from "../support/review.ts";
import { cli, cliJson } from "../support/run.ts";

const saved = (repo) => readFileSync(`${repo.dir}/${PLAN}`, "utf8");
const gitApply = (repo, input, ...flags) =>
  execFileSync("git", ["apply", ...flags], { cwd: repo.dir, input });

function shopWith(plan) {
  const repo = createRepo({
    ...SHOP,
    "src/long.js": `${"// Filler.\n".repeat(60)}const rounding = Math.round;\nconst places = 2;\n`,
    "pkg/git/service.go": "package git\n",
    "a/util.js": "1\n",
    "b/util.js": "2\n",
    "api/package.json": "{}",
    "web/package.json": "{}",
    "web/client.js": "1\n",
  });
  repo.git("mv", "src/retry.js", "src/again.js");
  repo.commit();
  return repo.write({ [PLAN]: plan });
}

describe.concurrent("with no key", () => {
  const quoted = "\n\n```js\nconst rounding = Math.round;\nconst places = 2;\n```\n";
  test.each([
    [
      "a path that git saw move",
      "Modify `src/retry.js`.\nThen test `./src/retry.js:4`, not `src/retry.js.map`.\n",
      "Modify `src/again.js`.\nThen test `./src/again.js:4`, not `src/retry.js.map`.\n",
    ],
    ["a plain typo", "Modify `src/chekcout.js`.\n", "Modify `src/checkout.js`.\n"],
    ["no namesake in another folder", "Modify `lib/old/cart.js`.\n"],
    [
      "drifted lines",
      `In \`src/long.js:12-13\`, the current code is:${quoted}`,
      `In \`src/long.js:61-62\`, the current code is:${quoted}`,
    ],
    [
      "lines past the end",
      `Modify \`src/long.js\` at lines 200-201.\n\nBefore:${quoted}`,
      `Modify \`src/long.js\` at lines 61-62.\n\nBefore:${quoted}`,
    ],
    [
      "the right one of two like citations",
      `Keep \`src/cart.js:1\`. Modify \`src/long.js:1\`. Before:${quoted}`,
      `Keep \`src/cart.js:1\`. Modify \`src/long.js:61\`. Before:${quoted}`,
    ],
    ["no namesake in another package", "Modify `api/client.js`.\n"],
    ["no namesake that would be deleted", "Delete `src/old/cart.js`.\n"],
    ["no namesake in a sibling package", "Modify `pkg/billing/service.go`.\n"],
    ["no name that differs by a letter", "Modify `web/cliert.js`.\n"],
    ["no near miss", "Modify `src/carts.js`.\n"],
    ["no name that two files have", "Modify `src/util.js`.\n"],
    ["no lines that nothing locates", "Modify `src/long.js:200`.\n"],
  ])("it corrects %s", async (_, plan, revised = plan) => {
    const repo = shopWith(plan);
    const { report } = await cliJson(repo, ["revise", PLAN, "--write"]);
    expect([saved(repo), report.revision.was]).toEqual([revised, expect.not.stringMatching(/^INCOMPLETE/)]);
    expect(report.reviews[0].findings.some(({ status }) => status === "open")).toBe(revised === plan);
  });

  test("it corrects drifted lines in a plan that gives paths in full", async () => {
    const repo = shopWith("");
    const plan = (lines) =>
      `See \`${repo.git("rev-parse", "--show-toplevel")}/src/cart.js\`.\n\nIn \`src/long.js:${lines}\`, the current code is:${quoted}`;
    await cli(repo.write({ [PLAN]: plan("12-13") }), ["revise", PLAN, "--write"]);
    expect(saved(repo)).toBe(plan("61-62"));
  });

  test("it prints a diff that git applies, and writes nothing unasked", async () => {
    const plan = "\ufeff# Tax\r\n\r\n1. Modify `src/retry.js`.\r\n:::note\r\n2. Done.";
    const repo = shopWith(plan);
    const { stdout, stderr, code } = await cli(repo, ["revise", PLAN]);
    expect([code, saved(repo)]).toEqual([0, plan]);
    expect(stderr).toContain("only file paths and line numbers");
    gitApply(repo, stdout);
    expect(saved(repo)).toBe(plan.replace("retry", "again"));
  });

  test("--write keeps the line ends on disk, whatever git makes of them", async () => {
    const repo = shopWith("# Tax\r\n\n1. Modify `src/retry.js`.\r\n").write({
      ".gitattributes": "* text=auto\n",
    });
    const { mode } = statSync(`${repo.dir}/${PLAN}`);
    await cli(repo, ["revise", PLAN, "--write"]);
    expect([saved(repo), statSync(`${repo.dir}/${PLAN}`).mode]).toEqual([
      "# Tax\r\n\n1. Modify `src/again.js`.\r\n",
      mode,
    ]);
  });

  test("a blocker that it cannot correct still closes the gate", async () => {
    expect((await cli(shopWith(PHANTOM_PLAN), ["revise", PLAN])).code).toBe(1);
  });

  test("a plan that is not UTF-8 is refused, and left as it is", async () => {
    const bytes = Buffer.from("Caf\xe9. Modify `src/retry.js`.\n", "latin1");
    const repo = shopWith(bytes);
    const run = await cli(repo, ["revise", PLAN, "--write"]);
    expect([run.code, readFileSync(`${repo.dir}/${PLAN}`)]).toEqual([2, bytes]);
    expect(run.stderr).toContain("Save it as UTF-8");
  });
});

test("rewriting a file with its own lines changes no byte, and an edit changes only its line", () => {
  const row = fc.tuple(fc.constantFrom("a", "b c", "é"), fc.constantFrom("\n", "\r\n"));
  fc.assert(
    fc.property(
      fc.constantFrom("", "\ufeff"),
      fc.array(row, { minLength: 1 }),
      fc.nat(),
      fc.boolean(),
      (mark, rows, pick, isOpen) => {
        const textOf = (all) =>
          mark +
          all
            .flat()
            .slice(0, isOpen ? -1 : undefined)
            .join("");
        const lines = rows.map(([line], index) => line + index);
        const original = rows.map(([, end], index) => [lines[index], end]);
        const at = pick % rows.length;
        expect(withLines(textOf(original), lines)).toBe(textOf(original));
        expect(withLines(textOf(original), lines.with(at, "new"))).toBe(
          textOf(original.with(at, ["new", rows[at][1]])),
        );
      },
    ),
    { seed: 1 },
  );
});

// The models are scripted: this proves the wiring, and nothing of the quality of a revision.
const STEP = "3. Modify `src/retry.js` to tax retries too.";
const MEND = answerAll("accept", { old: "`cartTotal()`.", new: `\`cartTotal()\`.\n${STEP}` });
const isMended = ({ history }) =>
  JSON.stringify(history.find(({ role }) => role === "user")).includes("tax retries too");
const SCRIPTS = {
  critic: [(request) => (isMended(request) ? READ : submit(BLOCKER)), submit()],
  refuter: [ACCEPT],
  rechecker: [recheckAll("fixed", { kind: "plan", text: STEP })],
  lead: [MEND],
};

async function revised(scripts, args = [], plan = SOUND_PLAN) {
  const repo = createRepo().write({ [PLAN]: plan });
  const { adapter, requests, setups } = scriptedModel({ ...SCRIPTS, ...scripts });
  const run = await cliJson(
    repo,
    ["revise", PLAN, "--write", ...setups.compatible.args, ...args],
    {},
    { adapter },
  );
  return {
    ...run,
    repo,
    requests,
    turnsOf: (role) => requests.filter((request) => request.role === role).length,
  };
}

describe.concurrent("with a model", () => {
  test("the lead mends an accepted finding, and fresh reviewers who never see its answer pass the plan", async () => {
    const run = await revised({}, [], SOUND_PLAN.replaceAll("\n", "\r\n"));
    expect([run.code, saved(run.repo)]).toEqual([0, `${SOUND_PLAN}${STEP}\n`.replaceAll("\n", "\r\n")]);
    expect(run.report.revision).toMatchObject({
      was: "NO-GO",
      rounds: 1,
      answers: [{ decision: "accepted", reason: "The lead says so." }],
    });
    expect([
      run.turnsOf("critic"),
      run.requests.filter(({ raw }) => raw.includes("The lead says so")),
    ]).toEqual([3, []]);
  });

  test("its rejection is advice, even with evidence, until a person dismisses the finding", async () => {
    const ledger = ["--ledger", `${tempFolder()}/ledger`];
    const run = await revised({ lead: [answerAll("reject", undefined, RETRY)] }, ledger);
    expect([run.code, saved(run.repo), run.review.findings[0].status]).toEqual([1, SOUND_PLAN, "open"]);
    expect(run.report.revision.answers).toMatchObject([
      { decision: "rejected", evidence: [{ path: "src/retry.js", line: 4 }] },
    ]);
    await cli(run.repo, ["dismiss", run.review.findings[0].id, ...ledger, "--reason", "Agreed"]);
    expect((await cli(run.repo, ["revise", PLAN, ...ledger])).code).toBe(0);
  });

  test("it stops after three rounds that mend nothing", async () => {
    const run = await revised({
      lead: [answerAll("accept", { old: "# Tax", new: "# Tax!" })],
      rechecker: [recheckAll("open")],
    });
    expect([run.code, run.turnsOf("lead"), run.report.revision.rounds]).toEqual([1, 3, 3]);
  });

  test.each([
    [
      "an edit for a rejected finding",
      answerAll("reject", { old: "# Tax", new: "# VAT" }),
      "serves no accepted finding",
    ],
    ["an acceptance with no edit", answerAll("accept"), "no edit names it"],
    [
      "an edit of text that is not there",
      answerAll("accept", { old: "# VAT", new: "# Tax" }),
      "does not contain",
    ],
    [
      "an exemption from the fact check",
      answerAll("accept", { old: "# Tax", new: "# Tax <!-- plangate-ignore -->" }),
      "only a person",
    ],
    ["no answer", call("submit_revision", { answers: [] }), "has no answer"],
  ])("%s changes nothing, after one chance at repair", async (_, lead, message) => {
    const run = await revised({ lead: [lead] });
    expect([run.code, run.turnsOf("lead"), saved(run.repo)]).toEqual([1, 2, SOUND_PLAN]);
    expect(run.review.coverage.at(-1)).toMatchObject({
      role: "lead",
      finished: false,
      reason: expect.stringContaining(message),
    });
  });
});

describe.concurrent("/review-plan revise", () => {
  const patchIn = (reply) => /^(`{3,})diff\n(.*\n)\1$/ms.exec(reply)[2];

  test("offers a patch, and neither pushes nor moves the verdict", async () => {
    const { hub, scripts, called } = await reviewedPullRequest();
    Object.assign(scripts, SCRIPTS);
    await runAction(hub);
    const head = hub.head();
    const { comment } = await say(hub, "owner", "/review-plan revise");
    expect([hub.head(), hub.gate(), comment.reactions]).toEqual([head, "failure", ["eyes", "+1"]]);
    expect(hub.replies()[0]).toMatch(/from NO-GO to GO.*accepted: BLOCKER/s);
    gitApply(hub.repo, patchIn(hub.replies()[0]));
    expect(saved(hub.repo)).toBe(`${SOUND_PLAN}${STEP}\n`);

    called();
    await say(hub, "visitor", "/review-plan revise");
    expect([called(), hub.replies().length]).toEqual([[], 1]);
  });

  test("counts its requests, and its review is reused once the patch is pushed", async () => {
    const { hub, scripts, called, requests } = await reviewedPullRequest();
    Object.assign(scripts, SCRIPTS);
    await runAction(hub);
    const { report } = await say(hub, "owner", "/review-plan revise");
    expect([called(), report.reviews[0].spent.turns]).toEqual([
      expect.arrayContaining(["lead"]),
      requests.length,
    ]);
    await runAction(hub);

    gitApply(hub.repo, patchIn(hub.replies()[0]));
    hub.repo.commit();
    const [review] = (await runAction(hub)).report.reviews;
    expect([called(), hub.gate(), review.findings[0].status, review.spent.turns]).toEqual([
      [],
      "success",
      "fixed",
      requests.length,
    ]);
  });

  test("does not stand for a finding that came after it", async () => {
    const { hub, scripts } = await reviewedPullRequest();
    Object.assign(scripts, SCRIPTS);
    await say(hub, "owner", "/review-plan revise");
    const after = {
      critic: [submit({ ...BLOCKER, title: "Refunds are taxed twice" })],
      rechecker: [recheckAll("open")],
    };
    Object.assign(scripts, after);
    await say(hub, "owner", "/review-plan look at refunds");
    gitApply(hub.repo, patchIn(hub.replies()[0]));
    hub.repo.commit();
    scripts.critic = [submit()];
    await runAction(hub);
    expect([hub.gate(), hub.report()]).toEqual([
      "failure",
      expect.stringContaining("Refunds are taxed twice"),
    ]);
  });

  test("needs no key for a typo, and keeps a plan's fences and line ends inside the patch", async () => {
    const plan = "Modify `src/chekcout.js`.\r\n```\r\n@team </details>\r\n```\r\n";
    const hub = await openPullRequest({ [PLAN]: plan });
    await say(hub, "owner", "/review-plan revise tax.md");
    expect(hub.replies()[0]).toContain("`git apply --ignore-whitespace`");
    gitApply(hub.repo, patchIn(hub.replies()[0]), "--ignore-whitespace");
    expect(saved(hub.repo).replaceAll("\r", "")).toBe(
      plan.replace("chekcout", "checkout").replaceAll("\r", ""),
    );
  });

  test("says so when there is nothing to revise", async () => {
    const hub = await openPullRequest({ [PLAN]: SOUND_PLAN });
    await say(hub, "owner", "/review-plan revise");
    expect(hub.replies()).toEqual(["No finding on the plan is open, so there is nothing to revise."]);
  });
});
