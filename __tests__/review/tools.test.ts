import { expect, test } from "vitest";
import { Codebase } from "../../src/review/evidence/codebase.ts";
import { toolsFor } from "../../src/review/tools/toolbox.ts";
import { treeOf } from "../support/facts.ts";
import { createRepo, SHOP } from "../support/repo.ts";

const repo = createRepo({
  ...SHOP,
  "docs/notes.md": "cartTotal\n",
  "long.txt": "line\n".repeat(500),
  "test/cart.test.js": "cartTotal([]);\n",
});
repo.commit({ "src/retry.js": SHOP["src/retry.js"].replace("charge(", "chargeOnce(") });
repo.commit({ "src/retry.js": `${SHOP["src/retry.js"].replace("charge(", "chargeOnce(")}// End\n` });
const tools = toolsFor(new Codebase(await treeOf(repo)));
const run = (name, input) => tools.find((tool) => tool.name === name).run(JSON.stringify(input));

test.each([
  [
    "read",
    {
      ranges: [
        { path: "src/cart.js", start_line: 3, end_line: 9 },
        { path: "gone.js" },
        { path: "docs/notes.md" },
      ],
    },
    "src/cart.js, lines 3-3 of 3\n3| }\n\ngone.js is not a file of the repository.\n\ndocs/notes.md, lines 1-1 of 1\n1| cartTotal",
  ],
  [
    "grep",
    { pattern: "\\bretry\\w+\\(", glob: "*.js" },
    "src/retry.js:3: export function retryPayment(order) {",
  ],
  [
    "grep",
    { pattern: "CARTTOTAL", ignore_case: true, glob: null, exclude: ["src", "*.test.js", ""] },
    "docs/notes.md:1: cartTotal",
  ],
  ["grep", { pattern: "// End", context: 1 }, "src/retry.js:6\n5| }\n6| // End"],
  [
    "grep",
    { pattern: "^export|return", glob: "cart.js", context: 5 },
    `src/cart.js:1,2\n${SHOP["src/cart.js"]
      .trim()
      .split("\n")
      .map((line, index) => `${index + 1}| ${line}`)
      .join("\n")}`,
  ],
  ["glob", { pattern: "src/c*.js" }, "src/cart.js\nsrc/checkout.js"],
  ["glob", { pattern: "docs" }, "docs/notes.md"],
])("%s answers %j", async (name, input, output) => {
  expect(await run(name, input)).toBe(output);
});

test("a read that is cut short says where to go on", async () => {
  expect(await run("read", { path: "long.txt" })).toMatch(
    /400\| line\n\(Cut short. Read on from line 401.\)$/,
  );
});

test("references keeps definitions, uses, tests and documents apart", async () => {
  expect(await run("references", { name: "Cart.cartTotal()" })).toMatch(
    /^Definitions:\nsrc\/cart.js:1.*\n\nUses:\n.*src\/retry.js:4 in retryPayment: return.*\n\nTests:\ntest\/cart.test.js:1.*\n\nDocuments:\ndocs\/notes.md:1/s,
  );
});

test("history lists only the commits that touched the name", async () => {
  const entries = (await run("history", { name: "charge(", path: "src/retry.js" })).split("\n\n");
  expect(entries.map((entry) => entry.replace(/ \d{4}-\d\d-\d\d/, ""))).toEqual([
    `${repo.git("rev-parse", "--short=7", "HEAD~")} Change\n-  return charge(order.id, cartTotal(order.items));`,
    `${repo.git("rev-parse", "--short=7", "HEAD~2")} Change\n+  return charge(order.id, cartTotal(order.items));`,
  ]);
});

test.each([
  ["grep", { pattern: "charge(" }, "The search failed"],
  ["grep", { pattern: "charge", glob: "lib" }, "No file matches"],
  ["history", { name: "charge", path: "--all" }, "is not a file"],
  ["read", { ranges: [] }, "Give 1 to 10"],
])("%s with %j is an error, not an empty result", async (name, input, message) => {
  await expect(run(name, input)).rejects.toThrow(message);
});
