import { resolveSettings } from "../../src/config/settings.ts";
import { checkFacts } from "../../src/facts/check.ts";
import { readPlan } from "../../src/plan/read.ts";
import { Checkout } from "../../src/repo/checkout.ts";
import { Store } from "../../src/repo/store.ts";
import { worstPerId } from "../../src/verdict/finding.ts";
import { summarize } from "./run.ts";

export const parse = (text) => readPlan(Buffer.from(text)).plan;

export async function treeOf(repo) {
  const store = await Store.create(await Checkout.open(repo.dir));
  return store.tree(repo.git("rev-parse", "HEAD"));
}

/** Checks plans against the repository's last commit, in this process. */
export async function checkerFor(repo) {
  const tree = await treeOf(repo);
  const facts = (text, config = "") => {
    const settings = resolveSettings({ path: "config.yml", bytes: Buffer.from(config) }, {}, String);
    return checkFacts(
      { path: "plans/plan.md", baseline: tree, laterTrees: [], head: tree },
      [{ plan: parse(text) }],
      settings,
      { withMentions: true },
    );
  };
  return {
    facts,
    check: async (text, config) => summarize(worstPerId((await facts(text, config)).findings)),
  };
}
