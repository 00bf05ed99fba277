import { expect, test } from "vitest";
import { mayDefine } from "../../src/util/definitions.ts";

test.each([
  "export async function addTax(a) {",
  "  addTax(amount) {",
  "void Cart::addTax(int a) {",
  "fun Cart.addTax(a: Int) {",
  "addTax(int a)",
  "function M.addTax(a)",
  "addTax <- function(a) a",
  "(defn addTax [a]",
  "  public Money addTax(Money net)",
  "export const { addTax } = makeApi();",
  "  addTax: (a) => a,",
])("%j may define the name", (line) => expect(mayDefine(line, "addTax")).toBe(true));

test.each([
  "addTax();",
  "  const total = addTax(net);",
  "  return addTax(net)",
  "match addTax(db) {",
  "addTax(db, {",
  "ok ? addTax : other",
  "  addTax,",
  "# TODO def addTax():",
  'import { addTax } from "./tax.js";',
])("%j only uses it", (line) => expect(mayDefine(line, "addTax")).toBe(false));
