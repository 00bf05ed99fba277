import { readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { until } from "../support/agent.ts";
import { startModelServer, submit } from "../support/model-server.ts";
import { createRepo, PHANTOM_PLAN, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { BLOCKER } from "../support/review.ts";
import { PROJECT } from "../support/run.ts";
import { parseReport } from "../support/schemas.ts";

async function connect(cwd, flags = [], root = undefined) {
  const temporary = tempFolder();
  const client = new Client({ name: "test", version: "0" }, { capabilities: root && { roots: {} } });
  if (root) client.setRequestHandler("roots/list", () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
  const args = [`${PROJECT}dist/cli.js`, "mcp", ...flags];
  const env = { HOME: tempFolder(), TMPDIR: temporary, TEMP: temporary };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env }));
  onTestFinished(() => client.close());
  const call = (name, input, options) => client.callTool({ name, arguments: input }, options);
  return { client, call, temporary };
}

const reviewIn = ({ structuredContent }) => parseReport(JSON.stringify(structuredContent)).reviews[0];

test("the official client lists the three tools, and calls each with a path or with text", async () => {
  const repo = createRepo().write({ "plans/tax.md": SOUND_PLAN });
  const { client, call, temporary } = await connect(join(repo.dir, "src"));
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(["check_plan", "review_plan", "verify_plan"]);

  const phantom = await call("check_plan", { text: PHANTOM_PLAN });
  expect([phantom.isError, phantom.content[0].text]).toEqual([
    undefined,
    expect.stringMatching(/^NO-GO: `migrate/),
  ]);
  const results = await Promise.all(
    names.flatMap((name) => [
      call(name, { plan: "plans/tax.md" }),
      call(name, { text: SOUND_PLAN, plan: "" }),
    ]),
  );
  expect(results.map(reviewIn).map(({ kind, plan }) => `${kind} ${plan}`)).toEqual(
    ["plan", "plan", "implementation"].flatMap((kind) => [`${kind} plans/tax.md`, `${kind} (stdin)`]),
  );
  expect(readdirSync(temporary)).toEqual([]);
});

test("no file outside the repository, and none that git ignores, is read", async () => {
  const outside = join(createRepo().dir, "src/cart.js");
  const repo = createRepo().write({ ".gitignore": ".env\n", ".env": PHANTOM_PLAN });
  symlinkSync(outside, join(repo.dir, "out.md"));
  symlinkSync(".env", join(repo.dir, "env.md"));
  const { call } = await connect(repo.dir);
  const refused = (pattern) => ({
    isError: true,
    content: [{ type: "text", text: expect.stringMatching(pattern) }],
  });
  for (const plan of [outside, ".env", "out.md", "env.md", ".git/config", "../none.md", "-", "src"])
    expect(await call(plan === ".env" ? "verify_plan" : "check_plan", { plan })).toMatchObject(
      refused(/is not a file of this repository/),
    );
  expect(await call("check_plan", {})).toMatchObject(refused(/either `plan` or `text`/));

  repo.write({ ".github/plangate.yml": "model: compatible/x\nbase-url: http://model.invalid" });
  expect(await call("review_plan", { text: SOUND_PLAN })).toMatchObject(
    refused(/No plan is sent to a base-url/),
  );
});

test("a folder is one plan, unless a document of it leads outside the repository", async () => {
  const files = { "a/plan.md": PHANTOM_PLAN, "a/tasks.md": SOUND_PLAN, "b/tasks.md": SOUND_PLAN };
  const repo = createRepo().write(files);
  symlinkSync(join(createRepo().dir, "src/cart.js"), join(repo.dir, "b/plan.md"));
  const { call } = await connect(repo.dir);
  const [whole, linked] = await Promise.all(["a/", "b"].map((plan) => call("check_plan", { plan })));
  expect([reviewIn(whole).verdict, linked.isError]).toEqual(["NO-GO", true]);
});

test("only Codex's plugin takes the folder from the client", async () => {
  const [own, other] = [createRepo(), createRepo().write({ "a.md": SOUND_PLAN })];
  const _meta = { "codex/sandbox-state-meta": { sandboxCwd: other.dir } };
  const isErrorWith = async (flags) =>
    (
      await (
        await connect(own.dir, flags)
      ).client.callTool({ name: "check_plan", arguments: { plan: "a.md" }, _meta })
    ).isError;
  expect([await isErrorWith([]), await isErrorWith(["--codex-plugin"])]).toEqual([true, undefined]);
});

test("a model's review reports progress, and stops when it is cancelled", async () => {
  const { setups, requests } = await startModelServer([
    ({ raw }) => (raw.includes("Wait") ? { hang: true } : submit(BLOCKER)),
  ]);
  const { call, temporary } = await connect(createRepo().dir, setups.compatible.args);
  const messages = [];
  const result = await call(
    "review_plan",
    { text: SOUND_PLAN },
    { onprogress: ({ message }) => messages.push(message) },
  );
  expect(reviewIn(result).findings.map(({ title }) => title)).toEqual([BLOCKER.title]);
  expect(messages).toContainEqual(expect.stringContaining("as critic: turn 1"));

  const cancel = new AbortController();
  const hanging = call("review_plan", { text: `${SOUND_PLAN}Wait.\n` }, { signal: cancel.signal });
  await until(() => requests.at(-1).raw.includes("Wait"));
  expect(readdirSync(temporary)).toHaveLength(1);
  cancel.abort();
  await expect(hanging).rejects.toThrow();
  await until(() => readdirSync(temporary).length === 0);
});

test("the client's root is read, such as a worktree of the checkout that the server started in", async () => {
  const [repo, worktree] = [createRepo(), join(tempFolder(), "feature")];
  repo.git("worktree", "add", "-b", "feature", worktree);
  writeFileSync(join(worktree, "src/db.js"), "export function migrate_schema() {}\n");
  const verdictWith = async (flags) =>
    reviewIn(await (await connect(repo.dir, flags, worktree)).call("check_plan", { text: PHANTOM_PLAN }))
      .verdict;
  expect([await verdictWith([]), await verdictWith(["--repo", repo.dir])]).toEqual(["GO", "NO-GO"]);
});
