import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createRepo, git, PHANTOM_PLAN, SHOP, SOUND_PLAN, tempFolder } from "../support/repo.ts";
import { cli, cliJson } from "../support/run.ts";

const withPlan = (plan, files = {}) => createRepo().write({ "plans/tax.md": plan, ...files });
const PAST_THE_END = "Change lines 240-260 of `src/cart.js`.";

describe.concurrent("verdicts", () => {
  test("a phantom is NO-GO, in the contract's JSON", async () => {
    const { code, report } = await cliJson(withPlan(PHANTOM_PLAN), ["check", "plans/tax.md"]);
    expect(code).toBe(1);
    expect(report).toMatchObject({
      schema: 1,
      verdict: "NO-GO",
      reviews: [
        {
          kind: "plan",
          plan: "plans/tax.md",
          verdict: "NO-GO",
          coverage: [{ reviewer: "facts", finished: true }],
          references: { confirmed: 1, refuted: 1, unchecked: 0 },
          findings: [
            {
              id: expect.stringMatching(/^[0-9a-f]{6}$/),
              severity: "BLOCKER",
              status: "open",
              rule: "missing-symbol",
              line: 3,
              subject: "migrate_schema",
            },
          ],
        },
      ],
    });
  });

  test("a sound plan is a plain GO, and review says that it had no model", async () => {
    const run = await cli(withPlan(SOUND_PLAN), ["review", "plans/tax.md"]);
    expect([run.code, run.stdout.split("\n")[0]]).toEqual([0, "GO (facts only): no findings"]);
    expect(run.stderr).toContain("no key is set");
  });

  test.each([
    [PAST_THE_END, "no-go", 0],
    [PAST_THE_END, "Changes", 1],
    [PHANTOM_PLAN, "never", 0],
    ["", "no-go", 2],
    ["", "never", 0],
  ])("%j with --fail-on %s exits %i", async (plan, failOn, code) => {
    expect((await cli(withPlan(plan), ["check", "--fail-on", failOn])).code).toBe(code);
  });

  test("a finding keeps its id when lines are added above it", async () => {
    const runs = await Promise.all(
      [PHANTOM_PLAN, `Intro.\n\n${PHANTOM_PLAN}`].map((plan) => cliJson(withPlan(plan), ["check"])),
    );
    const [before, after] = runs.map(({ review }) => review.findings[0]);
    expect([after.id, after.line]).toEqual([before.id, before.line + 2]);
  });

  test("a stray NUL far into a plan does not make it binary", async () => {
    const { report } = await cliJson(withPlan(`${PHANTOM_PLAN}${"word ".repeat(2000)}\0`), ["check"]);
    expect(report.verdict).toBe("NO-GO");
  });

  test("Markdown leads with the verdict and its reason", async () => {
    const { stdout } = await cli(withPlan(PAST_THE_END), ["check", "--format", "markdown"]);
    expect(stdout).toMatch(
      /^### plangate: GO-WITH-CHANGES \(facts only\) — `src\/cart.js` has 3 lines, but the plan cites lines 240-260\n/,
    );
  });

  test.each([
    ["empty", " \n", "is empty"],
    ["binary", Buffer.from([137, 80, 0, 1]), "binary or UTF-16"],
    ["UTF-16", Buffer.from("\ufeff# Plan", "utf16le"), "Save it as UTF-8"],
    ["over 1 MiB", "word ".repeat(220_000), "1 MiB"],
    [
      "over 5,000 references",
      Array.from({ length: 5001 }, (_, n) => `- \`src/f${n}.js\``).join("\n"),
      "5,000 distinct references",
    ],
    ["over 20,000 mentions", "`a.js` ".repeat(20_001), "repeats included"],
    ["nested past reading", `${"> ".repeat(120)}deep`, "too deeply"],
  ])("a plan that is %s is INCOMPLETE", async (_, plan, cause) => {
    const run = await cli(withPlan(plan), ["check", "plans/tax.md"]);
    expect(run.code).toBe(2);
    expect(run.stdout.split("\n")[0]).toMatch(new RegExp(`^INCOMPLETE: .*${cause}`));
  });
});

describe.concurrent("where the plan and the code are", () => {
  test("a plan may lie outside the repository, or be ignored by it", async () => {
    const outside = join(tempFolder(), "plan.txt");
    writeFileSync(outside, PHANTOM_PLAN);
    const repo = withPlan(PHANTOM_PLAN, { ".gitignore": "plans/\n" });
    const { report } = await cliJson(repo, ["check", outside, "plans/tax.md"]);
    expect(report.reviews.map(({ verdict }) => verdict)).toEqual(["NO-GO", "NO-GO"]);
  });

  test("it runs from a subfolder, and from elsewhere with --repo", async () => {
    const repo = withPlan(SOUND_PLAN);
    const runs = await Promise.all([
      cliJson({ dir: join(repo.dir, "plans") }, ["check", "tax.md"]),
      cliJson({ dir: tempFolder() }, ["check", "plans/tax.md", "--repo", repo.dir]),
    ]);
    expect(runs.map(({ review }) => [review.plan, review.verdict])).toEqual(
      Array(2).fill(["plans/tax.md", "GO"]),
    );
  });

  test("it reads a bare repository", async () => {
    const repo = createRepo().branch();
    repo.commit({ "plans/tax.md": PHANTOM_PLAN });
    const dir = tempFolder();
    git(dir, "clone", "--bare", repo.dir, ".");
    expect(
      (await cliJson({ dir }, ["check", "plans/tax.md", "--base", "main", "--head", "feature"])).report
        .verdict,
    ).toBe("NO-GO");
  });

  test("it reads a repository with no commit", async () => {
    const repo = createRepo().write({ "plan.md": SOUND_PLAN });
    repo.git("checkout", "--orphan", "fresh");
    expect((await cliJson(repo, ["check", "plan.md"])).report.verdict).toBe("GO");
  });

  test("a source file that a partial clone lacks proves no absence", async () => {
    const repo = createRepo({
      ...SHOP,
      "src/db.py": `def migrate_schema(): pass\n${"#".repeat(5000)}`,
      "plans/tax.md": PHANTOM_PLAN,
    });
    repo.git("config", "uploadpack.allowFilter", "true");
    const dir = tempFolder();
    git(dir, "clone", "--bare", "--filter=blob:limit=4k", `file://${repo.dir}`, ".");
    const run = await cliJson({ dir }, ["check", "plans/tax.md"]);
    expect([run.findings, run.review.references.unchecked]).toEqual([[], 1]);
  });
});

describe.concurrent("bad input gets one line and exit 2", () => {
  test.each([
    [["check", "--fromat", "json"], /unknown option '--fromat'.*--format/],
    [["chek"], /unknown command 'chek'/],
    [["check", "--format", "xml"], /text, json, markdown/],
    [["check", "--fail-on", "always"], /--fail-on cannot be "always". Use one of/],
    [
      ["review", "--model", "gpt-6"],
      /--model cannot be "gpt-6". Did you mean "openai\/gpt-6"\? Write PROVIDER\/NAME/,
    ],
    [["review", "--model", "compatible/x"], /Set base-url/],
    [["review", "--base-url", "localhost:11434"], /http or https URL/],
    [["check", "--base", "mian"], /--base "mian" is not a commit/],
    [["check", "--head=--output=x"], /is not a commit/],
    [["check", "plans/taxes.md"], /plans\/taxes.md is not in the working tree/],
    [["check", "plans/tax.md", "--head", "HEAD"], /leave out --head/],
    [["check", "src"], /is a folder/],
    [["check", "--repo", "nowhere"], /nowhere is not a folder/],
    [["check", "--repo", ".."], /not a git repository/],
    [["check", "--config", "none.yml"], /Cannot read the config none.yml/],
    [["check", "--config", "bad.yml"], /"budget.turns" in bad.yml cannot be -1/],
  ])("%j", async (args, message) => {
    const run = await cli(withPlan(SOUND_PLAN, { "bad.yml": "budget:\n  turns: -1\n" }), args);
    expect([run.code, run.stdout]).toEqual([2, ""]);
    expect(run.stderr).toMatch(/^plangate: .*\n$/);
    expect(run.stderr).toMatch(message);
  });
});
