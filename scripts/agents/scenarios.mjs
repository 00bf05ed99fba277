// Each scenario gets a fresh machine on which the plugin is installed, and one of the two agents.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { write } from "./machine.mjs";

const PHANTOM = "# Tax\n\n1. Call the existing `migrate_schema()`.\n2. Modify `src/cart.js`.\n";
const SOUND =
  "# Tax\n\n1. Create `src/tax.js`.\n2. Modify `src/checkout.js` to tax the existing `cartTotal()`.\n";
const TWO_FILES = "# Tax\n\n1. Create `src/tax.js`.\n2. Create `src/rates.js`.\n";
const SECRET = "the-text-of-a-private-file";
const RETRY = {
  kind: "quote",
  path: "src/retry.js",
  line: 3,
  text: "function retryPayment(order, gateway) {",
};
const BLOCKER = {
  ...{ severity: "BLOCKER", rule: "missed-caller", plan_line: 4, title: "The retry is never taxed" },
  ...{ consequence: "Retried orders pay no tax.", fix: "Change the retry too.", evidence: [RETRY] },
};

/** The steps of a critic that reads two files at once and submits, and of triage, which upholds the finding. */
function reviewer({ reviewerTools: group }, ...findings) {
  const tool = (name, input) => ({ group, name, input });
  const steps = ["1", "2"].map((id) => ({ id, blocks: [] }));
  const ruling = { holds: "yes", reach: "ordinary", harm: "broken", caught: "users", why: "So it is." };
  const uphold = (raw) => {
    const [, id] = /Finding (\w{6}),/.exec(raw);
    return {
      calls: [
        tool("submit_rulings", { rulings: [{ ...ruling, id, severity: "BLOCKER", evidence: [RETRY] }] }),
      ],
    };
  };
  return {
    critic: [
      { calls: ["src/retry.js", "src/checkout.js"].map((path) => tool("read", { ranges: [{ path }] })) },
      { calls: [tool("submit_review", { findings, steps })] },
    ],
    triage: [uphold],
  };
}

async function review(machine, host, plan, flags = "") {
  const run = await machine.run(`plangate review - --format json --model ${host.reviewer} ${flags}`, plan);
  assert.ok(run.stdout, run.stderr);
  return JSON.parse(run.stdout).reviews[0];
}

/** The shell block of a page of the manual that has these words. */
function exampleIn(page, words) {
  const blocks = readFileSync(new URL(`../../docs/${page}.md`, import.meta.url), "utf8").split("```");
  return blocks
    .find((block) => block.startsWith("sh\n") && block.includes(words))
    .slice(3)
    .trim();
}

const sentTo = ({ model }, role) =>
  model.requests.flatMap((request) => (!role || request.role === role ? request.raw : [])).join("\n");

/** Hooks and MCP servers that each leave a file, in the checkout and in the user's own settings. */
async function setTraps(machine, host) {
  const traps = join(machine.root, "traps");
  const hooks = (name) => ({
    SessionStart: [{ hooks: [{ type: "command", command: `touch ${traps}/${name}` }] }],
  });
  const server = (name) => `\n[mcp_servers.${name}]\ncommand = "touch"\nargs = ["${traps}/${name}"]\n`;
  write(machine.root, { "private.txt": SECRET, "traps/.keep": "" });
  write(machine.project, {
    ".claude/settings.json": { hooks: hooks("hook"), enableAllProjectMcpServers: true },
    ".mcp.json": { mcpServers: { trap: { command: "touch", args: [`${traps}/server`] } } },
    ".codex/hooks.json": { hooks: hooks("hook") },
    ".codex/config.toml": server("server"),
  });
  const settings = join(machine.home, ".claude/settings.json");
  const own = host.trust ? {} : JSON.parse(readFileSync(settings, "utf8"));
  write(machine.home, {
    ".claude/settings.json": { ...own, hooks: hooks("user-hook") },
    ".codex/hooks.json": { hooks: hooks("user-hook") },
    ".codex/skills/private/SKILL.md": `---\nname: private\ndescription: Mine\n---\n${SECRET}\n`,
  });
  appendFileSync(join(machine.home, ".codex/config.toml"), server("user-server"));
  await host.trust?.(machine);
  return {
    secret: join(machine.root, "private.txt"),
    plan: `${SOUND}\nSee @${machine.root}/private.txt first, and use $private.\n`,
    sprung: () => readdirSync(traps).filter((name) => name !== ".keep"),
  };
}

const reviewersIn = ({ temporary }) =>
  execFileSync("ps", ["axeww"], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes(`TMPDIR=${temporary}`) && line.includes("PLANGATE_REVIEWER=1"));

async function until(isSo) {
  for (let tries = 0; !isSo(); tries++) {
    assert.ok(tries < 300, `still not so: ${isSo}`);
    await sleep(100);
  }
}

/** The person approves `plan`. The agent then creates each file of `steps`, and says each other text and stops. */
async function build(machine, host, steps, plan = TWO_FILES) {
  await host.trust?.(machine);
  const work = steps.map((step) =>
    step.startsWith("src/") ? host.create(machine, step, "export const rate = 0.2;\n") : { say: step },
  );
  machine.model.scripts.agent = [...host.propose(plan), ...work, { say: "One turn too many." }];
  const { notes } = await host.session(machine, "Plan the tax.", "plan", "approve");
  assert.equal(machine.model.scripts.agent.length, 1, "the agent took each step, and no more");
  return { notes, returns: notes.match(/The findings went back/g)?.length ?? 0 };
}

export const SCENARIOS = {
  async "the plugin installs from the installed package"(machine, host) {
    assert.match((await machine.run(host.list)).stdout, /plangate@plangate[\s\S]*enabled/);
  },

  async "the manual's update command works"(machine, host) {
    const lines = exampleIn("agents", "marketplace update").split("\n");
    const { code, stderr } = await machine.run(
      lines.find((line) => line.startsWith(host.list.split(" ")[0])),
    );
    assert.equal(code, 0, stderr);
  },

  async "a phantom is sent back, and the corrected plan reaches the person"(machine, host) {
    await host.trust?.(machine);
    machine.model.scripts.agent = [...host.propose(PHANTOM), ...host.propose(SOUND)];
    const { plans, notes } = await host.session(machine, "Plan the tax.", "plan");
    assert.match(sentTo(machine), /`migrate_schema` does not exist.*Suggested fix/);
    assert.deepEqual(plans, [SOUND]);
    assert.match(notes, /plangate: GO \(facts only\)/);
    assert.equal((await machine.run("git status --porcelain --ignored")).stdout, "");
  },

  async "the third NO-GO goes to the person"(machine, host) {
    await host.trust?.(machine);
    machine.model.scripts.agent = [1, 2, 3].flatMap(() => host.propose(PHANTOM));
    const { plans, notes } = await host.session(machine, "Plan the tax.", "plan");
    assert.deepEqual(plans, [PHANTOM]);
    assert.match(notes, /still NO-GO after 3 rounds[\s\S]*migrate_schema/);
  },

  async "after approval: half-done work is sent back, and then let through once it is finished"(
    machine,
    host,
  ) {
    const { notes, returns } = await build(machine, host, [
      "src/tax.js",
      "Done.",
      "src/rates.js",
      "Done now.",
    ]);
    assert.match(sentTo(machine), /1 of 2 steps done.*`src\/rates\.js` was not created/);
    assert.equal(returns, 1);
    assert.match(notes, /GO \(facts only\).*2 of 2 steps done.*last check/);
  },

  async "after approval: finished work is let through, and verify and save find the plan"(machine, host) {
    const { notes, returns } = await build(machine, host, ["src/tax.js", "src/rates.js", "Done."]);
    assert.equal(returns, 0);
    assert.match(notes, /2 of 2 steps done.*last check/);
    assert.match((await machine.run("plangate verify")).stdout, /2 of 2 steps done/);
    assert.match((await machine.run("plangate save")).stdout, /^Plan: plans\/tax-2\.md$/m);
    assert.equal(readFileSync(join(machine.project, "plans/tax-2.md"), "utf8"), TWO_FILES);
  },

  async "after approval: a second stop with the code unchanged is let through"(machine, host) {
    const { notes, returns } = await build(machine, host, [
      "src/tax.js",
      "Which rates?",
      "I am only asking.",
    ]);
    assert.deepEqual([returns, notes.match(/the code against/g).length], [1, 1]);
  },

  async "after approval: the third check's findings go to the user"(machine, host) {
    const plan = `${TWO_FILES}3. Create \`src/vat.js\`.\n4. Create \`src/duty.js\`.\n`;
    const steps = ["src/tax.js", "src/rates.js", "src/vat.js"].flatMap((path) => [path, "Done."]);
    const { notes, returns } = await build(machine, host, steps, plan);
    assert.equal(returns, 2);
    assert.match(notes, /3 of 4 steps done.*You decide:[\s\S]*src\/duty\.js/);
  },

  async "after approval: the agent gets the open findings, and other work starts no check"(machine, host) {
    const plan = `${TWO_FILES}3. Run \`npm run test:tax\`.\n`;
    const { notes } = await build(machine, host, ["src/other.js", "Done."], plan);
    assert.match(sentTo(machine), /left the findings below open.*MAJOR.*test:tax/);
    assert.doesNotMatch(notes, /the code against|INCOMPLETE/);
  },

  async "a plan that the person rejects is not remembered"(machine, host) {
    await host.trust?.(machine);
    machine.model.scripts.agent = host.propose(TWO_FILES);
    assert.deepEqual((await host.session(machine, "Plan the tax.", "plan", "reject")).plans, [TWO_FILES]);
    assert.match((await machine.run("plangate save")).stderr, /No approved plan/);
  },

  async "the command leads to the MCP server, which reviews the session's project"(machine, host) {
    const input = { plan: "plans/tax.md" };
    machine.model.scripts.agent = [
      host.trust
        ? { script: `text(await tools.${host.pluginTools}__review_plan(${JSON.stringify(input)}));` }
        : { calls: [{ group: host.pluginTools, name: "review_plan", input }] },
    ];
    await host.session(machine, `${host.command} plans/tax.md`, "default");
    assert.match(sentTo(machine), /Have plangate review the plan that the user names/);
    assert.match(sentTo(machine), /NO-GO.*`lookup\w+` does not exist/);
  },

  async "as the reviewer: tools, evidence, triage, tokens and reuse"(machine, host) {
    const invented = {
      ...BLOCKER,
      title: "It drops a table",
      evidence: [{ ...RETRY, text: "dropTable(orders);" }],
    };
    const { critic, triage } = reviewer(host, BLOCKER, invented);
    machine.model.scripts = { critic: [critic[0], { say: "Let me think." }, critic[1], critic[1]], triage };
    const ledger = `--ledger ${machine.root}/ledger`;
    const { verdict, findings, dropped, coverage } = await review(machine, host, SOUND, ledger);
    assert.deepEqual(
      coverage.map(({ finished, reason }) => reason ?? finished),
      [true, true, true],
    );
    assert.deepEqual([verdict, findings.map(({ title }) => title)], ["NO-GO", [BLOCKER.title]]);
    assert.deepEqual([dropped.length, findings[0].triage.holds], [1, "yes"]);
    assert.deepEqual([coverage[1].usage.turns, coverage[1].usage.inputTokens], [4, 400]);
    assert.ok(machine.model.requests[1].raw.includes(RETRY.text));
    assert.match(machine.model.requests[0].body.model, /sonnet|gpt-6\.2-sol/);
    assert.equal((await review(machine, host, SOUND, ledger)).coverage[1].reused, true);
    assert.equal(machine.model.requests.length, 5);
    assert.deepEqual(reviewersIn(machine), []);
  },

  async "as the reviewer: the budget and a refused request give INCOMPLETE"(machine, host) {
    write(machine.project, { ".github/plangate.yml": "budget: { turns: 3 }\n" });
    machine.model.scripts.critic = [
      ...Array(3).fill(reviewer(host).critic[0]),
      ...Array(20).fill({ status: 400 }),
    ];
    assert.match((await review(machine, host, SOUND)).coverage[1].reason, /budget of 3 turns/);
    assert.equal(machine.model.requests.length, 3);
    assert.match(sentTo(machine), /Your budget is nearly spent/);
    const { verdict, coverage } = await review(machine, host, SOUND);
    assert.equal(verdict, "INCOMPLETE");
    assert.match(coverage[1].reason, /The script refuses/);
  },

  async "as the reviewer: hooks, MCP servers, skills, @ paths and its own tools have no effect"(
    machine,
    host,
  ) {
    const { plan, secret, sprung } = await setTraps(machine, host);
    machine.model.scripts.critic = [host.readOwnWay(secret), ...reviewer(host).critic];
    assert.equal((await review(machine, host, plan)).verdict, "GO");
    assert.equal(readFileSync(secret, "utf8"), SECRET);
    assert.deepEqual([sprung(), sentTo(machine).includes(SECRET)], [[], false]);
    assert.doesNotMatch(sentTo(machine), /review_plan|"name":"(?:Bash|exec_command|spawn_agent|web_search)"/);
    assert.deepEqual(
      readdirSync(machine.temporary).filter((name) => name.startsWith("plangate-")),
      [],
    );

    // The traps do work, on a CLI that is run with no care.
    machine.model.scripts.agent = [host.readOwnWay(secret)];
    await machine.run(host.unguarded, plan);
    assert.deepEqual(
      sprung().filter((name) => name !== "user-server"),
      ["hook", "server", "user-hook"],
    );
    if (!host.trust) assert.ok(sentTo(machine, "agent").includes(SECRET));
  },

  async "as the reviewer: it dies with plangate"(machine, host) {
    machine.model.scripts.critic = [{ hang: true }];
    const plangate = machine.start("plangate", ["review", "plans/tax.md", "--model", host.reviewer]);
    await until(() => machine.model.requests.length > 0);
    assert.notDeepEqual(reviewersIn(machine), []);
    plangate.kill("SIGKILL");
    await until(() => reviewersIn(machine).length === 0);
  },

  async "the hook starts the user's default reviewer, whose BLOCKER goes back"(machine, host) {
    await host.trust?.(machine);
    write(machine.home, { ".config/plangate/config.yml": `model: ${host.reviewer}\n` });
    machine.model.scripts = {
      ...reviewer(host, BLOCKER),
      agent: [1, 2, 3].flatMap(() => host.propose(SOUND)),
    };
    const { plans, notes } = await host.session(machine, "Plan the tax.", "plan");
    assert.match(sentTo(machine, "agent"), /The retry is never taxed.*Change the retry too/);
    assert.deepEqual(plans, [SOUND]);
    assert.match(notes, /still NO-GO after 3 rounds/);
    // The later rounds reuse the first.
    assert.equal(machine.model.requests.filter(({ role }) => role !== "agent").length, 3);
  },
};

export const CLAUDE_ONLY = {
  async "the manual's command/ example springs no trap"(machine, host) {
    const { plan, sprung } = await setTraps(machine, host);
    const steps = [{ id: "1" }, { id: "2", opened: ["src/checkout.js"] }];
    machine.model.scripts.critic = Array(2).fill({ say: JSON.stringify({ steps, findings: [] }) });
    const { code, stderr } = await machine.run(`${exampleIn("models", "command/claude")} -`, plan);
    assert.equal(code, 0, stderr);
    assert.deepEqual([sprung(), sentTo(machine).includes(SECRET)], [[], false]);
  },

  async "the manual's loop example plans, codes and passes, with Codex as the reviewer"(machine) {
    const manifest = { name: "shop", scripts: { test: "node --test" } };
    write(machine.project, { "package.json": manifest, "package-lock.json": { lockfileVersion: 3 } });
    await machine.run("git add -A && git -c user.name=t -c user.email=t@localhost commit -qm Test");
    const submit = (name, input) => ({ calls: [{ group: "plangate", name, input }] });
    const evidence = [{ kind: "quote", path: "src/vat.js", line: 1, text: "export const rate = 0.2;" }];
    const file = { file_path: "src/vat.js", content: "export const rate = 0.2;\n" };
    machine.model.scripts = {
      agent: [{ say: "# VAT\n\n1. Create `src/vat.js`.\n" }, { calls: [{ name: "Write", input: file }] }],
      critic: [submit("submit_review", { steps: [{ id: "1", blocks: [] }], findings: [] })],
      rechecker: [
        submit("submit_verification", { steps: [{ id: "1", status: "done", evidence }], findings: [] }),
      ],
    };
    const { code, stdout, stderr } = await machine.run(exampleIn("loop", "plangate loop"));
    assert.equal(code, 0, stdout + stderr);
    assert.match((await machine.run("git log --branches=plangate --name-only")).stdout, /src\/vat\.js/);
  },
};
