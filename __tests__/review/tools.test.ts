import { expect, test } from "vitest";
import { definitionsIn } from "../../src/code/syntax.ts";
import { Codebase } from "../../src/review/evidence/codebase.ts";
import { toolsFor } from "../../src/review/tools/toolbox.ts";
import { treeOf } from "../support/facts.ts";
import { createRepo, SHOP } from "../support/repo.ts";

const repo = createRepo({
  ...SHOP,
  "docs/notes.md": "cartTotal\n",
  "data.json": `${"a ".repeat(2000)}needle-42 ${"b ".repeat(2000)}\n`,
  "long.txt": "line\n".repeat(500),
  "test/cart.test.js": "cartTotal([]);\n",
  "vendor/cart/cart.js": "function cartTotal() {}\nonlyVendored();\n",
  "src/prompt.py": `class Prompt:\n    def text(self):\n        return "${"word ".repeat(900)}end"\n\n    def other(self):\n        pass\n`,
});
repo.commit({ "src/retry.js": `${SHOP["src/retry.js"]}// End\n` });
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
    { pattern: "CARTTOTAL", ignore_case: true, glob: null, exclude: ["src", "*.test.js", "vendor", ""] },
    "docs/notes.md:1: cartTotal",
  ],
  ["grep", { pattern: "// End", context: 1 }, "src/retry.js:6\n5| }\n6| // End"],
  [
    "grep",
    { pattern: "^export|return", glob: "src/cart.js", context: 5 },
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

test("a function is read by name, whole, and the project's own comes first", async () => {
  expect(await run("read", { name: "Cart.cartTotal()" })).toMatch(
    /^src\/cart.js, lines 1-3 of 3\n1\| export function cartTotal.*3\| }\n\nvendor\/cart\/cart.js, lines 1-1 of 2/s,
  );
});

test("a method ends before the next, and its long line is not cut", async () => {
  expect(await run("read", { path: "src/prompt.py", name: "text" })).toMatch(
    /^src\/prompt.py, lines 2-3 of 6\n.*word end"$/s,
  );
});

test.each([
  ["a string", 'def f():\n    return """\nSELECT 1\n"""', "def g():"],
  ["a comment", "def f():\n    a = 1\n# a = 2\n    return a", "# About g\ndef g():"],
  ["a directive", "int f() {\n#ifdef X\n  x();\n#endif\n}", "int g() {"],
  ["a label", "func f() {\nloop:\n\tfor {\n\t}\n}", "func g() {"],
  ["a template", "function f() {\n  return `\nit's /* here\n`;\n}", "/* g */"],
])("a function does not end at %s in the first column", (_, body, next) => {
  const lines = body.split("\n");
  expect(definitionsIn([...lines, "", ...next.split("\n")], "f")).toEqual([{ start: 1, end: lines.length }]);
});

test("a search skips vendored code and says so, unless that is asked for or is all that matches", async () => {
  const hidden = await run("grep", { pattern: "function cartTotal" });
  expect(hidden).toMatch(
    /^src\/cart.js:1: .*\n\(Also in 1 vendored or generated file, such as vendor\/cart\/cart.js/,
  );
  expect(await run("glob", { pattern: "cart.js" })).toMatch(/^src\/cart.js\n\(Also in 1 vendored/);
  expect(await run("grep", { pattern: "cartTotal", glob: "vendor" })).toMatch(/^vendor\/cart\/cart.js:1/);
  expect(await run("grep", { pattern: "onlyVendored" })).toBe("vendor/cart/cart.js:2: onlyVendored();");
});

test.each([
  ["grep", { pattern: "charge(" }, "The search failed"],
  ["grep", { pattern: "charge", glob: "lib" }, "No file matches"],
  ["read", { name: "refund" }, "No definition of refund"],
  ["read", { ranges: [] }, "Give 1 to 20"],
])("%s with %j is an error, not an empty result", async (name, input, message) => {
  await expect(run(name, input)).rejects.toThrow(message);
});

test.each([0, 1])("a search with %i lines of context shows the match in a long line", async (context) => {
  const output = await run("grep", { pattern: String.raw`(?i)NEEDLE-\d++`, context });
  expect([output.length < 1100, output]).toEqual([
    true,
    expect.stringMatching(/….*needle-42.*`read` shows more/),
  ]);
});

test.each([
  ["a generic class", "export class f<\n  T,\n> extends Base<T> {\n  a = 1;\n}"],
  ["a Python class with type parameters", "class f[\n    T,\n](Base):\n    a = 1"],
  ["a Rust function with bounds", "fn f<T>(a: T)\nwhere\n    T: Copy,\n{\n    g()\n}"],
  ["a function with a long return type", "function f(): Promise<{\n  a: number;\n}> {\n  return g();\n}"],
  ["a function that takes fields", "function f({\n  a,\n}: Options) {\n  return a;\n}"],
  [
    "a method with long parameters",
    "  async f<T>(\n    a: (b: T) => void,\n  ): Promise<T> {\n    return g();\n  }",
  ],
])("%s is read whole", (_, body) => {
  const lines = body.split("\n");
  expect(definitionsIn([...lines, "", "function g() {"], "f")).toEqual([{ start: 1, end: lines.length }]);
});

test.each([
  "f(\n    a,\n  );",
  "const f = other.f(a);",
  "f(a, () => {\n  });",
  "await f(a);",
  "// the function f is slow",
  'log("class f")',
])("%j is no definition", (line) => {
  expect(definitionsIn(`function g() {\n  ${line}\n}`.split("\n"), "f")).toEqual([]);
});
