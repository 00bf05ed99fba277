import { rule, scriptedModel } from "./model-server.ts";
import { createRepo, SHOP } from "./repo.ts";
import { finding, quote } from "./review.ts";
import { cliJson } from "./run.ts";

export const PLAN = "plans/tax.md";
export const TAX_PLAN = `# Tax

- [ ] Create \`src/tax.js\` with the rates.
- [ ] Modify \`src/checkout.js\` to add the tax.
- [ ] Modify \`src/retry.js\` to add the tax too.
`;
export const ticked = (...numbers) => {
  let number = 0;
  return TAX_PLAN.replaceAll("[ ]", (box) => (numbers.includes(++number) ? "[x]" : box));
};

const taxed = (path) => SHOP[path].replace("cartTotal(order.items)", "withTax(cartTotal(order.items))");
/** The code of each step of TAX_PLAN. */
export const WORK = [
  { "src/tax.js": "export const withTax = (amount) => amount * 1.2;\n" },
  { "src/checkout.js": taxed("src/checkout.js") },
  { "src/retry.js": taxed("src/retry.js") },
];
export const ALL_WORK = Object.assign({}, ...WORK);

const done = (path, text) => ({ status: "done", evidence: [quote(path, text)] });
export const DONE = {
  1: done("src/tax.js", "export const withTax"),
  2: done("src/checkout.js", "withTax(cartTotal"),
  3: done("src/retry.js", "withTax(cartTotal"),
};
export const UNTAXED = { kind: "absent", path: "src/retry.js", text: "withTax" };
export const RETRY_MISSING = { status: "missing", reason: "Retries pay no tax.", evidence: [UNTAXED] };

export const RATE = quote("src/tax.js", "amount * 1.2");
export const BUG = finding("BLOCKER", "The amount is not rounded", { rule: "bug", evidence: [RATE] });
export const UPHOLD = rule("accept", "It is so.", RATE);
export const TWO_STEPS = { ...WORK[0], ...WORK[1] };
export const LACKING = { ...DONE, 3: RETRY_MISSING };

export const implementationIn = ({ report }) => report.reviews.find(({ kind }) => kind === "implementation");
export const statusesIn = (run) => implementationIn(run).steps.map(({ status }) => status);
export const openIn = (review) =>
  review.findings
    .filter(({ status }) => status === "open")
    .map(({ severity, rule }) => `${severity} ${rule}`);

/** A branch that makes `changes` after `plan` was merged. */
export function branchWith(changes, { plan = TAX_PLAN, base = {} } = {}) {
  const repo = createRepo({ ...SHOP, ...base });
  repo.commit({ [PLAN]: plan });
  return repo.branch().write(changes);
}

export const verify = (repo, args = [PLAN], env, options) => cliJson(repo, ["verify", ...args], env, options);

/** Verifies with a scripted model. `again` repeats the run. */
export async function verified(repo, scripts, args = []) {
  const { adapter, requests, setups } = scriptedModel({ "code refuter": [UPHOLD], ...scripts });
  const again = () =>
    verify(repo, [PLAN, ...setups.compatible.args, ...args], setups.compatible.env, { adapter });
  return { ...(await again()), again, requests, roles: requests.map(({ role }) => role) };
}

/** The third step, begun and not finished. */
export const HALF_WORK = { "src/retry.js": `import { withTax } from "./tax.js";\n${SHOP["src/retry.js"]}` };
export const RETRY_PARTIAL = {
  status: "partial",
  severity: "BLOCKER",
  title: "The retry imports the tax and never adds it",
  evidence: [quote("src/retry.js", "import { withTax }")],
};
