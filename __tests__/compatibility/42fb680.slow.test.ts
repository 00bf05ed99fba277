// The dist/ of release 42fb680 wrote the samples, with a scripted model and, for the comment, a fake GitHub. Only the
// loop's worktree path was replaced. That release wrote no config, so config.yml and user-config.yml set every key that
// it knew, and the two *-settings.json are what its source made of them. It stored a folder's findings by their line in
// the joined text of its documents. The samples never change.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { resolveSettings, userSettingsIn } from "../../src/config/settings.ts";
import { decodeLedger, encodeLedger } from "../../src/ledger/encoding.ts";
import { runAction } from "../support/action.ts";
import { recheckAll, reviewedPullRequest } from "../support/bot.ts";
import {
  expectCommentKept,
  expectLedgerFileKept,
  expectLoopResumed,
  PHANTOM,
} from "../support/compatibility.ts";
import { DONE, PLAN, TAX_PLAN, TWO_STEPS, ticked } from "../support/implementation.ts";
import { storedIn } from "../support/ledger.ts";
import { call, findingsAskedIn, judge, scriptedModel, submit, weigh } from "../support/model-server.ts";
import { createRepo, SHOP, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { cli, cliJson } from "../support/run.ts";
import { parseReport } from "../support/schemas.ts";

const sample = (name) => readFileSync(new URL(`42fb680/${name}`, import.meta.url), "utf8");
const FOLDER = "openspec/changes/tax";
const UNTAXED_CHARGE = { kind: "absent", path: "src/retry.js", text: "withTax(" };

const findingsIn = ({ reviews }) =>
  reviews.map(({ findings, refuted }) =>
    [...findings, ...refuted].map(({ id, severity, status, line, title, agreed, dismissal, refutation }) => ({
      ...{ id, severity, status, line, title, agreed, dismissal },
      ruling: refutation?.ruling,
    })),
  );

/** The pull request that comment.md is on. Its models raise nothing new, so their findings are the comment's. */
async function commentedPullRequest() {
  const notes = `\n## Notes\n${PHANTOM}\nStore the total`;
  const pull = await reviewedPullRequest(undefined, { plan: `${TAX_PLAN}${notes} as a float.\n` });
  pull.hub.repo.commit({
    ...TWO_STEPS,
    "src/retry.js": `import { withTax } from "./tax.js";\n${SHOP["src/retry.js"]}`,
    [PLAN]: `${ticked(1, 2, 3)}${notes} in cents.\n`,
  });
  const { title, evidence, consequence } = parseReport(sample("comment-report.json")).reviews[1].findings[0];
  const partial = { status: "partial", severity: "BLOCKER", title, reason: consequence };
  const quoted = evidence.filter(({ kind }) => kind === "quote");
  pull.scripts.verifier = [judge({ ...DONE, 3: { ...partial, evidence: [UNTAXED_CHARGE, ...quoted] } })];
  pull.hub.addComment(pull.hub.login, sample("comment.md"));
  return pull;
}

test.each(["ledger.txt", "comment.md", "folder-ledger.txt", "loop-ledger.txt", "hook-state.json"])(
  "the ledger in %s is stored again whole",
  (name) => {
    const stored = name === "hook-state.json" ? JSON.parse(sample(name)).ledger : sample(name);
    expect(storedIn(encodeLedger(decodeLedger(stored)))).toEqual(storedIn(stored));
  },
);

test("a ledger file gives the findings that it gave, under the same ids", () =>
  expectLedgerFileKept(sample, findingsIn));

test("a folder's findings keep their ids and their places, except that of a rule that is gone", async () => {
  const repo = createRepo().write({
    [`${FOLDER}/design.md`]: "# Tax\n\nCall the existing `migrate_schema()`.\n",
    [`${FOLDER}/tasks.md`]:
      "- [ ] 1.1 Create `src/tax.js`.\n- [ ] 1.2 Tax the checkout.\n- [ ] 1.3 Update the callers accordingly.\n",
  });
  const file = join(tempFolder(), "ledger");
  writeFileSync(file, sample("folder-ledger.txt"));
  const openIn = ({ findings }) =>
    findings.flatMap(({ id, status, file, line }) => (status === "open" ? `${id} ${file}:${line}` : []));
  const saved = openIn(parseReport(sample("folder-report.json")).reviews[0]);
  expect(saved).toHaveLength(3);
  expect(openIn((await cliJson(repo, ["check", FOLDER, "--ledger", file])).review)).toEqual(
    saved.slice(0, 2),
  );
});

test("a comment keeps its findings and decisions, and its models' work is redone only once", async () => {
  await expectCommentKept(await commentedPullRequest(), sample, findingsIn);
});

test.each([
  ["raises", [weigh(() => ({ severity: "BLOCKER" }))], "BLOCKER", true],
  ["leaves out", [weigh(() => undefined)], "MAJOR", false],
])("a finding stored as late is triaged again, and triage %s it", async (_, refuter, severity, finished) => {
  const { hub, scripts } = await commentedPullRequest();
  const late = parseReport(sample("comment-report.json")).reviews[0].findings.find((finding) => finding.late);
  scripts.refuter = refuter;
  const [{ findings, coverage }] = (await runAction(hub)).report.reviews;
  expect([late.severity, findings.find(({ id }) => id === late.id).severity]).toEqual(["MAJOR", severity]);
  expect(coverage.every((entry) => entry.finished)).toBe(finished);
});

test("a finding stored only as another's words is rechecked itself", async () => {
  const { hub, scripts } = await commentedPullRequest();
  const first = parseReport(sample("comment-report.json")).reviews[0].findings.find(({ agreed }) => agreed);
  const stateOf = (id) => ({ id, state: id === first.id ? "fixed" : "open", reason: "So it is." });
  const evidence = [{ kind: "plan", text: "in cents" }];
  scripts.rechecker = [
    (request) =>
      call("submit_rechecks", {
        rechecks: findingsAskedIn(request).map((id) => ({ ...stateOf(id), evidence })),
      }),
  ];
  const { findings } = (await runAction(hub)).report.reviews[0];
  const statusOf = ({ title }) => findings.find((finding) => finding.title === title).status;
  expect([first, first.agreed[0]].map(statusOf)).toEqual(["fixed", "open"]);
});

test("a half-built step keeps blocking once it is unticked", async () => {
  const { hub } = await commentedPullRequest();
  hub.description = `Plan: ${PLAN} (steps 1-2)`;
  hub.repo.commit({ [PLAN]: hub.repo.git("show", `HEAD:${PLAN}`).replaceAll("[x]", "[ ]") });
  expect((await runAction(hub)).report.reviews[1]).toMatchObject({
    kind: "implementation",
    verdict: "NO-GO",
  });
});

test.each([
  ["config", (file) => resolveSettings(file, {}, String)],
  ["user-config", userSettingsIn],
])("%s.yml gives the settings that it gave", (name, settingsIn) => {
  const path = `${name}.yml`;
  expect(settingsIn({ path, bytes: Buffer.from(sample(path)) })).toMatchObject(
    JSON.parse(sample(`${name}-settings.json`)),
  );
});

test("a stopped loop is read whole, and resumes with its findings", () => expectLoopResumed(sample));

test("the hook goes on from its stored round and findings", async () => {
  const repo = createRepo();
  const home = tempFolder();
  // That release's name for the file of the `session_id` below.
  const file = join(home, "plangate/hook/ypeBEsobvcr6wjGzmiPcTa.json");
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, sample("hook-state.json"));
  const { adapter, setups } = scriptedModel({ critic: [submit()], rechecker: [recheckAll("open")] });
  const { args, env } = setups.compatible;
  const stdin = JSON.stringify({
    ...{ session_id: "a", cwd: repo.dir, hook_event_name: "PreToolUse", tool_name: "ExitPlanMode" },
    tool_input: { plan: SOUND_PLAN },
  });
  const propose = async () =>
    JSON.parse(
      (await cli(repo, ["hook", ...args], { ...env, XDG_STATE_HOME: home }, { adapter, stdin })).stdout,
    );

  // The plan no longer has the fact finding, and only the ledger has the model's.
  const [byModel] = JSON.parse(sample("hook-state.json")).sentBack;
  const { permissionDecisionReason } = (await propose()).hookSpecificOutput;
  expect(permissionDecisionReason).toContain("round 2 of 3");
  expect(permissionDecisionReason).toContain(`(BLOCKER ${byModel}): The retry is never taxed`);
  expect(await propose()).toEqual({
    systemMessage: expect.stringMatching(/closed 1 finding.*still NO-GO after 3 rounds/),
  });
});
