import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { PROSE_EXTENSIONS } from "../../src/util/file-kinds.ts";
import { createRepo, PHANTOM_PLAN, SHOP } from "../support/repo.ts";
import { cli, PROJECT } from "../support/run.ts";

describe("the pre-commit hook", () => {
  const [hook] = parse(readFileSync(`${PROJECT}.pre-commit-hooks.yaml`, "utf8"));
  const exitCodeIn = async (repo, env) =>
    (await cli(repo, [...hook.entry.split(" ").slice(1), "README.md", "plans/tax.md"], env)).code;
  const PHANTOM = { "plans/tax.md": PHANTOM_PLAN, "README.md": "Read me." };

  test("stops a phantom, also in a repository's first commit", async () => {
    const repo = createRepo().write(PHANTOM);
    expect(await exitCodeIn(repo)).toBe(1);
    repo.git("checkout", "--orphan", "first");
    expect(await exitCodeIn(repo)).toBe(1);
  });

  test("stops one that is committed, on a branch or since --from-ref", async () => {
    const repo = createRepo().branch();
    repo.commit(PHANTOM);
    expect(await exitCodeIn(repo)).toBe(1);
    repo.git("branch", "--force", "main");
    expect([await exitCodeIn(repo), await exitCodeIn(repo, { PRE_COMMIT_FROM_REF: "HEAD~1" })]).toEqual([
      0, 1,
    ]);
  });

  test("lets a step be ticked as it is carried out", async () => {
    const plan = "- [ ] Delete `src/retry.js`.\n- [ ] Modify `src/cart.js`.\n";
    const repo = createRepo().branch();
    repo.commit({ "plans/tax.md": plan });
    repo.write({ "plans/tax.md": plan.replace("[ ]", "[x]"), "src/retry.js": null, "src/cart.js": null });
    expect(await exitCodeIn(repo)).toBe(0);
  });

  test("takes the plans from the config that is being committed", async () => {
    const repo = createRepo({ ...SHOP, ".github/plangate.yml": "fail_on: never" });
    expect(
      await exitCodeIn(repo.write({ ...PHANTOM, ".github/plangate.yml": "plans: '!plans/tax.md'" })),
    ).toBe(0);
  });

  test("is given every kind of document", () => {
    const files = new RegExp(hook.files.replace("(?i)", ""));
    expect(PROSE_EXTENSIONS.filter((extension) => !files.test(`a.${extension}`))).toEqual([]);
  });
});
