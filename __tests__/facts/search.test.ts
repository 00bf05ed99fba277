import fc from "fast-check";
import { expect, test } from "vitest";
import { Words } from "../../src/facts/words.ts";
import { anyOf } from "../../src/repo/any-of.ts";
import { changesBetween } from "../../src/repo/history.ts";
import { treeOf } from "../support/facts.ts";
import { createRepo, SHOP } from "../support/repo.ts";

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
    const words = new Words(await treeOf(createRepo({ "a.js": "total totals(sub_total)\ncafé total;\n" })));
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
  const [whole, near] = [new Words(after), new Words(after, { words: new Words(before), changes })];
  const lookUp = (words) =>
    Promise.all(["cartTotal", "retryPayment", "fresh", "placeOrder"].map((word) => words.occurrences(word)));
  const expected = await lookUp(whole);
  expect(expected.map(({ length }) => length)).toEqual([4, 0, 1, 1]);
  expect(await lookUp(near)).toEqual(expected);
});
