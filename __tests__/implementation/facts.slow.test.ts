import { describe, expect, test } from "vitest";
import {
  ALL_WORK,
  branchWith,
  PLAN,
  statusesIn,
  TAX_PLAN,
  ticked,
  verify,
  WORK,
} from "../support/implementation.ts";
import { createRepo, SHOP, tempFolder } from "../support/repo.ts";
import { cli } from "../support/run.ts";

const EDITED = { "src/cart.js": `${SHOP["src/cart.js"]}export function roundTotal() {}\n` };

describe.concurrent("a step against the diff", () => {
  test.each([
    ["Create `src/tax.js`.", WORK[0], "done", []],
    ["Create `src/tax.js`.", EDITED, "missing", ["MAJOR file-not-created src/tax.js"]],
    ["Create `src/tax.js`.", { "lib/tax.js": "1\n" }, "deviated", ["MINOR file-not-created src/tax.js"]],
    [
      "Create `src/tax.js`, and modify `src/cart.js`.",
      EDITED,
      "partial",
      ["MAJOR file-not-created src/tax.js"],
    ],
    ["Create `out/tax.js`.", { ".gitignore": "out\n" }, "unverifiable", []],
    ["We might create `src/tax.js`.", EDITED, "unverifiable", []],
    ["The server writes `data/state.json` as it runs.", EDITED, "unverifiable", []],
    ["Modify `src/cart.js` and `src/retry.js`.", EDITED, "partial", []],
    ["Add rounding to `src/cart.js`.", WORK[0], "missing", ["MINOR no-trace src/cart.js"]],
    ["Read `src/retry.js`.", EDITED, "unverifiable", []],
    ["Run `node src/cart.js`, and check `src/cart.js`.", EDITED, "unverifiable", []],
    ["Delete `src/retry.js`.", { "src/retry.js": null }, "done", []],
    ["Delete `src/retry.js`.", EDITED, "missing", ["MAJOR not-deleted src/retry.js"]],
    [
      "Rename `src/retry.js` to `src/again.js`.",
      { "src/again.js": SHOP["src/retry.js"] },
      "partial",
      ["MAJOR not-deleted src/retry.js"],
    ],
    ["Add the function `roundTotal()` to `src/cart.js`.", EDITED, "done", []],
    [
      "Create the function `floorTotal()` in `src/cart.js`.",
      EDITED,
      "partial",
      ["MAJOR symbol-not-created floorTotal"],
    ],
    ["Remove the function `retryPayment()`.", EDITED, "missing", ["MINOR not-deleted retryPayment"]],
    [
      "Modify `src/cart.js`:\n   ```js\n   function floorTotal() {}\n   ```",
      EDITED,
      "partial",
      ["MINOR symbol-not-created floorTotal"],
    ],
    [
      "Rounding\n   - Test: `test/cart.test.js`",
      EDITED,
      "missing",
      ["MAJOR test-not-written test/cart.test.js"],
    ],
    [
      "Validate input\n   - **File**: `src/validate.js`",
      EDITED,
      "missing",
      ["MAJOR file-not-created src/validate.js"],
    ],
    [
      "Create `src/tax/index.js`.",
      { "src/vat/index.js": "1\n" },
      "missing",
      ["MAJOR file-not-created src/tax/index.js"],
    ],
    ["Modify `src/retry.js` to add tax.", { "src/retry.js": null }, "deviated", []],
    ["Remove `cartTotal()` from `src/cart.js`.", EDITED, "partial", ["MINOR not-deleted cartTotal"]],
    ["Update `package.json`: remove `src/retry.js`.", { "package.json": "{}" }, "done", []],
    ["Update `package.json`:\n   - Remove `src/retry.js`", { "package.json": "{}" }, "done", []],
    ["In the exclude list, remove `src/retry.js`.", EDITED, "unverifiable", []],
    ["(Optional) Create `src/cache.js`.", EDITED, "not-in-this-change", []],
    ["Create `src/tax.js` or `src/vat.js`.", WORK[0], "done", []],
    ["Create a temporary script `src/probe.js`, run it, then delete it.", EDITED, "unverifiable", []],
    ["Create `var/queue/`.", EDITED, "unverifiable", []],
    ["Write unit tests for rounding.", { "test/round.js": "1\n" }, "unverifiable", []],
  ])("%s", async (step, changes, status, findings) => {
    const run = await verify(branchWith(changes, { plan: `# Tax\n\n1. ${step}\n` }));
    expect([statusesIn(run), run.findings, run.code]).toEqual([[status], findings, 0]);
  });

  test("a file that the plan makes and then removes is not missed", async () => {
    const plan = "1. Create `src/shim.js`.\n2. Modify `src/cart.js`.\n3. Delete `src/shim.js`.\n";
    expect((await verify(branchWith(EDITED, { plan }))).findings).toEqual([]);
  });

  test("a list of files above the steps counts when they are all claimed", async () => {
    const plan =
      "## Files\n\n- Create: `src/tax.js`\n- Delete: `src/retry.js`\n\n## Steps\n\n1. Modify `src/cart.js`.\n2. Do the rest.\n";
    const repo = branchWith(EDITED, { plan });
    expect((await verify(repo)).findings).toEqual([
      "MAJOR file-not-created src/tax.js",
      "MAJOR not-deleted src/retry.js",
    ]);
    expect((await verify(repo, [PLAN, "--steps", "1"])).findings).toEqual([]);
  });

  test("a namesake elsewhere is neither the promised file nor planned", async () => {
    const repo = branchWith(
      { ...WORK[1], "demo/src/checkout.js": "1\n" },
      { base: { "demo/src/tax.js": "1\n" } },
    );
    const run = await verify(repo, [PLAN, "--steps", "all"]);
    expect([statusesIn(run)[0], run.review.unplanned]).toEqual(["missing", ["demo/src/checkout.js"]]);
  });

  test("a plan of prose is one step", async () => {
    const run = await verify(branchWith(EDITED, { plan: "# Tax\n\nCreate `src/tax.js`.\n" }));
    expect([statusesIn(run), run.findings]).toEqual([["missing"], ["MAJOR file-not-created src/tax.js"]]);
  });

  test("a ticked step needs a trace, whatever the plan's line ends", async () => {
    const run = await verify(
      branchWith({ ...WORK[0], [PLAN]: `\ufeff${ticked(1, 2).replaceAll("\n", "\r\n")}` }),
    );
    expect(run.review.findings.map(({ severity, title }) => `${severity} ${title.split(":")[0]}`)).toEqual([
      "MAJOR Step 2 is ticked, but has no trace in the diff",
      "MINOR Step 3 has no trace in the diff",
    ]);
    expect(run.review.planChanges).toEqual([]);
  });

  test("work that is undone again counts for nothing", async () => {
    const repo = branchWith(ALL_WORK);
    repo.commit();
    repo.commit({ "src/retry.js": SHOP["src/retry.js"] });
    expect(statusesIn(await verify(repo))).toEqual(["done", "done", "missing"]);
  });

  test("a rule can be turned off, and cannot be made to block", async () => {
    const configured = (value) =>
      branchWith(WORK[1], { base: { ".github/plangate.yml": `rules: { file-not-created: ${value} }` } });
    expect((await verify(configured("off"))).findings).toEqual(["MINOR no-trace src/retry.js"]);
    expect((await cli(configured("blocker"), ["verify", PLAN])).stderr).toContain(
      "Use one of off, minor, major",
    );
  });
});

test("unplanned files are listed, with lockfiles, generated files and the like aside", async () => {
  const aside = [
    ...[
      "package-lock.json",
      "api/go.sum",
      "Cargo.lock",
      "dist/app.js",
      "src/a.pb.go",
      "src/__snapshots__/a.snap",
    ],
    ...["src/__mocks__/tax.js", "CHANGELOG.md", "plans/tax.json", "test/tax.test.js", "sdk/client.js"],
  ];
  const repo = branchWith(
    {
      ...ALL_WORK,
      ...Object.fromEntries(aside.map((path) => [path, `${path}\n`])),
      ...EDITED,
      "src/types.js": "// Code generated by a tool. DO NOT EDIT.\n",
      "src/stray.js": "export {};\n",
      "src/file-lock.js": "export const lock = 1;\n",
    },
    {
      plan: `${TAX_PLAN}\nAll of it lies in \`src/\`.\n\n## Non-goals\n\n- Do not change \`src/cart.js\`.\n`,
      base: { ".gitattributes": "sdk/** linguist-generated\n" },
    },
  );
  expect((await verify(repo)).review.unplanned).toEqual(["src/cart.js", "src/file-lock.js", "src/stray.js"]);
});

describe.concurrent("plangate verify", () => {
  test("finds the plan in a commit's Plan: line, and takes its steps", async () => {
    const repo = branchWith(WORK[0]);
    repo.git("add", "--all");
    repo.git("commit", "-m", "Add rates", "-m", "Plan: plans/tax.md (step 1)", "-m", "Refs: 12");
    expect(statusesIn(await verify(repo, []))).toEqual(["done", "not-in-this-change", "not-in-this-change"]);
    expect(statusesIn(await verify(repo, [PLAN]))).toEqual(["done", "missing", "missing"]);
    expect(statusesIn(await verify(repo, [PLAN, "--steps", "1-2"]))).toEqual([
      "done",
      "missing",
      "not-in-this-change",
    ]);
  });

  test("takes a plan from outside the repository, and one that the change has moved", async () => {
    const outside = `${createRepo({ "tax.md": TAX_PLAN }).dir}/tax.md`;
    expect(statusesIn(await verify(branchWith(ALL_WORK), [outside]))).toEqual(["done", "done", "done"]);
    const moved = branchWith({ ...ALL_WORK, [PLAN]: null, "plans/done/tax.md": ticked(1, 2, 3) });
    for (const path of [PLAN, "plans/done/tax.md"])
      expect((await verify(moved, [path])).review).toMatchObject({ plan: PLAN, verdict: "GO", findings: [] });
  });

  test.each([
    ["exit 0", 0, /^GO/],
    ["exit 3", 2, /^INCOMPLETE: the tests failed: `exit 3`/],
  ])("runs the tests `%s` where no plan is linked", async (command, code, headline) => {
    const run = await cli(branchWith(ALL_WORK), ["verify", "--test", command]);
    expect([run.code, run.stdout]).toEqual([code, expect.stringMatching(headline)]);
  });

  test("says that nothing was verified where no plan is linked, and hints at one", async () => {
    const { stdout, code } = await cli(branchWith(ALL_WORK), ["verify"]);
    expect(code).toBe(0);
    expect(stdout).toMatch(/add the line `Plan: plans\/tax.md`.*nothing was verified/s);
  });

  test("blocks on failing tests, shows their output, and leaves their files out of the change", async () => {
    const repo = branchWith(ALL_WORK);
    const script =
      "require('fs').writeFileSync('junk.js', '1'); console.error('1 + 1 is 3'); process.exit(3)";
    const run = await verify(repo, [PLAN, "--test", `node -e "${script}"`]);
    expect([run.code, run.findings, run.review.unplanned]).toEqual([1, ["BLOCKER tests-failed"], []]);
    expect(run.review.findings[0].output).toBe("1 + 1 is 3\n(It exited with 3.)");
    expect((await verify(repo, [PLAN, "--test", "node -e 0"])).report.verdict).toBe("GO");
  });

  test.each([
    [["plans/txa.md"], "plans/txa.md is not in the working tree"],
    [[PLAN, "--head", "main", "--test", "node -e 0"], "--test runs in the working tree"],
    [["--steps", "1"], "--steps needs one plan"],
    [[PLAN, "--repo", tempFolder()], "Cannot open"],
  ])("refuses %j", async (args, message) => {
    const run = await cli(branchWith(ALL_WORK), ["verify", ...args]);
    expect([run.code, run.stdout]).toEqual([2, ""]);
    expect(run.stderr).toContain(message);
  });
});

test("the work of a local main that is not pushed is not the branch's", async () => {
  const repo = createRepo({ ...SHOP, [PLAN]: "1. Create `src/tax.js`.\n" });
  repo.git("update-ref", "refs/remotes/origin/main", "HEAD");
  repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main");
  repo.commit({ "src/other.js": "other();\n" });
  repo.branch().commit({ ...WORK[0], "src/stray.js": "stray();\n" });
  expect((await verify(repo)).review.unplanned).toEqual(["src/stray.js"]);
});
