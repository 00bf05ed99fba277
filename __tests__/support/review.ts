import { call, rule, scriptedModel, startModelServer } from "./model-server.ts";
import { createRepo, SOUND_PLAN } from "./repo.ts";
import { cliJson } from "./run.ts";

export const quote = (path, text, line = 1) => ({ kind: "quote", path, line, text });

export const RETRY = quote("src/retry.js", "    return charge(order.id,  cartTotal(order.items));", 2);
export const NOWHERE = quote("src/retry.js", "database.dropTable('orders');");

export const finding = (severity, title, more = {}) => ({
  severity,
  rule: "missed-caller",
  plan_line: 4,
  title,
  consequence: "Retried orders pay no tax.",
  fix: "Change the retry too.",
  evidence: [RETRY],
  ...more,
});
export const TRUE = finding("MAJOR", "The retry also charges");
export const BLOCKER = finding("BLOCKER", "The retry is never taxed");
export const INVENTED = finding("BLOCKER", "The retry drops the table", { evidence: [NOWHERE] });

export const READ = call("read", { ranges: [{ path: "src/retry.js", start_line: 1, end_line: 0 }] });
export const ACCEPT = rule("accept", "The retry does charge.", RETRY);

const reviewWith =
  (startModel) =>
  async (
    setup,
    scripts,
    { plan = SOUND_PLAN, config = "", repo = createRepo(), args = [], env: more, clock } = {},
  ) => {
    repo.write({ "plans/tax.md": plan, ".github/plangate.yml": config });
    const { adapter, requests, setups } = await startModel(scripts);
    const { args: flags, env } = setups[setup];
    const run = await cliJson(
      repo,
      ["review", "plans/tax.md", ...flags, ...args],
      { ...env, ...more },
      { adapter, clock },
    );
    return {
      ...run,
      requests,
      model: run.review.coverage[1],
      called: requests.map(({ role, body }) => `${role} ${body.model}`),
    };
  };

/** Has the CLI review plans/tax.md with a scripted model. */
export const review = reviewWith(scriptedModel);
/** The same through the provider's SDK and a server. */
export const reviewOverHttp = reviewWith(startModelServer);
