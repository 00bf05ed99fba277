import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { WordSearch } from "../../src/code/word-search.ts";
import { changesBetween } from "../../src/repo/history.ts";
import { anyOf } from "../../src/repo/search.ts";
import { treeOf } from "../support/facts.ts";
import { createRepo, git, PHANTOM_PLAN, SHOP, tempFolder } from "../support/repo.ts";
import { cliJson } from "../support/run.ts";

test("texts joined into one pattern match where the longest of them does", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "b", ".", "(", "\\", "😀", "😁"),
    minLength: 1,
    maxLength: 5,
  });
  fc.assert(
    fc.property(fc.array(text, { minLength: 1 }), text, (texts, subject) => {
      const [longest] = texts
        .filter((other) => subject.startsWith(other))
        .sort((a, b) => b.length - a.length);
      expect(new RegExp(`^${anyOf(texts)}`).exec(subject)?.[0]).toBe(longest);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test.each([0, 6000])(
  "whole words are found among %i others, more than one pattern can hold",
  async (amount) => {
    const words = new WordSearch(
      await treeOf(createRepo({ "a.js": "total totals(sub_total)\ncafé total;\n" })),
    );
    const others = Array.from(
      { length: amount },
      (_, n) => `w${(n * 7919).toString(36)}LongEnoughToFillThePattern`,
    );
    const found = await Promise.all(
      ["total", "totals", "sub", "tot", ...others].map((word) => words.occurrences(word)),
    );
    expect(found.flat().map(({ text, line }) => `${text}:${line}`)).toEqual([
      "total:1",
      "total:2",
      "totals:1",
    ]);
  },
);

test("a tree's words are the same whether it is searched whole, or where it differs from another", async () => {
  const repo = createRepo();
  const before = await treeOf(repo);
  const commit = repo.commit({
    "src/retry.js": null,
    "src/[id].js": "cartTotal(fresh);\n",
    "src/cart.js": `\n${SHOP["src/cart.js"]}`,
  });
  const after = before.store.tree(commit);
  const changes = await changesBetween(before.store, before.commit, commit);
  const [whole, near] = [
    new WordSearch(after),
    new WordSearch(
      after,
      new WordSearch(before),
      changes.map(({ path }) => path),
    ),
  ];
  const lookUp = (words) =>
    Promise.all(["cartTotal", "retryPayment", "fresh", "placeOrder"].map((word) => words.occurrences(word)));
  const expected = await lookUp(whole);
  expect(expected.map(({ length }) => length)).toEqual([4, 0, 1, 1]);
  expect(await lookUp(near)).toEqual(expected);
});

const findingsIn = async (repo, ...args) => (await cliJson(repo, ["check", ...args])).findings;

test("a near name is found behind more minified text than is read whole", async () => {
  const data = `{"$schema":1,"a":"${"x ".repeat(2 ** 22)}"}\n`;
  const repo = createRepo({
    "a.json": data,
    "b.json": data,
    "c.json": data,
    "src/cart.js": "function migrate_schemas() {}\n",
  });
  expect(await findingsIn(repo.write({ "plans/tax.md": PHANTOM_PLAN }))).toEqual([
    "MAJOR missing-symbol migrate_schema",
  ]);
});

test("a document in capitals is no code", async () => {
  const repo = createRepo({ ...SHOP, "NOTES.MD": "migrate_schema and migrate_schemas\n" });
  expect(await findingsIn(repo.write({ "plans/tax.md": PHANTOM_PLAN }))).toEqual([
    "BLOCKER missing-symbol migrate_schema",
  ]);
});

test("the working tree's own ignore rules apply to a plan that is being edited", async () => {
  const repo = createRepo().branch();
  repo.commit({ "plans/tax.md": "Modify `src/local.js`.\n" });
  repo.write({ ".git/info/exclude": "local.js\n", "plans/tax.md": "Modify `src/local.js` soon.\n" });
  expect(await findingsIn(repo)).toEqual([]);
});

test.runIf(process.platform === "linux")(
  "the base branch confirms a name from a file whose name is not UTF-8",
  async () => {
    const repo = createRepo().branch();
    repo.commit({ "plans/tax.md": PHANTOM_PLAN });
    repo.git("checkout", "main");
    writeFileSync(Buffer.from(`${repo.dir}/src/caf\xe9.js`, "latin1"), "function migrate_schema() {}\n");
    repo.commit();
    expect(await findingsIn(repo, "--base", "main", "--head", "feature")).toEqual([]);
  },
);

test("a blobless clone that lacks only the old version of a file still shows what is absent", async () => {
  const repo = createRepo({ ...SHOP, "plans/tax.md": "1. Create `taxOf()` in `src/cart.js`.\n" }).branch();
  repo.commit({ "src/cart.js": "export const rate = 1;\n" });
  repo.git("config", "uploadpack.allowFilter", "true");
  const dir = tempFolder();
  git(dir, "clone", "--filter=blob:none", pathToFileURL(repo.dir).href, ".");
  const { findings } = await cliJson({ dir }, ["verify", "plans/tax.md", "--base", "origin/main"]);
  expect(findings).toEqual(["MAJOR symbol-not-created taxOf"]);
});
