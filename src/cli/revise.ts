import { readFileSync, realpathSync, statSync } from "node:fs";
import { type RevisionResult, reviewOnRequest, revise } from "../jobs/revision.ts";
import { forLog } from "../report/escape.ts";
import { renderRevisionMarkdown, renderRevisionText } from "../report/revision.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { replaceFile } from "../util/replace-file.ts";
import { gateOf, resultOf } from "../verdict/verdict.ts";
import { findFile, findJobs } from "./jobs.ts";
import { EXIT_CODES, prepareReview, RENDERERS, type ReviewFlags } from "./review.ts";
import { log, paintOf, type Runtime } from "./runtime.ts";

export interface ReviseFlags extends ReviewFlags {
  write?: boolean;
}

export async function runRevise(argument: string, flags: ReviseFlags, runtime: Runtime): Promise<number> {
  const { ledgerFile, scope, options } = await prepareReview(flags, runtime, true);
  options.ledger = ledgerFile?.load();
  const [found] = (await findJobs([argument], scope, options.settings)).plans;
  const onDisk = flags.head === undefined ? findFile(argument, scope) : undefined;
  const file = onDisk && statSync(onDisk).isFile() ? realpathSync(onDisk) : undefined;
  if (!found || (flags.write && !file))
    throw new InputError("--write needs a plan that is a file on disk. Leave out --head.");
  // The file on disk is read, because git may have converted the line ends of its own copy.
  const job = file ? { ...found, source: { bytes: readFileSync(file) } } : found;
  if (!options.teamFor)
    log(
      runtime,
      "no model is named and no key is set, so only file paths and line numbers are corrected. Set ANTHROPIC_API_KEY or OPENAI_API_KEY to have every finding answered.",
    );

  const first = await reviewOnRequest(job, options);
  const revised = await revise(job, first, options);
  const { revision, review } = revised;
  const result = { ...resultOf([review]), revision };
  const paint = paintOf(runtime);
  const renderers = {
    ...RENDERERS,
    text: () => renderRevisionText(result, revision, review, paint),
    markdown: () => forLog(`${renderRevisionMarkdown(revision, review, Number.POSITIVE_INFINITY)}\n`),
  };
  // The diff is printed first, so that it is not lost if the write fails.
  runtime.stdout.write(renderers[flags.format](result, paint));
  if (revision.patch && flags.write && file) overwrite(file, revised);
  if (revision.patch)
    log(
      runtime,
      flags.write ? `wrote ${job.path}.` : "the plan is unchanged on disk. Give --write to apply the diff.",
    );
  const ledger =
    flags.write || !revision.patch ? revised.ledger : first.ledger && revised.withOffer(first.ledger);
  if (ledger) ledgerFile?.save(ledger);
  return EXIT_CODES[gateOf(result, options.settings["fail-on"])];
}

function overwrite(file: string, { original, text }: RevisionResult): void {
  try {
    if (readFileSync(file, "utf8") !== original) throw new Error("it was edited meanwhile");
    replaceFile(file, text);
  } catch (error) {
    throw new InputError(`Cannot write ${file} (${messageOf(error)}). Apply the diff above by hand.`);
  }
}
