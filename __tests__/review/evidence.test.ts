import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkCitation } from "../../src/review/evidence/citations.ts";
import { Codebase } from "../../src/review/evidence/codebase.ts";
import { treeOf } from "../support/facts.ts";
import { createRepo, SHOP } from "../support/repo.ts";

const repo = createRepo({
  ...SHOP,
  ".gitignore": "*.gen.ts\n",
  "app/[id].js": "save();\n\n\n\nsave();\n",
  "app/(auth)/login.js": "\n",
  "app/i.js": "other();\n",
  "docs/notes.md": "applyTax\n",
});
repo.git("update-index", "--add", "--cacheinfo", `160000,${repo.git("rev-parse", "HEAD")},libs/core`);
repo.git("commit", "-m", "Add a submodule");
mkdirSync(join(repo.dir, "libs/core"), { recursive: true });
const tree = await treeOf(repo);
const laterTrees = [await treeOf(createRepo({ "src/rates.js": "taxRate();\n" }))];
const check = (citation) =>
  checkCitation(
    { path: "", line: 0, text: "", ...citation },
    {
      codebase: new Codebase(tree),
      laterTrees,
      planPath: "plans/tax.md",
      documents: [{ plan: { lines: ["# Tax", "Retries are", "idempotent."] } }],
    },
  );

test.each([
  [{ kind: "quote", path: "./app/[id].js", line: 4, text: "save();" }, { line: 5 }],
  [
    {
      kind: "quote",
      path: "src/cart.js",
      line: 90,
      text: "1| export function cartTotal(items) {\n2| return items",
    },
    { line: 1 },
  ],
  [
    { kind: "plan", text: "Retries are idempotent" },
    { line: 2, text: "Retries are\nidempotent." },
  ],
  [{ kind: "absent", text: "applyTax" }, { text: '"applyTax" occurs nowhere in the code.' }],
  [{ kind: "absent", path: "src/cart.js", text: "charge(" }, { kind: "search" }],
  [{ kind: "absent", path: "migrations/**" }, { text: "No file matches migrations/**." }],
])("holds: %j", async (citation, evidence) => {
  expect(await check(citation)).toMatchObject({ evidence });
});

test.each([
  [{ kind: "quote", path: "src/cart.js", text: "charge(order.id" }, "does not contain"],
  [{ kind: "quote", path: "src/cart.js", text: " } " }, "too short"],
  [{ kind: "quote", path: "src/tax.js", text: "export function" }, "is not a file"],
  [{ kind: "plan", text: "No downtime" }, "does not contain"],
  [{ kind: "absent", text: "retryPayment" }, "does occur, at src/retry.js:3"],
  [{ kind: "absent", path: "lib/**", text: "charge" }, "proves nothing"],
  [{ kind: "absent", path: "*.js" }, "exists"],
  [{ kind: "absent", path: "app/(auth)/*.js" }, "exists"],
  [{ kind: "absent", path: "src\\cart.js" }, "exists"],
  [{ kind: "absent", path: "../other/a.js" }, "outside the repository"],
  [{ kind: "absent", text: "cartTotal\\(|nothing" }, "does occur"],
  [{ kind: "absent", path: "libs/**", text: "charge" }, "is a submodule"],
  [{ kind: "absent", path: "src/**/*.gen.ts" }, "git ignores"],
  [{ kind: "absent", path: "src/cart.js, src/retry.js" }, "not one path"],
  [{ kind: "absent", path: "plans/tax.md", text: "retries" }, "the plan does say"],
  [{ kind: "absent", text: "taxRate" }, "on which the plan may build"],
])("fails: %j", async (citation, fault) => {
  expect((await check(citation)).fault).toContain(fault);
});
