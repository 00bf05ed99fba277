import { expect, test } from "vitest";
import { checkerFor } from "../support/facts.ts";
import { createRepo, SHOP } from "../support/repo.ts";

const { check, facts } = await checkerFor(
  createRepo({
    ...SHOP,
    "src/cart.js": `${SHOP["src/cart.js"]}export function fetchRates() {}\n`,
    "src/index.ts": 'export * from "./cart.js";\n',
    "src/all.ts": 'export * from "zod";\n',
    "a/util.js": "\n",
    "b/util.js": "\n",
    "e2e/fakes.js": "\n",
    "web/fakes/rates.js": "\n",
    "proto/shop.pb.go": "package proto\n",
    "vendor/ring/src/hkdf.rs": "pub struct Salt;\n",
    "go.mod": "module example.org/shop\n",
    "cart/cart.go": "package cart\n\nfunc FetchRates() {}\n",
    "errors/errors.go": "package errors\n",
    "shop/__init__.py": "from .cart import *\n",
    "shop/cart.py": "def fetch_rates():\n    pass\n",
    "shop/logging.py": "LEVEL = 1\n",
    "Cargo.toml": '[package]\nname = "shop-core"\n',
    "src/lib.rs": "pub mod rates;\n",
    "src/rates.rs": "pub fn fetch_rates() {}\npub struct Rate;\n",
  }),
);
const fence = (code, language) => `\n\n\`\`\`${language}\n${code}\n\`\`\`\n\n`;

test.each([
  ['import { fetchRate } from "./cart.js";', "js", "fetchRate"],
  ['import {\n  cartTotal,\n  fetchRate as rate,\n} from "@/cart";', "ts", "fetchRate"],
  ['const { fetchRate } = require("../src/cart");', "javascript", "fetchRate"],
  ['// src/tax.ts\nimport { fetchRate } from "./index";', "", "fetchRate"],
  ["rate := cart.FetchRate()", "go", "FetchRate"],
  ['import c "example.org/shop/cart"\n\nfunc main() { c.FetchRate() }', "go", "FetchRate"],
  ["from shop.cart import fetch_rate", "python", "fetch_rate"],
  ["from shop import (\n    cart,\n    fetch_rate,\n)", "py", "fetch_rate"],
  ['from shop.cart import fetch_rate\n__all__ = ["fetch_rate"]', "py", "fetch_rate"],
  ["use crate::rates::{fetch_rate, Rate};", "rust", "fetch_rate"],
  ["let rate = shop_core::rates::fetch_rate();", "rust", "fetch_rate"],
])("%j is a MAJOR, with the nearest name", async (code, language, name) => {
  expect((await facts(fence(code, language))).findings).toMatchObject([
    {
      severity: "MAJOR",
      rule: "missing-import",
      subject: name,
      fix: expect.stringContaining(`\`${name}s\``),
    },
  ]);
});

test("a name from the wrong module is traced to the right one", async () => {
  const [finding] = (await facts(fence('import { retryPayment } from "./cart.js";', "js"))).findings;
  expect(finding.fix).toContain("`src/retry.js`");
});

const IMPORT = fence('import { fetchRate } from "./cart.js";', "js");
test.each([
  ["a re-export", fence('import { cartTotal } from "./index";', "ts")],
  ["a star import in Python", fence("from shop import fetch_rates", "py")],
  ["a dependency's re-export", fence('import { object } from "./all";', "ts")],
  ["a dependency", fence('import { fetchRate } from "cart";', "js")],
  ["a name that the plan adds in words", `Add \`fetchRate()\` to \`src/cart.js\`.${IMPORT}`],
  ["a name that the plan adds in code", `${fence("export const fetchRate = () => 1;", "js")}${IMPORT}`],
  ["a new module", `Create \`src/tax.js\`.${fence('import { applyTax } from "./tax.js";', "js")}`],
  [
    "a function that the plan moves",
    `Move \`retryPayment()\` to \`src/cart.js\`.${fence('import { retryPayment } from "./cart.js";', "js")}`,
  ],
  ["a destructured export", `${fence("export const { fetchRate } = makeApi();", "js")}${IMPORT}`],
  [
    "a variable of another block",
    fence("for _, cart := range carts {}", "go") + fence("cart.FetchRate()", "go"),
  ],
  ["a comment", fence('// import { fetchRate } from "./cart.js";', "js")],
  ["a variable named like a package", fence("cart := newCart()\ncart.FetchRate()", "go")],
  ["Go's own package", fence('return errors.New("no rate")', "go")],
  ["Python's own module", fence("from logging import getLogger", "py")],
  [
    "a dependency's module of the same name",
    `Modify \`src/rates.rs\`.${fence("let table = rates::Table::new();", "rust")}`,
  ],
  ["a name that several modules have", fence('import { fetchRate } from "./util";', "js")],
  ["a file named like a folder elsewhere", fence('import { fetchRate } from "@/fakes";', "js")],
  ["a string", fence('"rates::fetch_rate" => run(),', "rust")],
  ["generated code", fence("return proto.NewRequest()", "go")],
  ["vendored code", fence("let key = hkdf::Hkdf::new();", "rust")],
  ["a sketch", `Roughly:${IMPORT}`],
  ["a line with a remark", fence("from shop.cart import fetch_rate  # adjust to the real name", "py")],
  [
    "a constant of a Go block",
    fence('const (\n\tFlat Kind = "flat"\n)', "go") + fence("return cart.Flat", "go"),
  ],
  ["a trait's member", fence("let rate = rates::Rate::default();", "rust")],
])("%s makes no finding", async (_, plan) => expect(await check(plan)).toEqual([]));
