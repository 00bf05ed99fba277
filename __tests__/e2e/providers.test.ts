// Each provider's real SDK, against a server on this machine.
import { describe, expect, test } from "vitest";
import { testFaults } from "../support/faults.ts";
import {
  branchWith,
  LACKING,
  PLAN,
  statusesIn,
  TWO_STEPS,
  UPHOLD,
  verify,
} from "../support/implementation.ts";
import { call, judge, KEY, PROVIDERS, startModelServer, submit } from "../support/model-server.ts";
import { createRepo, SOUND_PLAN } from "../support/repo.ts";
import { INVENTED, READ, reviewOverHttp, TRUE } from "../support/review.ts";
import { cli } from "../support/run.ts";
import { listen } from "../support/server.ts";

const TEN_TURNS = [
  READ,
  {
    calls: [
      ...call("grep", { pattern: "charge", context: 1 }).calls,
      ...call("glob", { pattern: "src" }).calls,
    ],
  },
  { text: "Let me think." },
  call("read", { name: "cartTotal" }),
  call("shell", {}),
  call("read", { name: "charge", path: "src/retry.js" }),
  call("read", { path: "gone.js" }),
  READ,
  submit(TRUE, INVENTED),
  submit(),
];

describe.each(PROVIDERS)("through %s", (provider) => {
  testFaults(provider, reviewOverHttp);

  test("doctor sends one request that holds nothing of the repository", async () => {
    const { setups, requests } = await startModelServer({ doctor: [call("submit_check", {})] });
    const { args, env } = setups[provider];
    const { code, stdout } = await cli(createRepo().write({ [PLAN]: SOUND_PLAN }), ["doctor", ...args], env);
    expect([code, requests.length]).toEqual([0, 1]);
    expect(stdout).toMatch(new RegExp(`^ok +key +${provider}/.* answers$`, "m"));
    expect(requests[0].raw).not.toContain("tax");
  });

  test("a ruling on a step blocks once triage has upheld it", async () => {
    const { setups, requests } = await startModelServer({
      verifier: [judge(LACKING)],
      "code refuter": [UPHOLD],
    });
    const { args, env } = setups[provider];
    const run = await verify(branchWith(TWO_STEPS), [PLAN, ...args], env);
    expect([run.code, requests.map(({ role }) => role), statusesIn(run)]).toEqual([
      1,
      ["verifier", "code refuter"],
      ["done", "done", "missing"],
    ]);
  });

  test("each kind of token is counted at its own price", async () => {
    const model = `${provider}/a`;
    const config = `prices: { ${model}: { input: 1, cache-read: 10, cache-write: 100, output: 1000 } }`;
    const { review } = await reviewOverHttp(provider, [submit()], { config, args: ["--model", model] });
    expect(review.coverage.at(-1).usage.cost * 1e6).toBeCloseTo(50 + 30 * 10 + 20 * 100 + 10 * 1000);
  });

  test("a key that the server echoes is not shown", async () => {
    const { setups } = await startModelServer({ doctor: [{ status: 401, message: `Wrong key ${KEY}` }] });
    const { stdout } = await cli(createRepo(), ["doctor", ...setups[provider].args], {
      ...setups[provider].env,
      OPENAI_API_KEY: KEY,
    });
    expect(stdout).toMatch(/^problem +key .*401.*Wrong key \*\*\*/m);
    expect(stdout).not.toContain(KEY);
  });

  test("each of ten requests begins with the one before, byte for byte", async () => {
    // The last two turns come after the warning that the budget is low.
    const run = await reviewOverHttp(provider, TEN_TURNS, { config: "budget: { turns: 10 }" });
    const { model } = run;
    const requests = run.requests.filter(({ role }) => role === "critic");
    expect([requests.length, model.finished]).toEqual([10, true]);
    // A cache mark is no part of what is cached.
    const texts = requests.map(({ raw }) => raw.replaceAll(',"cache_control":{"type":"ephemeral"}', ""));
    for (const [index, raw] of texts.slice(0, -1).entries()) {
      const unclosed = raw.replace(/\]\}$/, "");
      expect(texts[index + 1].slice(0, unclosed.length + 1)).toBe(`${unclosed},`);
    }
  });

  test("the test server rejects what the real one does", async () => {
    const { url, requests, setups } = await startModelServer([READ, submit()]);
    await cli(
      createRepo().write({ "plans/tax.md": SOUND_PLAN }),
      ["review", ...setups[provider].args],
      setups[provider].env,
    );
    const { path, raw } = requests[1];
    const answerTo = async (body) => {
      const response = await fetch(url + path, { method: "POST", body });
      return response.ok ? "accepted" : (await response.json()).error.message;
    };
    const edits = [
      ["", "", "accepted"],
      ['"call_1_0"', '"call_1_9"', "tool calls and results do not pair up"],
      ["Review the plan", "Praise the plan", "the history was altered"],
      ["owe it nothing", "owe it much", "the history was altered"],
      ['"state-1"', '""', "a reasoning block was removed"],
      ['"type":"number"', '"type":"number","minimum":1', "unsupported schema keyword: minimum"],
      [',"additionalProperties":false', "", "a strict schema must require every property and allow no other"],
      ["{", '{"temperature":0,', "unsupported parameter: temperature"],
      ["{", '{"tool_choice":"required",', "unsupported parameter: tool_choice"],
    ];
    for (const [from, to, answer] of edits) expect(await answerTo(raw.replace(from, to))).toBe(answer);
  });
});

test.each([
  [
    "anthropic",
    "/v1/messages",
    { model: "claude-sonnet-5-6", stream: true, max_tokens: 128_000 },
    `Bearer ${KEY}`,
  ],
  ["openai", "/v1/responses", { model: "gpt-6.2-sol", stream: true, store: false }, `Bearer ${KEY}`],
  ["compatible", "/v1/chat/completions", { model: "local" }, undefined],
])("a request to %s", async (provider, path, body, authorization) => {
  const [request] = (await reviewOverHttp(provider, [submit()])).requests;
  expect(request).toMatchObject({
    path,
    body,
    tools: ["read", "grep", "glob", "submit_review"],
  });
  expect(request.headers.authorization).toBe(authorization);
});

test("Anthropic's failed schema enforcement runs none of the reply's calls", async () => {
  const run = await reviewOverHttp("anthropic", [{ ...submit(TRUE), stop: "schema_enforcement_failed" }]);
  expect([run.report.verdict, run.findings]).toEqual(["INCOMPLETE", []]);
});

test("a server that cannot be reached is INCOMPLETE, with the cause", async () => {
  const url = await listen((request) => request.socket.destroy());
  const repo = createRepo().write({ "plans/tax.md": SOUND_PLAN });
  const run = await cli(repo, ["review", "--model", "compatible/local", "--base-url", url], {
    OPENAI_BASE_URL: url,
    ANTHROPIC_BASE_URL: url,
  });
  expect(run.code).toBe(2);
  expect(run.stdout).toMatch(
    /^INCOMPLETE: compatible\/local as critic did not finish: Connection error\. \(.+\)/,
  );
});

describe("the models", () => {
  test("get no key at an address that only the repository's config names", async () => {
    const { url, requests, setups } = await startModelServer([submit()]);
    const repo = createRepo().write({
      "plans/tax.md": SOUND_PLAN,
      ".github/plangate.yml": `model: compatible/x\nbase-url: ${url}/v1`,
    });
    await cli(repo, ["review"], setups.openai.env);
    expect(requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test("stay with the first vendor behind a proxy, whoever the author is", async () => {
    const { url, requests, setups } = await startModelServer([submit()]);
    await cli(
      createRepo().write({ "plans/tax.md": SOUND_PLAN }),
      ["review", "--base-url", url, "--author-model", "claude"],
      setups.both.env,
    );
    expect(requests.map(({ path }) => path)).toEqual(["/v1/messages"]);
  });
});

test.each([
  ["anthropic", { output_config: { effort: "high" } }],
  ["openai", { reasoning: { effort: "high" } }],
  ["compatible", { reasoning_effort: "high" }],
])("%s is sent the config's effort, and otherwise none", async (provider, body) => {
  const sent = async (config) => (await reviewOverHttp(provider, [submit()], { config })).requests[0].body;
  expect(await sent("effort: high")).toMatchObject(body);
  expect(await sent("")).not.toHaveProperty(Object.keys(body)[0]);
});

test("a Claude model with a lower output limit is asked for that from then on", async () => {
  const message = "max_tokens: 128000 > 64000, which is the maximum allowed number of output tokens";
  const within = (step) => (request) => (request.body.max_tokens > 64_000 ? { status: 400, message } : step);
  const run = await reviewOverHttp("anthropic", [within(READ), within(submit())]);
  expect([run.report.verdict, run.requests.map(({ body }) => body.max_tokens)]).toEqual([
    "GO",
    [128_000, 64_000, 64_000],
  ]);
});

test("a Claude model whose context has no room for the limit is asked for what is left", async () => {
  const message = "input length and `max_tokens` exceed context limit: 150000 + 128000 > 200000";
  const run = await reviewOverHttp("anthropic", [
    ({ body }) => (body.max_tokens > 50_000 ? { status: 400, message } : submit()),
  ]);
  expect([run.report.verdict, run.requests.at(-1).body.max_tokens]).toEqual(["GO", 50_000]);
});

test.each([
  "anthropic-workspace-id is required when authenticating with an identity-linked API key",
  "This API key is not scoped to a workspace, so this request must include the anthropic-workspace-id header with the ID",
])("a key with no workspace is told what to set: %s", async (message) => {
  const run = await reviewOverHttp("anthropic", [{ status: 400, message }]);
  expect(run.model.reason).toContain("Set the variable ANTHROPIC_WORKSPACE_ID");
});
