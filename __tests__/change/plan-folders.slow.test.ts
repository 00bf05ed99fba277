import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { runAction } from "../support/action.ts";
import { startGitHub } from "../support/fake-github.ts";
import { ALL_WORK, TAX_PLAN } from "../support/implementation.ts";
import { createRepo, PHANTOM_PLAN } from "../support/repo.ts";
import { cliJson } from "../support/run.ts";

const CONFIG = ".github/plangate.yml";
const link = (target) => ({ target });
const submodule = (digit) => ({ commit: digit.repeat(40) });

function commit(repo, entries) {
  for (const [path, entry] of Object.entries(entries)) {
    const file = join(repo.dir, path);
    mkdirSync(entry?.commit ? file : dirname(file), { recursive: true });
    if (entry?.target) symlinkSync(entry.target, file, "dir");
    else if (entry?.commit)
      repo.git("update-index", "--add", "--cacheinfo", `160000,${entry.commit},${path}`);
    else repo.write({ [path]: entry });
  }
  repo.commit();
}

async function pullRequest(base, changes, more) {
  const repo = createRepo();
  commit(repo, base);
  commit(repo.branch(), changes);
  return Object.assign(await startGitHub(repo), more);
}

const reportsOn = async (hub) => [(await runAction(hub)).report, (await cliJson(hub.repo, ["check"])).report];

describe.concurrent("a plan behind a symlink", () => {
  const PLAN = "docs/design/tax.md";
  test.each([
    ["plans/", { plans: link("docs/design") }, {}],
    ["a chain of links", { "app/plans": link("../notes/design/"), notes: link("./docs") }, {}],
    [
      "a folder of the config",
      { rfcs: link("docs"), [CONFIG]: "plans: rfcs/*/tax.md" },
      { hasNoCheckout: true },
    ],
  ])("is reviewed through %s", async (_, base, more) => {
    const hub = await pullRequest(base, { [PLAN]: PHANTOM_PLAN, "docs/design/README.md": "a" }, more);
    for (const report of await reportsOn(hub))
      expect(report).toMatchObject({ verdict: "NO-GO", reviews: [{ plan: PLAN }] });
  });

  test("can be named by the link's path", async () => {
    const base = { plans: link("docs/design"), [PLAN]: TAX_PLAN };
    const hub = await pullRequest(base, ALL_WORK, { description: "Plan: plans/tax.md" });
    expect((await runAction(hub)).report).toMatchObject({ verdict: "GO", reviews: [{ plan: PLAN }] });
    expect(
      (await cliJson(hub.repo, ["check", "plans/tax.md", "--base", "main", "--head", "HEAD"])).review.plan,
    ).toBe(PLAN);
  });

  test("costs other documents no fetch", async () => {
    const hub = await pullRequest(
      { plans: link("docs/design") },
      { "docs/a.md": "a" },
      { gitOverHttp: true },
    );
    await runAction(hub);
    expect([hub.states(), hub.fetches, hub.comments]).toEqual([["success"], 0, []]);
  });
});

describe.concurrent("what is not reviewed", () => {
  test.each([
    [/`plans`.*is a submodule/, { plans: submodule("1") }, { plans: submodule("2") }],
    [/`specs`.*is a submodule/, { [CONFIG]: "plans: specs/*/plan.md" }, { specs: submodule("1") }],
    [
      /`plans`.*leads into a submodule/,
      { plans: link("notes/all"), notes: submodule("1"), ".gitmodules": "" },
      { notes: submodule("2") },
    ],
    [/`docs\/plans`.*leads out of the repository/, {}, { "docs/plans": link("../../notes") }],
    [/`plans\/completed\/tax.md` is new.*finished plans/, {}, { "plans/completed/tax.md": PHANTOM_PLAN }],
    [/`design\/done\/a.md` is new/, { plans: link("design") }, { "design/done/a.md": PHANTOM_PLAN }],
    [
      /`work\/archive\/a.md` is new/,
      { [CONFIG]: "plans: work/active" },
      { "work/archive/a.md": PHANTOM_PLAN },
    ],
  ])("gets the notice %s", async (notice, base, changes) => {
    const hub = await pullRequest(base, changes);
    for (const report of await reportsOn(hub))
      expect(report.notices).toEqual([expect.stringMatching(notice)]);
    expect([hub.states(), hub.comments]).toEqual([["success"], []]);
  });

  test.each([
    ["a plan moved to completed/", { "plans/tax.md": null, "plans/completed/2026-tax.md": TAX_PLAN }],
    ["a plan rewritten as it moves", { "plans/tax.md": null, "plans/completed/tax.md": "It is done." }],
    ["an edit to a finished plan", { "plans/done/old.md": PHANTOM_PLAN }],
    ["another submodule", { lib: submodule("1") }],
  ])("gets no notice for %s", async (_, changes) => {
    const hub = await pullRequest({ "plans/tax.md": TAX_PLAN, "plans/done/old.md": "Old" }, changes);
    for (const report of await reportsOn(hub))
      expect([report.verdict, report.notices, report.reviews.filter(({ kind }) => kind === "plan")]).toEqual([
        "GO",
        undefined,
        [],
      ]);
  });
});
