import type { Options } from "../jobs/job.ts";
import { type Jobs, runJobs } from "../pipeline.ts";
import { forLog } from "../report/escape.ts";
import { renderJson } from "../report/json.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { renderSarif } from "../report/sarif.ts";
import { renderText } from "../report/terminal.ts";
import { gateOf } from "../verdict/decide.ts";
import { asked } from "../ledger/ledger.ts";
import type { Result } from "../verdict/result.ts";
import type { Format } from "./flags.ts";
import { optionsFor, type SettingFlags } from "./options.ts";
import { paint, say } from "./say.ts";
import { openScope, type Scope } from "./scope.ts";

const RENDERERS: Record<Format, (result: Result) => string> = {
  text: (result) => renderText(result, paint),
  json: renderJson,
  sarif: renderSarif,
  markdown: (result) => forLog(renderMarkdown(result)),
};
export const EXIT_CODES = { open: 0, closed: 1, incomplete: 2, waiting: 2 };
const FACTS_ONLY =
  "no model is named and no key is set, so only the facts are checked. Set ANTHROPIC_API_KEY or OPENAI_API_KEY for a full review.";

export interface Flags extends SettingFlags {
  base?: string;
  head?: string;
  format: Format;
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
  const file =
    flags.ledger === undefined ? undefined : (await import("./ledger-file.ts")).openLedger(flags.ledger);
  const scope = await openScope(flags);
  const options = await optionsFor(scope, flags, useModels);
  const { tests, notices, ...jobs } = await find(scope, options);
  if (useModels && !options.casting) say(FACTS_ONLY);

  const { result, ledger } = await runJobs(jobs, {
    ...options,
    tests,
    // A command line is a person's request, so the cap on rounds does not hold it.
    ledger: file && asked(file.load(), flags.full),
    withBrief: flags.brief,
  });
  process.stdout.write(RENDERERS[flags.format]({ ...result, notices }));
  if (ledger) file?.save(ledger);
  return EXIT_CODES[gateOf(result, options.settings["fail-on"])];
}
