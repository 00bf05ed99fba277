import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { familyOf } from "../../src/models/family.ts";
import { scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, SOUND_PLAN } from "../support/repo.ts";
import { ACCEPT, BLOCKER, review } from "../support/review.ts";
import { cli, cliJson } from "../support/run.ts";

const BLOCKING = { critic: [submit(BLOCKER)], refuter: [ACCEPT] };
const CLAUDE = "critic claude-sonnet-5-6";
const GPT = "critic gpt-6.2-sol";
const DEFINITION = ".agents/agents/plan-reviewer.md";

describe.concurrent("with both keys, the reviewer is of another family than the author", () => {
  test.each([
    ["nobody", {}, CLAUDE],
    ["the flag", { args: ["--author-model", "opus"] }, GPT],
    ["the config", { config: "author-model: anthropic/claude-opus-5-6" }, GPT],
    ["the front matter", { plan: `---\nauthor-model: "Claude Sonnet 4.5"\n---\n${SOUND_PLAN}` }, GPT],
    ["a list of authors", { plan: `---\nauthors:\n  - Kim\n  - Claude\n---\n${SOUND_PLAN}` }, GPT],
    [
      "the flag, over the front matter",
      { args: ["--author-model", "codex"], plan: `---\nmodel: opus\n---\n${SOUND_PLAN}` },
      CLAUDE,
    ],
    ["a title that names a model", { plan: `---\ntitle: Move to Claude\n---\n${SOUND_PLAN}` }, CLAUDE],
  ])("as told by %s", async (_, options, critic) => {
    const run = await review("both", [submit()], options);
    expect([run.called, run.review.notes]).toEqual([[critic], []]);
  });

  test.each([
    ["Co-Authored-By: Claude <noreply@example.com>", [], GPT],
    ["Assisted-by: Claude Code", ["plans/tax.md"], GPT],
    ["Reviewed-by: Claude", [], CLAUDE],
  ])("as told by the trailer %j", async (trailer, plans, critic) => {
    const repo = createRepo().branch().write({ "plans/tax.md": SOUND_PLAN });
    repo.git("add", "--all");
    repo.git("commit", "-m", `Plan the tax\n\n${trailer}`);
    repo.commit({ "src/tax.js": "\n" });
    const { adapter, setups, requests } = scriptedModel([submit()]);
    await cli(repo, ["review", ...plans], setups.both.env, { adapter });
    expect(requests.map(({ body }) => `critic ${body.model}`)).toEqual([critic]);
  });
});

test.each([
  ["us.anthropic.claude-opus-5-6-v1", "Claude"],
  ["Claude Surname", undefined],
  ["openai/gpt-oss-120b", "GPT"],
  ["gemini-code-assist[bot]", "Gemini"],
  ["qwen3-coder", "Qwen"],
  ["Cursor", undefined],
])("%s is of the family %s", (name, family) => {
  expect(familyOf(name)).toBe(family);
});

describe.concurrent("the models", () => {
  test("of one family with the author are named in a note", async () => {
    const run = await review("anthropic", [submit()], { args: ["--author-model", "claude"] });
    expect(run.review.notes).toEqual([
      expect.stringMatching(/^anthropic\/claude-sonnet-5-6 is of the same model family.*\(Claude\)/),
    ]);
  });

  test("of a panel all review and agree, and the one of another family refutes", async () => {
    const run = await review("both", BLOCKING, {
      config: "model: anthropic/a, openai/b\nauthor-model: claude",
    });
    expect(run.called.toSorted()).toEqual(["critic a", "critic b", "refuter b"]);
    expect(run.review.findings).toMatchObject([
      { reviewer: "anthropic/a", agreed: [{ reviewer: "openai/b" }] },
    ]);
  });

  test.each([
    [[], ["critic strong", "refuter plain"]],
    [
      ["--model", "openai/flag"],
      ["critic flag", "refuter flag"],
    ],
  ])("of the config yield to the flags %j", async (args, called) => {
    const config = "model: openai/plain\nroles: { critic: openai/strong }";
    expect((await review("openai", BLOCKING, { config, args })).called).toEqual(called);
  });

  test("are never called by check", async () => {
    const { adapter, requests, setups } = scriptedModel([submit()]);
    const run = await cli(
      createRepo().write({ "plans/tax.md": SOUND_PLAN }),
      ["check"],
      setups.anthropic.env,
      { adapter },
    );
    expect([run.code, requests]).toEqual([0, []]);
  });
});

describe.concurrent("a reviewer definition", () => {
  const AGENT =
    "---\nname: money\nmodel: opus\ntools: Read, Grep, Bash(git log, git diff)\n---\nMind the rounding.\n";
  const withAgent = (text = AGENT) => createRepo().write({ [DEFINITION]: text });

  test("adds to the critic's prompt, narrows its tools and picks its model", async () => {
    const run = await review("anthropic", BLOCKING, { repo: withAgent() });
    const [critic, refuter] = run.requests;
    expect(run.called).toEqual(["critic claude-opus-5-6", "refuter claude-sonnet-5-6"]);
    expect(critic.system).toMatch(/## Evidence.*Mind the rounding/s);
    expect(critic.tools).toEqual(["read", "grep", "submit_review"]);
    expect(refuter.system).not.toContain("Mind the rounding");
    expect(run.model.definition).toBe("money");
    expect(run.review.notes).toEqual([expect.stringMatching(/ignored: Bash\(git log, git diff\)\.$/)]);
  });

  test.each([
    ["whose vendor has no key", "openai", [], GPT],
    ["that a flag overrules", "anthropic", ["--model", "anthropic/flag"], "critic flag"],
  ])("with a model %s gets the run's, and a note", async (_, setup, args, critic) => {
    const run = await review(setup, [submit()], { repo: withAgent(), args });
    expect([run.report.verdict, run.called]).toEqual(["GO", [critic]]);
    expect(run.review.notes.join()).toContain("asks for the model opus");
  });

  test("that the config does not list yields to the config's models", async () => {
    const run = await review("both", [submit()], {
      repo: withAgent(),
      config: "model: anthropic/a, openai/b",
    });
    expect(run.called.toSorted()).toEqual(["critic a", "critic b"]);
  });

  test.each([
    ["a compatible server's key stays with it", "compatible/local", "", ["critic local", "refuter local"]],
    ["a proxy gets no other vendor's key", "opus", "model: openai/a", ["critic a", "refuter a"]],
  ])("sees that %s", async (_, model, config, called) => {
    const { adapter, url, requests, setups } = scriptedModel(BLOCKING);
    const repo = createRepo().write({
      "a.md": `---\nmodel: ${model}\n---\n`,
      "plans/tax.md": SOUND_PLAN,
      ".github/plangate.yml": `reviewers: a.md\n${config}`,
    });
    await cli(repo, ["review", "--base-url", `${url}/v1`], setups.both.env, { adapter });
    expect(requests.map(({ role, body }) => `${role} ${body.model}`)).toEqual(called);
  });

  test("that the config does not list turns no model on, and stops no review", async () => {
    const repo = withAgent("---\nmodel: anthropic/x\n---\n").write({ "plans/tax.md": SOUND_PLAN });
    expect((await cliJson(repo, ["review"])).review.coverage).toHaveLength(1);
    const run = await review("openai", [submit()], { repo: withAgent("---\nname: x\nNever closed") });
    expect([run.report.verdict, run.review.notes]).toEqual(["GO", [expect.stringContaining("never ends")]]);
  });

  test("that the config lists is a critic of its own, and needs the model that it names", async () => {
    const repo = withAgent().write({
      "a.md": "Mind A.",
      "b.md": "---\nmodel: anthropic/x\ntools: [Bash]\n---\nMind B.",
    });
    const run = await review("openai", [submit()], { repo, config: "reviewers: [./a.md, b.md]" });
    expect(run.review.coverage.slice(1)).toMatchObject([
      { definition: "a", finished: true },
      { definition: "b", reviewer: "anthropic/x", reason: expect.stringContaining("key is empty") },
    ]);
  });

  test("that is listed but missing is an error", async () => {
    const repo = createRepo().write({
      "plans/tax.md": SOUND_PLAN,
      ".github/plangate.yml": "reviewers: gone.md",
    });
    const { code, stderr } = await cli(repo, ["review"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("The reviewer gone.md is not a file")]);
  });

  test("may be a link into another tool's folder", async () => {
    const repo = createRepo().write({ ".claude/agents/plan-reviewer.md": AGENT });
    mkdirSync(join(repo.dir, ".agents"));
    symlinkSync("../.claude/agents", join(repo.dir, ".agents/agents"));
    expect((await review("anthropic", [submit()], { repo })).model.definition).toBe("money");
  });
});
