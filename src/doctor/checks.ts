import { planMatcherIn } from "../change/plan-folders.ts";
import { unreadableFolders } from "../change/unreviewed.ts";
import { DEFAULT_CONFIG_PATH } from "../config/defaults.ts";
import type { ConfigFile } from "../config/file.ts";
import { areDefaultPlans, DEFAULT_PLANS, planMatcher } from "../config/globs.ts";
import { definitionsIn } from "../config/reviewers.ts";
import type { Settings } from "../config/schema.ts";
import { labelOf, type SharedReader } from "../config/shared.ts";
import { findPlanGlobs, survey } from "../init/layouts.ts";
import type { Tree } from "../repo/tree.ts";
import { count, truncated } from "../util/text.ts";

/** One thing that `plangate doctor` looked at. Only a problem makes it fail. */
export interface Check {
  topic: "config" | "plans" | "workflow" | "hooks" | "definitions" | "models" | "key";
  state: "ok" | "warning" | "problem";
  message: string;
  details?: string[];
}

const MAX_LISTED = 10;
const MISNAMED_CONFIG = /^(?:\.github\/)?\.?plangate(?:\.config|rc)?\.(?:ya?ml|json)$/i;

/** `file` is valid or absent, because an invalid config has already thrown. */
export function checkConfig(file: ConfigFile | undefined, { shared }: Settings, paths: string[]): Check {
  const details = shared?.map((other) => `it extends ${labelOf(other)}, which was read and is valid`);
  if (file?.notice) return { topic: "config", state: "warning", message: file.notice, details };
  if (file) return { topic: "config", state: "ok", message: `${file.path} is valid`, details };
  const misnamed = paths.find((path) => MISNAMED_CONFIG.test(path));
  const message = misnamed
    ? `${misnamed} is not read. Did you mean "${DEFAULT_CONFIG_PATH}"?`
    : `there is no ${DEFAULT_CONFIG_PATH}, so the defaults apply`;
  return { topic: "config", state: misnamed ? "warning" : "ok", message };
}

export async function checkPlans({ plans: globs }: Settings, tree: Tree): Promise<Check> {
  const paths = await tree.paths();
  const plans = paths.filter(await planMatcherIn([tree], globs));
  const unreadable = await unreadableFolders(tree, globs);
  const where = areDefaultPlans(globs)
    ? "the default, Markdown under plans/"
    : `"plans" (${globs.join(", ")})`;
  if (plans.length > 0) {
    const details = [...unreadable, ...truncated(plans, MAX_LISTED, (more) => `and ${more} more`)];
    const state = unreadable.length > 0 ? "warning" : "ok";
    return { topic: "plans", state, message: `${count(plans.length, "file")}, by ${where}`, details };
  }
  const { extra, excluded } = findPlanGlobs((await survey(tree)).paths);
  const likely = paths.find(planMatcher([...extra, ...DEFAULT_PLANS, ...excluded]));
  const advice = likely ? ` If ${likely} is one, add it to "plans" in the config.` : "";
  return { topic: "plans", state: "warning", message: `none, by ${where}.${advice}`, details: unreadable };
}

export async function checkDefinitions(tree: Tree, settings: Settings, reader: SharedReader): Promise<Check> {
  const { definitions, notes } = await definitionsIn(tree, settings, reader);
  const names = definitions.map(({ path, name }) => `${path} (${name})`);
  return {
    topic: "definitions",
    state: notes.length > 0 ? "warning" : "ok",
    message: names.join(", ") || "none, so the critic has its own prompt alone",
    details: notes,
  };
}
