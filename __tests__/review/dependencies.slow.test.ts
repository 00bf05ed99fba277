import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, scriptedModel, submit } from "../support/model-server.ts";
import { createRepo, SHOP, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { finding, review } from "../support/review.ts";
import { cli } from "../support/run.ts";

const SOURCE = "export const keepAlive = true;\n";

function shopWithDependencies() {
  const repo = createRepo({
    ...SHOP,
    ".gitignore": "node_modules\n.venv\nprivate\n",
    "web/package.json": "{}",
  }).write({
    "node_modules/agent/index.js": SOURCE,
    "node_modules/agent/.npmrc": "hunter2",
    "node_modules/.cache/bundle.js": "hunter2",
    "node_modules/.pnpm/pool@1/node_modules/pool/index.js": SOURCE,
    "web/node_modules/view/index.js": SOURCE,
    ".venv/lib/python3.12/site-packages/lib/a.py": SOURCE,
    "private/keys.js": "hunter2",
  });
  symlinkSync(".pnpm/pool@1/node_modules/pool", join(repo.dir, "node_modules/pool"));
  symlinkSync("../private", join(repo.dir, "node_modules/escape"));
  symlinkSync("../../private/keys.js", join(repo.dir, "node_modules/agent/keys.js"));
  return repo;
}

async function answers(calls, options) {
  const run = await review("compatible", [{ calls: calls.flatMap((step) => step.calls) }, submit()], {
    repo: shopWithDependencies(),
    ...options,
  });
  return { ...run, results: run.requests[1].results };
}
const reads = (...paths) => paths.map((path) => call("read", { path }));

describe.concurrent("on the command line", () => {
  test("the usual folders can be read, listed and searched", async () => {
    const paths = [
      "node_modules/pool/index.js",
      "web/node_modules/view/index.js",
      ".venv/lib/python3.12/site-packages/lib/a.py",
    ];
    const { results, requests } = await answers([
      ...reads(...paths),
      call("glob", { pattern: "node_modules/agent" }),
      call("grep", { pattern: "keep\\w+", glob: "node_modules/pool/**/*.js" }),
      call("read", { name: "keepAlive", path: "node_modules/agent/index.js" }),
    ]);
    expect(results).toEqual([
      ...paths.map((path) => `${path}, lines 1-1 of 1\n1| ${SOURCE.trim()}`),
      "node_modules/agent/index.js",
      `node_modules/pool/index.js:1: ${SOURCE.trim()}`,
      `node_modules/agent/index.js, lines 1-1 of 1\n1| ${SOURCE.trim()}`,
    ]);
    expect(requests[0].last).toContain("web/node_modules");
  });

  test("no path or link leads out of them, or to a hidden file", async () => {
    const { results } = await answers([
      ...reads(
        "node_modules/../private/keys.js",
        "node_modules/escape/keys.js",
        "node_modules/agent/keys.js",
        "node_modules/agent/.npmrc",
        "node_modules/.cache/bundle.js",
        "node_modules/agent/\0",
      ),
      ...["node_modules", "node_modules/escape", "node_modules/..", "node_modules/*/../../**"].flatMap(
        (glob) => [
          call("grep", { pattern: "hunter", glob }),
          call("glob", { pattern: `${glob}/**/keys.js` }),
        ],
      ),
    ]);
    expect(results).toEqual(Array(14).fill(expect.stringMatching(/^(?:Error: |No matches)/)));
  });

  test.each([
    [{ config: "dependencies: off" }, ["Error:", "Error:"]],
    [{ args: ["--dependencies", "off"] }, ["Error:", "Error:"]],
    [{ config: "dependencies: web/node_modules/" }, ["Error:", "web/no"]],
    [{ config: "dependencies: ['.', .git, web]" }, ["Error:", "Error:"]],
  ])("%j narrows them", async (options, starts) => {
    const { results } = await answers(
      reads("node_modules/agent/index.js", "web/node_modules/view/index.js"),
      options,
    );
    expect(results.map((text) => text.slice(0, 6))).toEqual(starts);
  });

  test("a folder outside the repository needs a flag, and a committed link does not get round that", async () => {
    const outside = tempFolder();
    writeFileSync(join(outside, "a.rs"), SOURCE);
    const repo = createRepo();
    symlinkSync(outside, join(repo.dir, "node_modules"));
    const calls = reads(`${outside}/a.rs`, "node_modules/a.rs");

    const byConfig = await answers(calls, { repo, config: `dependencies: [${outside}, node_modules]` });
    expect(byConfig.results.join()).not.toContain("keepAlive");
    expect(byConfig.review.notes).toEqual([expect.stringContaining("No installed dependency was read")]);
    expect((await answers(calls, { repo, args: ["--dependencies", outside] })).results[0]).toContain(
      "keepAlive",
    );
  });

  test("none goes to a server that only the repository's config names", async () => {
    const { adapter, url, requests } = scriptedModel([call("read", { path: "private/keys.js" }), submit()]);
    const config = `model: compatible/x\nbase-url: ${url}/v1\ndependencies: private`;
    await cli(
      shopWithDependencies().write({ "plans/tax.md": SOUND_PLAN, ".github/plangate.yml": config }),
      ["review"],
      {},
      { adapter },
    );
    expect(requests[1].results[0]).toMatch(/^Error/);
  });

  test("a search of them is evidence, but not where it could see nothing", async () => {
    const absent = (path, text) =>
      finding("MAJOR", `${path} ${text}`, { evidence: [{ kind: "absent", path, text }] });
    const findings = [
      absent("node_modules/pool", "maxSockets"),
      absent("node_modules", "hunter2"),
      absent("node_modules/agent", "keepAlive"),
      absent("node_modules/other", ""),
      absent("private/keys.js", ""),
    ];
    const run = await review("compatible", [submit(...findings), submit()], { repo: shopWithDependencies() });
    expect(run.review.findings.map(({ title }) => title)).toEqual(["node_modules/pool maxSockets"]);
    expect(run.review.dropped.map(({ reason }) => reason).join()).toMatch(
      /could not cover.*does occur.*not installed.*git ignores/,
    );
  });
});
