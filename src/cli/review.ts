import { type Jobs, runJobs } from "../pipeline.ts";
import { forLog } from "../report/escape.ts";
import { renderJson } from "../report/json.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { renderSarif } from "../report/sarif.ts";
import { renderText } from "../report/terminal.ts";
import type { ReviewOptions } from "../review/options.ts";
import { requestForAll } from "../review/options.ts";
import { gateOf } from "../verdict/decide.ts";
import type { Result } from "../verdict/schema.ts";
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

export type Found = Jobs & Pick<ReviewOptions, "tests"> & Pick<Result, "notices">;

/** What `check`, `review` and `verify` share. They differ in the jobs that they find. */
export async function runCommand(
  flags: Flags,
  useModels: boolean,
  find: (scope: Scope, options: ReviewOptions) => Promise<Found>,
): Promise<number> {
  const file =
    flags.ledger === undefined ? undefined : (await import("./ledger-file.ts")).openLedger(flags.ledger);
  const scope = await openScope(flags);
  const options = await optionsFor(scope, flags, useModels);
  const { tests, notices, ...jobs } = await find(scope, options);
  if (useModels && !options.teamFor) say(FACTS_ONLY);

  const { result, ledger } = await runJobs(jobs, {
    ...options,
    tests,
    // A command line is a person's request, so the cap on rounds does not hold it.
    requests: requestForAll(flags.full),
    ledger: file?.load(),
    withBrief: flags.brief,
  });
  process.stdout.write(RENDERERS[flags.format]({ ...result, notices }));
  if (ledger) file?.save(ledger);
  return EXIT_CODES[gateOf(result, options.settings["fail-on"])];
}
