import { readFileSync } from "node:fs";
import type { Settings } from "../config/schema.ts";
import { configIn, DEFAULT_CONFIG_PATH, resolveSettings } from "../config/settings.ts";
import { InputError, messageOf } from "../errors.ts";
import { selectModels } from "../models/select.ts";
import { reviewPlans } from "../pipeline.ts";
import { forLog } from "../report/escape.ts";
import { renderJson } from "../report/json.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { renderText } from "../report/terminal.ts";
import { gateOf } from "../verdict/decide.ts";
import type { Result } from "../verdict/result.ts";
import { findJobs } from "./jobs.ts";
import { openScope, type Scope } from "./scope.ts";

export const FORMATS = {
  text: renderText,
  json: renderJson,
  markdown: (result: Result) => forLog(renderMarkdown(result)),
};
const EXIT_CODES = { open: 0, closed: 1, incomplete: 2 };

export interface Flags {
  repo: string;
  base?: string;
  head?: string;
  format: keyof typeof FORMATS;
  failOn?: string;
  config?: string;
  model?: string[];
  baseUrl?: string;
  brief?: boolean;
}

export async function runReview(
  plans: string[],
  flags: Flags,
  { useModels, say }: { useModels: boolean; say: (message: string) => void },
): Promise<number> {
  const scope = await openScope(flags);
  const settings = await settingsFor(scope, flags);
  const credentials = {
    anthropic: process.env.ANTHROPIC_API_KEY?.trim() || undefined,
    openai: process.env.OPENAI_API_KEY?.trim() || undefined,
    trustBaseUrl: Boolean(flags.baseUrl || flags.config),
  };
  const models = useModels ? selectModels(settings, credentials) : [];
  const jobs = await findJobs(plans, scope, settings);
  if (useModels && models.length === 0) {
    say(
      "no model is named and no key is set, so only the facts are checked. Set ANTHROPIC_API_KEY or OPENAI_API_KEY for a full review.",
    );
  }

  const result = await reviewPlans(jobs, { settings, models, withBrief: flags.brief, progress: say });
  process.stdout.write(FORMATS[flags.format](result));
  return EXIT_CODES[gateOf(result.verdict, settings["fail-on"])];
}

async function settingsFor({ store, base, head }: Scope, flags: Flags): Promise<Settings> {
  // As in a pull request, a change cannot rewrite the rules that it is judged by.
  const file = flags.config
    ? readConfig(flags.config)
    : await configIn(store.tree(base ?? head), DEFAULT_CONFIG_PATH);
  const overrides = { model: flags.model, "base-url": flags.baseUrl, "fail-on": flags.failOn };
  return resolveSettings(file, overrides, (key) => `--${key}`);
}

function readConfig(path: string) {
  try {
    return { path, bytes: readFileSync(path) };
  } catch (error) {
    throw new InputError(
      `Cannot read the config ${path} (${messageOf(error)}). Give --config the path of a YAML file.`,
    );
  }
}
