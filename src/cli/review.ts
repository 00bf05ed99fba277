import type { Options } from "../jobs/job.ts";
import { type Jobs, runJobs } from "../pipeline.ts";
import { forLog } from "../report/escape.ts";
import { renderJson } from "../report/json.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { renderText } from "../report/terminal.ts";
import { gateOf } from "../verdict/decide.ts";
import type { Result } from "../verdict/result.ts";
import { openLedger, saveLedger } from "./ledger-file.ts";
import { optionsFor, type SettingFlags } from "./options.ts";
import { say } from "./say.ts";
import { openScope, type Scope } from "./scope.ts";

export const FORMATS = {
  text: renderText,
  json: renderJson,
  markdown: (result: Result) => forLog(renderMarkdown(result)),
};
export const EXIT_CODES = { open: 0, closed: 1, incomplete: 2, waiting: 2 };
const FACTS_ONLY =
  "no model is named and no key is set, so only the facts are checked. Set ANTHROPIC_API_KEY or OPENAI_API_KEY for a full review.";

export interface Flags extends SettingFlags {
  base?: string;
  head?: string;
  format: keyof typeof FORMATS;
  brief?: boolean;
  ledger?: string;
  full?: boolean;
}

export type Found = Jobs & Pick<Options, "tests"> & Pick<Result, "notices">;

/** What `check`, `review` and `verify` share. They differ in the jobs that they find. */
export async function runReview(
  flags: Flags,
  useModels: boolean,
  find: (scope: Scope, options: Options) => Promise<Found>,
): Promise<number> {
  const stored = flags.ledger === undefined ? undefined : openLedger(flags.ledger);
  const scope = await openScope(flags);
  const options = await optionsFor(scope, flags, useModels);
  const { tests, notices, ...jobs } = await find(scope, options);
  if (useModels && !options.casting) say(FACTS_ONLY);

  // A command line is a person's request, so the cap on rounds does not hold it.
  const requests = [{ plans: [], focus: "", full: flags.full ?? false }];
  const { result, ledger } = await runJobs(jobs, {
    ...options,
    tests,
    ledger: stored && { ...stored, requests },
    withBrief: flags.brief,
  });
  process.stdout.write(FORMATS[flags.format]({ ...result, notices }));
  if (flags.ledger && ledger) saveLedger(flags.ledger, ledger);
  return EXIT_CODES[gateOf(result, options.settings["fail-on"])];
}
