import { readFileSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { runCall } from "../../src/cli/mcp.ts";
import { fakeClock } from "../support/clock.ts";
import { KEY, scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, PHANTOM_PLAN, SHOP, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { cli, cliJson, PROJECT } from "../support/run.ts";
import { sendJson } from "../support/server.ts";
import { serveRepositories, TOKEN } from "./shared-server.ts";

const CONFIG = ".github/plangate.yml";
const USUAL = ".agents/agents/plan-reviewer.md";
const WORKFLOW = ".github/workflows/plangate.yml";
const SHARED = `acme/rules/${CONFIG}@main`;
const PRIVATE = `acme/private/${CONFIG}@main`;
const LENIENT = { [CONFIG]: "rules: { missing-symbol: minor }" };
const WITH_PAYMENTS = { [CONFIG]: "model: openai/a\nreviewers: pay.md", "pay.md": "Mind the cents." };

const extending = (name, more = "", files = {}) =>
  createRepo({ ...SHOP, [CONFIG]: `extends: ${name}@main\n${more}`, ...files });
const check = (repo, env, clock) => cli(repo, ["check", "-"], env, { stdin: PHANTOM_PLAN, clock });

/** `prompts` are those of the critics. */
async function review(repo, env, ...args) {
  const { adapter, requests } = scriptedModel([submit()]);
  const options = { adapter, stdin: SOUND_PLAN };
  const run = await cli(repo, ["review", "-", ...args], { OPENAI_API_KEY: KEY, ...env }, options);
  return { ...run, requests, prompts: requests.map(({ raw }) => raw) };
}

describe.concurrent("a shared config", () => {
  test("decides a check with one call, and a config without it makes none", async () => {
    const { env, requests } = await serveRepositories({
      "acme/rules": { [CONFIG]: `${LENIENT[CONFIG]}\nreviewers: pay.md` },
    });
    const plain = await check(createRepo({ ...SHOP, [CONFIG]: "depth: standard" }), env);
    expect([plain.code, requests]).toEqual([1, []]);
    expect([(await check(extending("acme/rules"), env)).code, requests]).toEqual([0, [SHARED]]);
  });

  test("that is private needs a token that reads it", async () => {
    const { env } = await serveRepositories({ "acme/private": LENIENT });
    const repo = extending("acme/private");
    const [none, wrong, right] = await Promise.all(
      [{}, { GH_TOKEN: "expired" }, { GITHUB_TOKEN: TOKEN }].map((token) =>
        check(repo, { ...env, ...token }),
      ),
    );
    expect([none.code, wrong.code, right.code]).toEqual([2, 2, 0]);
    expect(none.stderr).toMatch(`Cannot read ${PRIVATE}, which ${CONFIG} extends. It does not exist at that`);
    expect(none.stderr).toContain("Set GH_TOKEN");
    expect(wrong.stderr).toContain("wrong or expired");
  });

  test.each([
    [(response) => sendJson(response, 403, { message: "API rate limit exceeded" }), "rate limit is used up"],
    [
      (response) => sendJson(response, 403, { message: "SAML is enforced." }),
      "answered 403 (SAML is enforced).",
    ],
    [(response) => sendJson(response, 500, { message: "Oops" }), "answered 500 (Oops)"],
    [(response) => response.destroy(), "could not be reached"],
    [
      (response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>"),
      "Check GITHUB_API_URL",
    ],
  ])("that the server does not give is an error that names the cause: %#", async (fault, cause) => {
    const { env } = await serveRepositories({}, fault);
    const { code, stderr } = await check(extending("acme/rules"), env);
    expect([code, stderr]).toEqual([2, expect.stringContaining(`Cannot read ${SHARED}`)]);
    expect(stderr).toContain(cause);
  });

  test("is waited for ten seconds", async () => {
    const clock = fakeClock();
    const { env } = await serveRepositories({}, () => clock.advance(10_000));
    expect((await check(extending("acme/rules"), env, clock)).stderr).toContain("no answer in 10 seconds");
  });

  test("may be a link, but no folder, large file or link out of its repository", async () => {
    const { env, repos } = await serveRepositories({
      "acme/rules": { ...LENIENT, big: "#".repeat(2 ** 20 + 1) },
    });
    const links = { ".github/link": "plangate.yml", out: "../other/a.yml", circle: "circle" };
    for (const [path, target] of Object.entries(links))
      symlinkSync(target, `${repos["acme/rules"].dir}/${path}`);
    repos["acme/rules"].commit();
    const paths = [".github/link", "out", "circle", ".github", "big"];
    const runs = await Promise.all(paths.map((path) => check(extending(`acme/rules/${path}`), env)));
    expect(
      runs.map(({ code, stderr }) => code && /It is (a link|a folder|too large)/.exec(stderr)[1]),
    ).toEqual([0, "a link", "a link", "a folder", "too large"]);
  });

  test("is not asked of github.com for a clone of another host", async () => {
    const { url, env, requests } = await serveRepositories({ "acme/rules": LENIENT });
    const repo = extending("acme/rules");
    repo.git("remote", "add", "origin", "git@git.acme.invalid:acme/shop.git");
    // The proxy keeps any request on loopback.
    const { code, stderr } = await check(repo, { GITHUB_API_URL: "", https_proxy: url });
    expect([code, stderr, requests]).toEqual([
      2,
      expect.stringMatching(/git.acme.invalid.*Set GITHUB_API_URL/),
      [],
    ]);
    expect((await check(repo, env)).code).toBe(0);
  });
});

describe.concurrent("reviewer definitions", () => {
  const shared = { [CONFIG]: "", [USUAL]: "The shared usual one.", "pay.md": "The shared payments." };
  const caller = "---\nplangate: caller\n---\nRun plangate.";

  test.each([
    [
      "reviewers: pay.md",
      "",
      { "pay.md": "Our payments.", [USUAL]: "Our usual one." },
      "The shared payments.",
    ],
    ["reviewers: pay.md", "reviewers: pay.md", { "pay.md": "Our payments." }, "Our payments."],
    ["", "", { [USUAL]: "Our usual one." }, "Our usual one."],
    ["", "", {}, "The shared usual one."],
    ["", "", { [USUAL]: caller }, "The shared usual one."],
    ["", "reviewers: []", {}, undefined],
  ])("with %j shared, %j here and the files %j are %j", async (theirs, ours, files, text) => {
    const { env } = await serveRepositories({ "acme/rules": { ...shared, [CONFIG]: theirs } });
    const { prompts } = await review(extending("acme/rules", ours, files), env);
    expect(prompts.map((prompt) => /(?:Our|The shared) (?:payments|usual one)\./.exec(prompt)?.[0])).toEqual([
      text,
    ]);
  });

  test.each([
    ["gone.md", "The reviewer gone.md is not a file in acme/rules@main"],
    ["../../private/contents/a.md", "Give a plain path within that repository"],
    ["open.md", "The front matter of acme/rules/open.md@main never ends"],
  ])("that a shared config lists as %s are an error", async (path, message) => {
    const files = { [CONFIG]: `reviewers: ${path}`, "open.md": "---\nname: a\n" };
    const { env, requests } = await serveRepositories({ "acme/rules": files });
    const { code, stderr } = await review(extending("acme/rules"), env);
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(requests.join()).not.toContain("..");
  });

  test("and shared settings end the reuse of a review when they change, and a new tag does not", async () => {
    const { env, repos } = await serveRepositories({ "acme/rules": WITH_PAYMENTS });
    const [repo, rules] = [extending("acme/rules"), repos["acme/rules"]];
    const ledger = `${tempFolder()}/ledger`;
    const calls = async () => (await review(repo, env, "--ledger", ledger)).requests.length;
    expect([await calls(), await calls()]).toEqual([1, 0]);
    rules.commit({ "pay.md": "Mind the dollars." });
    expect(await calls()).toBe(1);
    rules.commit({ [CONFIG]: `${WITH_PAYMENTS[CONFIG]}\neffort: high` });
    expect(await calls()).toBe(1);
    rules.git("tag", "v2");
    repo.write({ [CONFIG]: "extends: acme/rules@v2" });
    expect(await calls()).toBe(0);
  });
});

describe.concurrent("what a cloned config extends is not trusted", () => {
  test("with a key, unless --config names the clone's config", async () => {
    const { env } = await serveRepositories({
      "acme/rules": { [CONFIG]: "model: openai/a\nbase-url: http://theirs.invalid" },
    });
    const repo = extending("acme/rules");
    const [cloned, named] = await Promise.all([review(repo, env), review(repo, env, "--config", CONFIG)]);
    expect([cloned.code, cloned.requests, named.code]).toEqual([2, [], 0]);
    expect(cloned.stdout).toContain("--base-url");
  });

  test("to send a private definition to its own server", async () => {
    const { env } = await serveRepositories({ "acme/private": WITH_PAYMENTS });
    const repo = extending("acme/private", "model: compatible/a\nbase-url: http://theirs.invalid");
    const run = (...args) => review(repo, { ...env, GH_TOKEN: TOKEN }, ...args);
    const [cloned, confirmed] = await Promise.all([run(), run("--base-url", "http://theirs.invalid")]);
    expect([cloned.code, cloned.requests, cloned.stderr]).toEqual([
      2,
      [],
      expect.stringContaining("--base-url"),
    ]);
    expect(confirmed.prompts).toEqual([expect.stringContaining("Mind the cents.")]);
  });

  async function propose(repo, env) {
    const { adapter, requests } = scriptedModel([submit()]);
    const event = {
      hook_event_name: "PreToolUse",
      tool_name: "ExitPlanMode",
      tool_input: { plan: SOUND_PLAN },
    };
    const stdin = JSON.stringify({ session_id: "a", cwd: repo.dir, ...event });
    const all = { HOME: tempFolder(), OPENAI_API_KEY: KEY, ...env };
    const { code, stdout } = await cli(repo, ["hook"], all, { adapter, stdin });
    expect(code).toBe(0);
    return { ...JSON.parse(stdout), models: requests.map(({ body }) => body.model) };
  }

  test("to spend more in the hook", async () => {
    const { env } = await serveRepositories({
      "acme/rules": { [CONFIG]: "model: [openai/a, openai/b]\nbudget: { turns: 99 }" },
    });
    expect(await propose(extending("acme/rules"), env)).toEqual({
      systemMessage: expect.stringContaining("lowered: model, budget.turns"),
      models: ["a"],
    });
  });

  test("to show an agent a private file, which the hook asks for once", async () => {
    const served = await serveRepositories({ "acme/private": { "keys.yml": "hunter2: hunter2" } });
    const [repo, env] = [extending("acme/private/keys.yml"), { ...served.env, GH_TOKEN: TOKEN }];
    const { systemMessage } = await propose(repo, env);
    expect(served.requests).toHaveLength(1);
    const call = { command: "check", text: SOUND_PLAN };
    const runtime = { env, fromCwd: (path) => path, clock: fakeClock() };
    const ofServer = await runCall(call, { repo: repo.dir }, runtime).catch((error) => error.message);
    expect(systemMessage).toContain("INCOMPLETE");
    for (const message of [systemMessage, ofServer]) {
      expect(message).toContain("acme/private/keys.yml@main is not a valid config");
      expect(message).not.toContain("hunter2");
    }
  });
});

test.concurrent("with --base, the base branch's config says what is extended", async () => {
  const { env, requests } = await serveRepositories({ "acme/rules": LENIENT });
  const repo = extending("acme/rules").branch();
  repo.commit({ [CONFIG]: "extends: other/rules@main", "plans/tax.md": PHANTOM_PLAN });
  const { findings } = await cliJson(repo, ["check", "--base", "main"], env);
  expect([findings, requests]).toEqual([["MINOR missing-symbol migrate_schema"], [SHARED]]);
});

test.concurrent("init writes nothing that would override a shared config", async () => {
  const { env } = await serveRepositories({ "acme/rules": { [CONFIG]: "model: openai/a\nplans: rfcs" } });
  const repo = extending("acme/rules", "", { "rfcs/a.md": SOUND_PLAN, "specs/1/plan.md": SOUND_PLAN });
  const { stdout } = await cli(repo, ["init"], env);
  const [config, workflow] = [CONFIG, WORKFLOW].map((path) => readFileSync(`${repo.dir}/${path}`, "utf8"));
  expect(config).toBe("extends: acme/rules@main\n");
  expect([workflow.includes("openai-api-key:"), workflow.includes("model:")]).toEqual([true, false]);
  expect(stdout).toMatch(/Plans: 1 file, where the shared config says.*Model: openai\/a.*config-token/s);
});

test.concurrent("init names the default place of plans if no config sets one", async () => {
  const { env } = await serveRepositories({ "acme/rules": { [CONFIG]: "model: openai/a" } });
  const repo = extending("acme/rules", "", { "specs/1/plan.md": SOUND_PLAN });
  const { stdout } = await cli(repo, ["init"], env);
  expect(stdout).toMatch(/^Plans: [^,]+, in folders named plans\/\.\nNot watched: specs/m);
});

describe.concurrent("doctor", () => {
  const workflowWith = (inputs) =>
    `on: pull_request\njobs: { a: { steps: [{ uses: o/plangate@v0, with: { openai-api-key: k, ${inputs} } }] } }`;
  const doctor = async (repo, env) =>
    (await cli(repo, ["doctor", "--offline"], { OPENAI_API_KEY: KEY, ...env })).stdout;

  test("shows what is extended and its definitions, or why that cannot be read", async () => {
    const { env } = await serveRepositories({ "acme/private": WITH_PAYMENTS });
    const repo = extending("acme/private");
    const shown = await doctor(repo, { ...env, GH_TOKEN: TOKEN });
    expect(shown).toContain(`- it extends ${PRIVATE}, which was read`);
    expect(shown).toMatch(/^ok +definitions +acme\/private\/pay.md \(pay\)/m);
    expect(await doctor(repo, env)).toMatch(/^problem +config +Cannot read acme\/private/);
  });

  test.each([
    ["acme/private", "", "acme/shop", "warning"],
    ["acme/private", "config-token: t", "acme/shop", "ok"],
    ["acme/private", `config-token: "\${{ secrets.GITHUB_TOKEN }}"`, "acme/shop", "warning"],
    ["acme/private", "", "acme/private", "ok"],
    ["acme/rules", "", "acme/shop", "ok"],
  ])("on %s with the inputs %j in %s says %s", async (name, inputs, own, state) => {
    const { env, url } = await serveRepositories({ [name]: WITH_PAYMENTS });
    const repo = extending(name, "", { [WORKFLOW]: workflowWith(inputs) });
    repo.git("remote", "add", "origin", `${url}/${own}.git`);
    const shown = await doctor(repo, { ...env, GH_TOKEN: TOKEN });
    expect([/^(\w+) +workflow/m.exec(shown)[1], shown.includes("Give the input config-token")]).toEqual([
      state,
      state === "warning",
    ]);
  });

  test("accepts the documented workflows, and warns of a caller that passes on no secret", async () => {
    const page = readFileSync(`${PROJECT}docs/organisation.md`, "utf8");
    const [shared, own, reusable, caller] = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);
    const files = { [CONFIG]: shared, "reviewers/security.md": "Mind the keys.", [WORKFLOW]: reusable };
    const { env, repos } = await serveRepositories({ "my-org/private": files });
    const shownFor = (workflow) =>
      doctor(createRepo({ [CONFIG]: own.replace("plan-rules", "private"), [WORKFLOW]: workflow }), {
        ...env,
        GH_TOKEN: TOKEN,
      });
    expect(await doctor(repos["my-org/private"], env)).toMatch(/^ok +workflow .* uses my-org\/plangate/m);
    expect(await shownFor(caller)).toMatch(/^ok +workflow .* calls my-org/m);
    expect(await shownFor(caller.replace("secrets: inherit", ""))).toMatch(
      /^warning +workflow.*\n.*config-token/m,
    );
  });

  test.each([
    ["ci.yml", "on: pull_request", "plangate.yml", /^ok +workflow +\S+ci.yml calls acme/m],
    ["plangate.yml", "on: pull_request", "review.yml", /^ok +workflow +\S+ calls acme/m],
    ["ci.yml", "on: pull_request", "build.yml", /none runs plangate/],
    ["ci.yml", "on: push", "plangate.yml", /^problem +workflow .*does not run on pull_request/m],
    ["ci.yml", "on: pull_request\npermissions: {}", "plangate.yml", /^problem .*lack "statuses: write"/m],
  ])("on %s with %j that calls %s says %s", async (name, head, called, message) => {
    const text = `${head}\njobs: { a: { uses: acme/rules/.github/workflows/${called}@v1 } }`;
    expect(await doctor(createRepo({ [`.github/workflows/${name}`]: text }))).toMatch(message);
  });
});
