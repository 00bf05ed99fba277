import type { Settings } from "../config/schema.ts";
import { type Jobs, runJobs } from "../pipeline.ts";
import { describeDispute } from "../report/dispute.ts";
import { forLog, renderJson } from "../report/escape.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { renderSarif } from "../report/sarif.ts";
import { type Paint, renderText } from "../report/terminal.ts";
import { type ReviewOptions, requestForAll } from "../review/options.ts";
import { messageOf } from "../util/errors.ts";
import type { Result } from "../verdict/schema.ts";
import { failedResult, gateOf } from "../verdict/verdict.ts";
import type { Format } from "./flags.ts";
import { reviewOptionsFor, type SettingFlags } from "./options.ts";
import { log, paintOf, type Runtime } from "./runtime.ts";
import { openScope, type Scope } from "./scope.ts";

export const RENDERERS: Record<Format, (result: Result, paint: Paint) => string> = {
  text: renderText,
  json: renderJson,
  sarif: renderSarif,
  markdown: (result) => forLog(renderMarkdown(result)),
};
export const EXIT_CODES = { open: 0, closed: 1, incomplete: 2, waiting: 2 };
const FACTS_ONLY =
  "no model is named and no key is set, so only the facts are checked. Set ANTHROPIC_API_KEY or OPENAI_API_KEY for a full review.";

export interface ReviewFlags extends SettingFlags {
  base?: string;
  head?: string;
  format: Format;
  brief?: boolean;
  explain?: boolean;
  ledger?: string;
  full?: boolean;
  accept?: boolean;
  preCommit?: boolean;
}

export type FoundJobs = Jobs &
  Pick<ReviewOptions, "tests" | "disputes"> &
  Pick<Result, "notices" | "error" | "nothingToReview">;

export async function prepareReview(flags: ReviewFlags, runtime: Runtime, useModels: boolean) {
  const ledgerFile =
    flags.ledger === undefined
      ? undefined
      : (await import("./ledger-file.ts")).openLedger(runtime.fromCwd(flags.ledger));
  const scope = await openScope(flags, runtime);
  return { ledgerFile, scope, options: await reviewOptionsFor(scope, flags, useModels) };
}

/** What `check`, `review` and `verify` share. They differ in the jobs that they find. */
export async function reviewAndPrint(
  flags: ReviewFlags,
  runtime: Runtime,
  useModels: boolean,
  find: (scope: Scope, settings: Settings) => Promise<FoundJobs>,
): Promise<number> {
  const { ledgerFile, scope, options } = await prepareReview(flags, runtime, useModels);
  const { tests, disputes, notices, error, nothingToReview, ...jobs } = await find(scope, options.settings);
  if (useModels && !options.teamFor) log(runtime, FACTS_ONLY);

  if (jobs.implementations && (flags.accept || ledgerFile)) {
    const { withAcceptances } = await import("./ledger-file.ts");
    jobs.implementations = await withAcceptances(jobs.implementations, flags, ledgerFile, runtime);
  }
  const { result: reviewed, ledger } = await runJobs(
    jobs,
    {
      ...options,
      tests,
      disputes,
      // A person asked for this review, so the cap on automatic rounds does not apply.
      requests: requestForAll(flags.full),
      ledger: ledgerFile?.load(),
      withBrief: flags.brief,
      withExplanations: flags.explain,
    },
    (progress) => {
      // A failure here is only logged. The final save throws it again, after the result is printed.
      try {
        ledgerFile?.save(progress);
      } catch (error) {
        log(runtime, messageOf(error));
      }
    },
  );
  const result = error ? failedResult(error) : reviewed;
  const answers = disputes?.flatMap(({ id, argument }) => describeDispute(id, argument, result.reviews));
  const allNotices = [...(answers ?? []), ...(notices ?? [])];
  const shown = { ...result, nothingToReview, notices: allNotices.length > 0 ? allNotices : undefined };
  runtime.stdout.write(RENDERERS[flags.format](shown, paintOf(runtime)));
  if (ledger) ledgerFile?.save(ledger);
  return EXIT_CODES[gateOf(result, options.settings["fail-on"])];
}
