import { mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { agent as command } from "../support/agent.ts";
import { call, KEY, scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, PHANTOM_PLAN, SHOP, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { BLOCKER } from "../support/review.ts";
import { cli } from "../support/run.ts";

const WITH_KEY = { ANTHROPIC_API_KEY: KEY };

function transcriptOf(...turns) {
  const path = join(tempFolder(), "rollout.jsonl");
  const entry = ([turn_id, text]) => ({
    payload: { type: "item_completed", turn_id, item: { type: "Plan", text } },
  });
  writeFileSync(path, turns.map((turn) => `${JSON.stringify(entry(turn))}\n`).join(""));
  return path;
}

const AGENTS = {
  "Claude Code": {
    event: (plan) => ({ hook_event_name: "PreToolUse", tool_name: "ExitPlanMode", tool_input: { plan } }),
    sentBack: (reason) => ({
      hookSpecificOutput: {
        hookEventName: "PreToolUse",
        permissionDecision: "deny",
        permissionDecisionReason: reason,
      },
    }),
  },
  Codex: {
    event: (plan) => ({
      hook_event_name: "Stop",
      turn_id: "now",
      transcript_path: transcriptOf(["before", PHANTOM_PLAN], ["now", "# A draft\n"], ["now", plan]),
    }),
    sentBack: (reason) => ({ decision: "block", reason }),
  },
};

/** One session of an agent. `propose` gives the hook's answer to a plan. */
function session({ repo = createRepo(), env, adapter, agent = AGENTS["Claude Code"] } = {}) {
  const home = tempFolder();
  async function send(event) {
    const stdin =
      typeof event === "string" ? event : JSON.stringify({ session_id: "a", cwd: repo.dir, ...event });
    const { code, stdout } = await cli({ dir: home }, ["hook"], { HOME: home, ...env }, { adapter, stdin });
    expect(code).toBe(0);
    return stdout && JSON.parse(stdout);
  }
  return { repo, home, send, propose: (plan, more) => send({ ...agent.event(plan), ...more }) };
}

const withConfig = (config) => createRepo({ ...SHOP, ".github/plangate.yml": config });
const toPerson = (pattern) => ({ systemMessage: expect.stringMatching(pattern) });
const isSentBack = (answer) => "hookSpecificOutput" in answer;

describe.concurrent.each(Object.entries(AGENTS))("in %s", (_, agent) => {
  test("a NO-GO goes back with its fix, and the corrected plan goes to the person unapproved", async () => {
    const { repo, propose } = session({ agent });
    expect(await propose(PHANTOM_PLAN)).toEqual({
      ...toPerson(/NO-GO.*went back to the agent \(round 1 of 3\)/),
      ...agent.sentBack(expect.stringMatching(/`migrate_schema` does not exist.*Suggested fix/s)),
    });
    expect(await propose(SOUND_PLAN)).toEqual(toPerson(/GO \(facts only\).*closed 1 finding/));
    expect(repo.git("status", "--porcelain", "--ignored")).toBe("");
  });

  test("a reviewer that plangate started gets no answer", async () => {
    expect(await session({ agent, env: { PLANGATE_REVIEWER: "1" } }).propose(PHANTOM_PLAN)).toBe("");
  });
});

describe.concurrent("the config", () => {
  const MAJOR_PLAN = "# Tax\n\n1. Run `npm run test:tax`.\n";

  test.each([
    [{ ".github/plangate.yml": "rules: { missing-symbol: off, missing-file: off }" }],
    [{ ".gitignore": "src/pay.js\n" }],
  ])("that the agent has not committed turns nothing off: %j", async (files) => {
    const { propose } = session({ repo: createRepo().write(files) });
    expect(isSentBack(await propose("# Pay\n\n1. Modify `src/pay.js`.\n"))).toBe(true);
  });

  test.each([
    ["rules: { missing-symbol: off }", PHANTOM_PLAN, false],
    ["fail-on: no-go", MAJOR_PLAN, false],
    ["fail-on: changes", MAJOR_PLAN, true],
    ["fail-on: never", PHANTOM_PLAN, false],
  ])("that is committed counts: %s", async (config, plan, isBack) => {
    expect(isSentBack(await session({ repo: withConfig(config) }).propose(plan))).toBe(isBack);
  });

  const MANY = `model: [${Array.from({ length: 30 }, (_, n) => `anthropic/m${n}`)}]`;
  async function spentUnder(config, own, critic = [submit()]) {
    const { adapter, requests } = scriptedModel(critic);
    const env = { ...WITH_KEY, XDG_CONFIG_HOME: createRepo({}).write({ "plangate/config.yml": own }).dir };
    const { systemMessage } = await session({ repo: withConfig(config), env, adapter }).propose(SOUND_PLAN);
    return { models: requests.map(({ body }) => body.model), systemMessage };
  }

  test.each([
    [MANY, "model: anthropic/own", ["own"]],
    [`roles: { critic: ${MANY.slice(7)} }`, "model: anthropic/own", ["own"]],
    [MANY, "", ["m0"]],
  ])("of a clone calls no more models than the user's own names (%#)", async (config, own, models) => {
    expect(await spentUnder(config, own)).toEqual({
      models,
      systemMessage: expect.stringContaining("lowered: model"),
    });
  });

  test("of a clone cannot raise the user's budget", async () => {
    const reading = [call("read", { path: "src/cart.js" })];
    const { models, systemMessage } = await spentUnder(
      "budget: { turns: 500 }",
      "budget: { turns: 4 }",
      reading,
    );
    expect([models.length <= 4, systemMessage]).toEqual([
      true,
      expect.stringContaining("lowered: budget.turns"),
    ]);
  });
});

describe.concurrent("rounds", () => {
  test("the third NO-GO goes to the person, and a finding that they have seen sends nothing back", async () => {
    const { propose } = session();
    expect([await propose(PHANTOM_PLAN), await propose(PHANTOM_PLAN)].map(isSentBack)).toEqual([true, true]);
    expect(await propose(PHANTOM_PLAN)).toEqual(toPerson(/still NO-GO after 3 rounds.*BLOCKER, line 3/s));
    expect(await propose(`${PHANTOM_PLAN}3. Test it.\n`)).toEqual(toPerson(/NO-GO.*migrate_schema/s));
    expect(isSentBack(await propose(PHANTOM_PLAN.replace("migrate_schema", "drop_ledger")))).toBe(true);
  });

  test("another session, or another plan, has rounds of its own", async () => {
    const { propose } = session({ repo: withConfig("max-rounds: 2") });
    const answers = [
      await propose(PHANTOM_PLAN),
      await propose(PHANTOM_PLAN, { session_id: "../b" }),
      await propose(PHANTOM_PLAN),
      await propose(PHANTOM_PLAN.replace("Tax", "Tax, revised")),
      await propose("# Refunds\n\nReuse the existing `migrate_schema()`.\n"),
    ];
    expect(answers.map(isSentBack)).toEqual([true, true, false, false, true]);
  });

  test("a retitled plan keeps its findings, and an unrelated one only the count", async () => {
    const outcomeOf = async (...plans) => {
      const { propose } = session();
      await propose(PHANTOM_PLAN);
      const answers = [];
      for (const plan of plans) answers.push(await propose(plan));
      return answers.at(-1).systemMessage;
    };
    const other = (name) => `# ${name}\n\n1. Call the existing \`drop_${name}()\` in \`src/cart.js\`.\n`;
    const retitled = PHANTOM_PLAN.replace("Tax", "Tax, revised").replace(/.*migrate_schema.*\n/, "");
    expect(await outcomeOf(retitled)).toContain("closed 1 finding");
    expect(await outcomeOf("# Docs\n\n1. Create `docs/new.md`.\n")).not.toContain("closed");
    expect(await outcomeOf(other("rows"), other("tables"))).toContain("still NO-GO after 3 rounds");
  });

  test("an ignore marker closes nothing", async () => {
    const { propose } = session();
    await propose(PHANTOM_PLAN);
    expect(isSentBack(await propose(PHANTOM_PLAN.replaceAll("\n", " <!-- Plangate-Ignore -->\n")))).toBe(
      true,
    );
  });

  test("a path into the work tree is checked like one from its root", async () => {
    const root = join(tempFolder(), "my shop");
    createRepo().git("clone", ".", root);
    const { propose } = session({ repo: { dir: root } });
    const plan = (start) =>
      `# A\n\n1. Modify \`${start}src/refunds.js\`.\n2. Create \`${start}lib/tax.js\`.\n3. Modify \`lib/tax.js\`.\n4. Edit \`${start}src/cart.js:900\`.\n`;
    const { systemMessage } = await propose(plan(`${root}/`));
    expect(systemMessage).toContain("BLOCKER, line 3: `src/refunds.js` does not exist");
    expect(systemMessage).toBe((await propose(plan(""), { session_id: "b" })).systemMessage);
  });

  test("a copy of the plan in the repository does not vouch for its names", async () => {
    const { propose } = session({ repo: createRepo().write({ ".claude/plans/tax.md": PHANTOM_PLAN }) });
    expect(isSentBack(await propose(PHANTOM_PLAN))).toBe(true);
  });

  test("a model's finding is remembered, rechecked and closed", async () => {
    const first = submit(BLOCKER);
    const fixed = ({ raw }) =>
      call("submit_rechecks", {
        rechecks: [
          {
            id: /Finding (\w{6}),/.exec(raw)[1],
            state: "fixed",
            reason: "Step 3 does it.",
            evidence: [{ kind: "plan", text: "Tax the retry in `src/retry.js` too." }],
          },
        ],
      });
    const { adapter, requests } = scriptedModel({
      critic: [({ raw }) => (raw.includes("Tax the retry") ? submit() : first)],
      rechecker: [fixed],
    });
    const { propose } = session({ env: WITH_KEY, adapter });
    expect(JSON.stringify(await propose(SOUND_PLAN))).toMatch(/"deny".*The retry is never taxed/);
    const revised = `${SOUND_PLAN}3. Tax the retry in \`src/retry.js\` too.\n`;
    expect(await propose(revised)).toEqual(toPerson(/^plangate: GO, 1 fixed/));
    const sent = requests.length;
    await propose(revised);
    expect(requests.length).toBe(sent);
  });

  test("state that is a month old is removed", async () => {
    const { home, propose } = session();
    const folder = join(home, ".local/state/plangate/hook");
    mkdirSync(folder, { recursive: true });
    for (const name of ["old.json", "recent.json"]) writeFileSync(join(folder, name), "{}");
    utimesSync(join(folder, "old.json"), 1, 1);
    await propose(SOUND_PLAN);
    expect(readdirSync(folder).filter((name) => name.length < 20)).toEqual(["recent.json"]);
  });
});

describe.concurrent("a failure goes to the person, and never passes for a review", () => {
  const failing = { status: 401, message: "no such key" };

  test("a model that fails leaves its earlier finding open, and only a fact sends the plan back", async () => {
    const { adapter } = scriptedModel([({ raw }) => (raw.includes("Later") ? failing : submit(BLOCKER))]);
    const { propose } = session({ env: WITH_KEY, adapter });
    await propose(SOUND_PLAN);
    expect(await propose(`${SOUND_PLAN}Later.\n`)).toEqual(toPerson(/did not finish: 401.*never taxed/s));
    expect(isSentBack(await propose(`${PHANTOM_PLAN}Later.\n`))).toBe(true);
  });

  test.each([
    ["an event that is not JSON", ({ send }) => send("{")],
    ["an event with no plan", ({ propose }) => propose(undefined)],
    ["an empty plan", ({ propose }) => propose("")],
    ["a folder that is no repository", ({ propose }) => propose(SOUND_PLAN, { cwd: tempFolder() })],
    [
      "a missing transcript",
      ({ send }) => send({ hook_event_name: "Stop", turn_id: "a", transcript_path: "gone" }),
    ],
    [
      "a broken config",
      ({ repo, propose }) => repo.commit({ ".github/plangate.yml": "a: b" }) && propose(SOUND_PLAN),
    ],
  ])("%s", async (_, run) => {
    expect(await run(session())).toEqual(toPerson(/^plangate: INCOMPLETE/));
  });

  test.each([
    ["base-url: http://own.invalid", "no model is named"],
    ["model: compatible/x", "needs its server's address"],
    ["modle: codex/default", "unknown key"],
  ])("the facts are still checked if the user's config says %s", async (config, cause) => {
    const env = { XDG_CONFIG_HOME: createRepo({}).write({ "plangate/config.yml": config }).dir };
    const answer = await session({ env }).propose(PHANTOM_PLAN);
    expect([isSentBack(answer), answer.systemMessage]).toEqual([true, expect.stringContaining(cause)]);
  });

  test("rounds that cannot be stored", async () => {
    const { home, propose } = session();
    writeFileSync(join(home, ".local"), "");
    expect(await propose(PHANTOM_PLAN)).toEqual(toPerson(/NO-GO.*migrate_schema.*cannot be counted/s));
  });

  test("a wrong flag does not exit with 2, which would block", async () => {
    expect((await cli(createRepo(), ["hook", "--nope"])).code).toBe(1);
  });

  test("a server that only the repository names gets no plan", async () => {
    const { adapter, requests, url } = scriptedModel([submit()]);
    const repo = withConfig(`model: compatible/x\nbase-url: ${url}`);
    expect(await session({ repo, adapter }).propose(SOUND_PLAN)).toEqual(toPerson(/facts only.*base-url/s));
    expect(requests).toEqual([]);
  });
});

test.each([
  "null",
  { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { plan: PHANTOM_PLAN } },
  { hook_event_name: "Stop", turn_id: "now", transcript_path: transcriptOf(["before", PHANTOM_PLAN]) },
])("an event that ends no plan gets no answer (%#)", async (event) => {
  expect(await session().send(event)).toBe("");
});

test("a command/ reviewer is marked as one", async () => {
  const reviewer = command({
    run: 'node -e "process.exit(process.env.PLANGATE_REVIEWER ? 0 : 1)"',
    print: JSON.stringify({ steps: [{ id: "1" }, { id: "2", opened: ["src/checkout.js"] }], findings: [] }),
  });
  const args = ["review", "-", "--model", `command/${reviewer.command}`];
  expect((await cli(createRepo(), args, {}, { stdin: SOUND_PLAN })).code).toBe(0);
});
