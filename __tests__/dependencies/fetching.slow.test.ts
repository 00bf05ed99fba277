// The package clients are real, and the registries are on loopback. The models are scripted.
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { Downloads } from "../../src/dependencies/download.ts";
import { npm } from "../../src/dependencies/ecosystems/npm.ts";
import { openPullRequest, runBuiltAction } from "../support/action.ts";
import { treeOf } from "../support/facts.ts";
import { call, KEY, scriptedModel, startModelServer, submit, weigh } from "../support/model-server.ts";
import { isInstalled, startRegistry } from "../support/registry.ts";
import { createRepo, SHOP, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { BLOCKER, finding, quote, review } from "../support/review.ts";
import { cliJson } from "../support/run.ts";

const IS_WINDOWS = process.platform === "win32";
const LINE = "// A retry never sends the tax";
const SOURCE = { "index.js": `${LINE}\n` };
const read = (...paths) => ({ calls: paths.map((path) => ({ name: "read", input: { path } })) });
const quoting = (path) =>
  finding("BLOCKER", "The client drops the tax", { evidence: [quote(path, "never sends the tax")] });

/** What the critic is told when it reads `paths` in a repository with these files. */
async function answers(registry, files, paths, options = {}) {
  const run = await review("compatible", [read(...paths), submit()], {
    repo: createRepo({ ...SHOP, ...files }),
    ...options,
    env: { ...registry.env, ...options.env },
  });
  return { ...run, results: run.requests[1].results };
}

function withLedger(repo, critic, env) {
  const { adapter, requests, setups } = scriptedModel(critic);
  const args = [
    "review",
    "plans/tax.md",
    "--ledger",
    join(tempFolder(), "ledger"),
    ...setups.compatible.args,
  ];
  return { requests, run: () => cliJson(repo, args, env, { adapter }) };
}

/** Each publishes a package whose install or build would write `marker`. */
const CLIENTS = {
  npm: (registry, marker) => {
    const script = `node -e "fs.writeFileSync(process.argv[1], '')" ${JSON.stringify(marker)}`;
    const hooks = ["preinstall", "install", "postinstall", "prepare", "prepack", "postpack"];
    const manifest = {
      scripts: Object.fromEntries(hooks.map((name) => [name, script])),
      dependencies: { other: "1" },
    };
    return [registry.npm("@pay/client", SOURCE, { manifest }), "~npm/@pay/client", "1.2.0", "index.js"];
  },
  pip3: (registry, marker) => {
    const script = `open(${JSON.stringify(marker)}, "w")\n`;
    const files = { "setup.py": script, "pay/__init__.py": `${script}# A retry never sends the tax\n` };
    return [registry.pypi("pay", files), "~pypi/pay", "1.2.0", "pay/__init__.py"];
  },
  cargo: (registry, marker) => {
    const files = {
      "build.rs": `fn main() { std::fs::write(${JSON.stringify(marker)}, "").unwrap(); }`,
      "src/lib.rs": LINE,
    };
    return [registry.cargo("pay-client", files), "~cargo/pay-client", "1.2.0", "src/lib.rs"];
  },
  go: (registry, marker) => {
    const files = { "pay.go": `package pay\n//go:generate touch ${marker}\n${LINE}\n` };
    return [registry.go("pay.invalid/client", files), "~go/pay.invalid/client", "v1.2.0", "pay.go"];
  },
};

describe.concurrent("with the real client", () => {
  for (const [program, publish] of Object.entries(CLIENTS))
    test.skipIf(!isInstalled(program))(
      `${program}, a finding quotes a fetched package, and nothing of it runs`,
      async () => {
        const [registry, marker] = [await startRegistry(), join(tempFolder(), "ran")];
        const [files, folder, version, file] = publish(registry, marker);
        const critic = [
          call("grep", { pattern: "never sends", glob: folder }),
          submit(quoting(`${folder}/${file}`)),
        ];
        const run = await review("compatible", critic, {
          repo: createRepo({ ...SHOP, ...files }),
          env: registry.env,
        });

        expect(run.requests[1].results[0]).toContain(`${folder}/${file}:`);
        expect([run.review.verdict, run.review.findings[0].evidence]).toMatchObject([
          "NO-GO",
          [{ path: `${folder}@${version}/${file}`, from: "installed" }],
        ]);
        expect([
          existsSync(marker),
          registry.asked.filter((path) => /other|toolchain|sumdb/.test(path)),
        ]).toEqual([false, []]);
      },
    );

  test.skipIf(!isInstalled("pip3"))("pip3, a package with no wheel is not built", async () => {
    const [registry, marker] = [await startRegistry(), join(tempFolder(), "ran")];
    const files = registry.pypi(
      "pay",
      { "setup.py": `open(${JSON.stringify(marker)}, "w")` },
      { hasWheel: false },
    );
    const run = await answers(registry, files, ["~pypi/pay/setup.py"]);
    expect([run.results[0], existsSync(marker), registry.asked]).toEqual([
      expect.stringContaining("cannot be had"),
      false,
      ["/simple/pay/"],
    ]);
  });

  test.skipIf(!isInstalled("go")).each([
    ["GOPRIVATE", {}, { GOPRIVATE: "*.invalid" }],
    ["a workflow's GOPRIVATE", { ".github/workflows/ci.yml": "env:\n  GOPRIVATE: pay.invalid/*\n" }, {}],
    ["a module of the same owner", { "tools/go.mod": "module pay.invalid/tools\n" }, {}],
    ["a Dockerfile's GOPRIVATE", { Dockerfile: "ENV GOPRIVATE pay.invalid/*\n" }, {}],
    [
      "GOPRIVATE beside the public proxy",
      { Dockerfile: "ENV GOPROXY=https://proxy.golang.org GOPRIVATE=pay.invalid\n" },
      {},
    ],
    ["GOPROXY=direct", {}, { GOPROXY: "direct" }],
  ])("go, no name is sent under %s", async (_, more, env) => {
    const registry = await startRegistry();
    const files = { ...registry.go("pay.invalid/client", { "pay.go": LINE }), ...more };
    const { results } = await answers(registry, files, ["~go/pay.invalid/client/pay.go"], { env });
    expect([results[0], registry.asked]).toEqual([expect.stringContaining("cannot be had"), []]);
  });

  test.skipIf(!isInstalled("pip3")).each([
    [{ "requirements-dev.txt": "--extra-index-url https://pypi.shop.invalid\n" }, {}],
    [{ Dockerfile: "RUN pip install --index-url https://pypi.org/simple --extra-index-url $OURS" }, {}],
    [{ ".github/workflows/ci.yml": "run: aws codeartifact login --tool pip" }, {}],
    [{}, { PIP_EXTRA_INDEX_URL: "http://127.0.0.1:1/simple" }],
  ])("pip3, no name of a requirements file is sent under %j %j", async (files, env) => {
    const registry = await startRegistry();
    const run = await answers(
      registry,
      { "requirements.txt": "pay==1.2.0\n", ...files },
      ["~pypi/pay/a.py"],
      { env },
    );
    expect([run.review.notes, registry.asked]).toEqual([[expect.stringContaining("may be private")], []]);
  });
});

describe.concurrent("a package", () => {
  const PATH = "~npm/@pay/client/index.js";
  const pinned = (entry) => ({
    "package-lock.json": JSON.stringify({
      packages: { "node_modules/@pay/client": { version: "1.2.0", ...entry } },
    }),
  });

  test.each([
    ["from another registry", pinned({ resolved: "https://npm.shop.invalid/a.tgz" })],
    ["from git", pinned({ resolved: "git+ssh://git@shop.invalid/a.git#1" })],
    ["whose version is an address", pinned({ version: "http://127.0.0.1:1/a.tgz", integrity: "sha1-x" })],
    ["whose scope has a registry", { ".npmrc": "@pay:registry=https://npm.shop.invalid\n" }],
    [
      "whose scope has a registry in the user's config",
      {},
      { "npm_config_@pay:registry": "http://127.0.0.1:1/" },
    ],
    ["of a repository with a registry of its own", { "web/.npmrc": "registry=https://npm.shop.invalid\n" }],
    [
      "of a repository whose workflow sets a registry",
      { ".github/workflows/ci.yml": "  registry-url: https://npm.shop.invalid\n" },
    ],
    [
      "of a repository that installs from its own registry",
      { ".circleci/config.yml": "run: pnpm install --registry=$OURS" },
    ],
    ["in the repository's own scope", { "web/package.json": '{\n  "name": "@pay/web"\n}' }],
  ])("%s is never asked for", async (_, more, env) => {
    const registry = await startRegistry();
    const run = await answers(registry, { ...registry.npm("@pay/client", SOURCE), ...more }, [PATH], { env });
    expect([run.results[0], registry.asked]).toEqual([expect.stringContaining("cannot be had"), []]);
  });

  test("is fetched though another scope is private, and though a workflow names the public registry", async () => {
    const registry = await startRegistry();
    const settings = {
      ".npmrc": "@shop:registry=https://npm.shop.invalid\n",
      "push.sh": 'REGISTRY="images.invalid/shop"\n',
      ".github/workflows/ci.yml": "  registry-url: https://registry.npmjs.org\n",
    };
    const { results } = await answers(registry, { ...registry.npm("@pay/client", SOURCE), ...settings }, [
      PATH,
    ]);
    expect(results[0]).toContain(LINE);
  });

  test("that is pinned twice says which version is shown", async () => {
    const registry = await startRegistry();
    const files = {
      ...registry.npm("@pay/client", SOURCE),
      "web/package-lock.json": pinned({ version: "1.1.0", integrity: "sha1-x" })["package-lock.json"],
    };
    expect((await answers(registry, files, [PATH])).results[0]).toMatch(
      /sends the tax.*This is \S+@1.2.0.*also pin \S+@1.1.0/s,
    );
  });

  test("is fetched if another version of it is installed", async () => {
    const registry = await startRegistry();
    const repo = createRepo({
      ...SHOP,
      ...registry.npm("@pay/client", SOURCE),
      ".gitignore": "node_modules",
    });
    repo.write({ "node_modules/@pay/client/package.json": '{ "version": "9.0.0" }' });
    expect((await answers(registry, {}, [PATH], { repo })).results[0]).toContain(LINE);
  });

  test.skipIf(IS_WINDOWS)("is given up in time though a wrapper starts its client", async () => {
    const bin = tempFolder();
    writeFileSync(join(bin, "npm"), "#!/bin/sh\nsleep 1000\n", { mode: 0o755 });
    const downloads = new Downloads(
      { PATH: bin + delimiter + process.env.PATH },
      { packages: 1, seconds: 0.1, megabytes: 1 },
    );
    const pin = { name: "pay", version: "1.2.0", hashes: [] };
    await expect(downloads.folderOf(npm, pin, await treeOf(createRepo()))).rejects.toThrow("took over");
  });

  test("that could not be had is still noted when the review is reused", async () => {
    const repo = createRepo({ ...SHOP, ...pinned({ integrity: "sha1-x" }) }).write({
      "plans/tax.md": SOUND_PLAN,
    });
    const { run } = withLedger(repo, [read(PATH), submit()], { PATH: tempFolder() });
    const [first, second] = [(await run()).review, (await run()).review];
    expect([second.notes.length, second.notes, second.coverage[1].reused]).toEqual([1, first.notes, true]);
  });

  test("is not fetched if it is installed, or with `dependencies: off`", async () => {
    const registry = await startRegistry();
    const files = { ...registry.npm("@pay/client", SOURCE), ".gitignore": "node_modules" };
    const repo = createRepo({ ...SHOP, ...files }).write({
      "node_modules/@pay/client/package.json": '{ "version": "1.2.0" }',
    });
    const installed = await answers(registry, {}, [PATH], { repo });
    const off = await answers(registry, files, [PATH], { config: "dependencies: off" });
    expect([installed.results[0], off.results[0], registry.asked]).toEqual([
      expect.stringContaining("Read it under node_modules/@pay/client"),
      expect.stringContaining("is not a file"),
      [],
    ]);
    expect([installed, off].map(({ requests }) => requests[0].last.includes("~npm"))).toEqual([true, false]);
  });

  test.each([
    ["the client is missing", { env: { PATH: tempFolder() } }, IS_WINDOWS ? "npm" : "npm is not installed"],
    [
      "the registry is down",
      { env: { npm_config_registry: "http://user:hunter2@127.0.0.1:1/" } },
      "npm failed",
    ],
    ["the archive is another", { files: pinned({ integrity: "sha512-other" }) }, "the lockfile's hash"],
    ["the lockfile is damaged", { files: { "package-lock.json": "<<<<<<< HEAD" } }, "lockfile is damaged"],
  ])("is a note, and no failure, if %s", async (_, { env, files }, cause) => {
    const registry = await startRegistry();
    const { review, stdout } = await answers(
      registry,
      { ...registry.npm("@pay/client", SOURCE), ...files },
      [PATH],
      { env },
    );
    expect([review.verdict, review.notes]).toEqual(["GO", [expect.stringContaining(cause)]]);
    expect(stdout).not.toContain("hunter2");
  });

  test.skipIf(IS_WINDOWS)(
    "is asked for in an empty folder, by a client that has no key or token",
    async () => {
      const [registry, bin] = [await startRegistry(), tempFolder()];
      writeFileSync(join(bin, "npm"), `#!/bin/sh\n(env; ls -A | wc -l) > ${bin}/seen\nexit 1\n`, {
        mode: 0o755,
      });
      const names = [
        "ANTHROPIC_API_KEY",
        "GITHUB_TOKEN",
        "INPUT_GITHUB-TOKEN",
        "AWS_SECRET_ACCESS_KEY",
        "npm_config__auth",
        "NODE_OPTIONS",
      ];
      const env = {
        ...Object.fromEntries(names.map((name) => [name, KEY])),
        PATH: bin + delimiter + process.env.PATH,
      };
      await answers(registry, registry.npm("@pay/client", SOURCE), [PATH], { env });
      const seen = readFileSync(join(bin, "seen"), "utf8");
      expect([seen.includes(KEY), seen.includes(registry.url), seen.trim().split(/\s/).at(-1)]).toEqual([
        false,
        true,
        "0",
      ]);
    },
  );

  test.skipIf(IS_WINDOWS)("shows nothing through a link or a path that leaves it", async () => {
    const [registry, secret] = [await startRegistry(), join(tempFolder(), "secret")];
    writeFileSync(secret, "hunter2");
    const files = registry.npm("pay", SOURCE, {
      prepare: (folder) => symlinkSync(secret, join(folder, "link.js")),
    });
    const { results } = await answers(registry, files, [
      "~npm/pay/index.js",
      "~npm/pay/link.js",
      "~npm/pay/../package.json",
    ]);
    expect(results.map((text) => text.startsWith("Error"))).toEqual([false, true, true]);
  });

  test.each([
    ["too large once unpacked", { megabytes: 1 }, "larger than 1 MB"],
    ["too slow", { seconds: 2 }, "took over 2 seconds"],
    ["one too many", { packages: 0 }, "at most 0 packages"],
  ])("that is %s is refused", async (_, limits, cause) => {
    const registry = await startRegistry();
    const files = registry.npm("pay", { "big.js": "0".repeat(2e6) });
    if (limits.seconds) registry.served.set("/npm/pay", "hang");
    const downloads = new Downloads(registry.env, { packages: 1, seconds: 200, megabytes: 9, ...limits });
    const [pin] = npm.pinsIn(files["package-lock.json"], "package-lock.json");
    await expect(downloads.folderOf(npm, pin, await treeOf(createRepo()))).rejects.toThrow(cause);
  });

  test("is not fetched again for an unchanged plan, until the lockfile pins another version", async () => {
    const registry = await startRegistry();
    const files = registry.npm("@pay/client", SOURCE);
    const repo = createRepo({ ...SHOP, ...files }).write({ "plans/tax.md": SOUND_PLAN });
    const { run, requests } = withLedger(repo, [read(PATH), submit(quoting(PATH))], registry.env);
    const first = await run();
    const before = [requests.length, registry.asked.length];
    expect((await run()).review.findings).toEqual(first.review.findings);
    expect([requests.length, registry.asked.length]).toEqual(before);

    repo.write({ "package-lock.json": files["package-lock.json"].replace("1.2.0", "1.3.0") });
    expect((await run()).review.findings[0].evidence).toEqual([]);
    expect(requests.length).toBeGreaterThan(before[0]);
  });

  test("that triage only recalls must be quoted, if its source can be had", async () => {
    const registry = await startRegistry();
    const refuter = [
      weigh(() => ({ holds: "recalled", rests_on: "@pay/client", confirm: "Read it." })),
      weigh(() => ({ holds: "no", evidence: [quote(PATH, "never sends the tax")] })),
    ];
    const repo = createRepo({ ...SHOP, ...registry.npm("@pay/client", SOURCE) });
    const run = await review(
      "compatible",
      { critic: [submit(BLOCKER)], refuter },
      { repo, env: registry.env },
    );
    expect([run.review.verdict, run.requests.at(-1).results]).toEqual([
      "GO",
      [expect.stringContaining("can be read at ~npm/@pay/client@1.2.0")],
    ]);
  });
});

test("the built Action fetches with no set-up, and only what the base branch pins", async () => {
  const registry = await startRegistry();
  const [base, own] = [registry.npm("pay", SOURCE), registry.npm("added", SOURCE)];
  const model = await startModelServer([read("~npm/added/index.js"), submit(quoting("~npm/pay/index.js"))]);
  const hub = await openPullRequest({ "plans/tax.md": SOUND_PLAN, ...own }, base);
  const inputs = { model: "compatible/local", "base-url": `${model.url}/v1` };
  await runBuiltAction(hub, { inputs, env: registry.env });
  expect([hub.gate(), hub.comments[0].body]).toEqual([
    "failure",
    expect.stringContaining("~npm/pay@1.2.0/index.js"),
  ]);
  expect([model.requests[1].results[0], registry.asked.join().includes("added")]).toEqual([
    expect.stringContaining("is in no package"),
    false,
  ]);
});
