import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { progressBar } from "../../src/cli/progress-bar.ts";
import { scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, git, PHANTOM_PLAN, SHOP, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { TRUE } from "../support/review.ts";
import { cli, cliJson } from "../support/run.ts";

const rowsOf = ({ report }) => report.reviews.map(({ plan, verdict }) => `${plan} ${verdict}`);

test.concurrent("each plan gets the review of its day once, however it was moved or deleted", async () => {
  const repo = createRepo();
  const first = repo.commit({ "plans/phantom.md": PHANTOM_PLAN });
  repo.commit({ "plans/tax.md": SOUND_PLAN, "plans/list.md": "- [ ] One\n- [ ] Two\n" });
  repo.commit({ "plans/list.md": null, "plans/ticked.md": "- [x] One\n- [x] Two\n" });
  repo.commit({ "plans/tax.md": null, "plans/archive/tax.md": SOUND_PLAN, "src/cart.js": null });
  repo.commit({ "plans/phantom.md": null, "src/db.js": "export function migrate_schema() {}\n" });
  repo.commit({ "plans/archive/tax.md": null, "plans/again.md": SOUND_PLAN });

  const replay = await cliJson(repo, ["replay"]);
  expect(rowsOf(replay)).toEqual(["plans/phantom.md NO-GO", "plans/list.md GO", "plans/tax.md GO"]);
  expect([replay.code, replay.report.notices]).toEqual([0, undefined]);
  const { review } = await cliJson(repo, [
    "check",
    "plans/phantom.md",
    "--base",
    `${first}^`,
    "--head",
    first,
  ]);
  expect(replay.review).toEqual({
    ...review,
    planCommit: first,
    findings: review.findings.map((finding) => ({ ...finding, laterCommits: [] })),
  });
  expect((await cli(repo, ["replay", "--fail-on", "no-go"])).code).toBe(1);
  expect(rowsOf(await cliJson(repo, ["replay", "--last", "1"]))).toEqual(["plans/tax.md GO"]);
});

test.concurrent("a reverted deletion is the same plan, and a new text at its path is another", async () => {
  const repo = createRepo({ ...SHOP, "plans/next.md": SOUND_PLAN });
  for (const text of [null, SOUND_PLAN, null, PHANTOM_PLAN]) repo.commit({ "plans/next.md": text });
  expect(rowsOf(await cliJson(repo, ["replay"]))).toEqual(["plans/next.md GO", "plans/next.md NO-GO"]);
});

test.concurrent("the text ends with what was blocked, and offers later commits as leads", async () => {
  const repo = createRepo();
  repo.commit({ "plans/pay.md": "Modify `src/payments.js`.\n" });
  repo.commit({ "plans/tax.md": SOUND_PLAN });
  repo.write({ "src/payments.js": "pay();\n" }).git("add", "--all");
  repo.git("commit", "-m", "Add \x1b[2Jpayments ##[error]");
  const { stdout, stderr } = await cli(repo, ["replay"]);
  expect(stdout).toMatch(
    /GO +plans\/tax.md\n\nWould have been blocked:.*BLOCKER.*a lead, not proof\): \w{7} Add \[2Jpayments ##\u2060.*\n1 of 2 plans would have been blocked: 1 NO-GO, 1 GO \(facts only\).\n$/s,
  );
  expect(stderr).toBe("plangate: 1 of 2 plans\nplangate: 2 of 2 plans\n");
});

test.concurrent("only --model starts a model, after its cost, and a lead touches the quoted lines", async () => {
  const repo = createRepo();
  repo.commit({ "plans/tax.md": SOUND_PLAN, ".github/plangate.yml": "model: openai/gpt-6.2-sol\n" });
  repo.commit({ "src/retry.js": `${SHOP["src/retry.js"]}// Elsewhere in the file\n` });
  const fix = repo.commit({ "src/retry.js": SHOP["src/retry.js"].replace("cartTotal(order", "taxed(order") });
  const { adapter, setups, requests } = scriptedModel([submit(TRUE)]);
  const replay = (...args) => cliJson(repo, ["replay", ...args], setups.openai.env, { adapter });
  expect([rowsOf(await replay()), requests.length]).toEqual([["plans/tax.md GO"], 0]);

  const { review, stderr } = await replay("--model", "openai/gpt-6.2-sol");
  expect(stderr).toMatch(/^plangate: reviewing 1 plan with .* up to 4,000,000 tokens, or about \$8.00,/);
  expect(review.findings[0].laterCommits).toEqual([{ commit: fix, subject: "Change" }]);
  const refused = await cli(repo, ["replay", "--model", "openai/gpt-6.2-sol", "--last", "21"]);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("at most 20 plans")]);
});

test.concurrent("what cannot be replayed is said", async () => {
  const repo = createRepo().branch();
  repo.commit({ "plans/tax.md": SOUND_PLAN });
  repo.git("checkout", "main");
  repo.git("merge", "--no-ff", "--no-commit", "feature");
  repo.commit({ "plans/merge.md": PHANTOM_PLAN });
  expect((await cliJson(repo, ["replay"])).report.notices).toEqual([
    "`plans/merge.md` was not replayed, because only a merge commit adds it.",
  ]);

  const shallow = { dir: tempFolder() };
  git(shallow.dir, "clone", "--depth=1", pathToFileURL(repo.dir).href, ".");
  const { code, stdout } = await cli(shallow, ["replay"]);
  expect([code, stdout]).toEqual([2, expect.stringMatching(/--unshallow.*2 INCOMPLETE/s)]);
});

test("a terminal gets one bar, which messages do not break and the end removes", () => {
  const written = [];
  const bar = progressBar(
    { env: {}, stderr: { isTTY: true, write: (text) => written.push(text) } },
    2,
    "plans",
  );
  bar.advance();
  bar.log("Reading");
  bar.advance();
  expect(written.join("").split("\r\x1b[K")).toEqual([
    "[--------------------] 0 of 2 plans",
    "[##########----------] 1 of 2 plans",
    "plangate: Reading\n[##########----------] 1 of 2 plans",
    "",
  ]);
});

test.concurrent("plans that first came in a folder of finished ones are counted as left out", async () => {
  const repo = createRepo();
  repo.commit({ "plans/tax.md": SOUND_PLAN, "plans/completed/a.md": "A.\n", "plans/completed/b.md": "B.\n" });
  const replay = await cliJson(repo, ["replay"]);
  expect([rowsOf(replay), replay.report.notices]).toEqual([
    ["plans/tax.md GO"],
    [expect.stringMatching(/^Left out: 2 documents/)],
  ]);
});
