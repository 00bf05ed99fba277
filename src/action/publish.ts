import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { explainFailure, isDenied } from "../forge/errors.ts";
import type { StoredState } from "../ledger/schema.ts";
import { forLog, renderJson } from "../report/escape.ts";
import type { Links } from "../report/finding-blocks.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { renderSarif } from "../report/sarif.ts";
import { renderText } from "../report/terminal.ts";
import { annotationsOf, renderStatus } from "../report/wording.ts";
import { memoize } from "../util/collections.ts";
import { messageOf } from "../util/errors.ts";
import { issueIn } from "../util/issue-path.ts";
import { clip } from "../util/text.ts";
import { GATES, VERDICTS } from "../verdict/constants.ts";
import { type FailOn, gateOf } from "../verdict/verdict.ts";
import { waiversIn } from "../verdict/waivers.ts";
import type { CommandResults } from "./commands/answer.ts";
import type { Thread } from "./comments.ts";
import { type ActionContext, logLine } from "./context.ts";
import type { OtherStatus } from "./same-commit.ts";
import { UNSTORED } from "./statuses.ts";

/** The ledger's share of a comment. The rest is enough for the verdict and the worst findings. */
export const MAX_LEDGER_LENGTH = 45_000;
/** The limit is 1 MiB, and a character takes up to three bytes. */
const MAX_SUMMARY_LENGTH = 340_000;
const MAX_ANNOTATIONS = 50;
const LEVELS = { BLOCKER: "error", MAJOR: "warning", MINOR: "notice" } as const;

export interface Decision extends CommandResults {
  failOn: FailOn;
  /** Absent if the ledger could not be read. The comment must then not be overwritten. */
  state?: StoredState;
  isLedgerLost?: boolean;
  /** The state has model results or an issue's body that the comment lacks, and a rerun may not reproduce them. */
  isUnstored?: boolean;
  /**
   * Another job with the same `name` owns the comment and the status, so this job keeps that report and posts no pass.
   */
  belongsToOtherJob?: boolean;
  /** Whether the config's `inline` asks for review comments on the diff. */
  hasThreads?: boolean;
  otherStatus?: OtherStatus;
}

const rankOf = ({ result, failOn }: Decision) =>
  GATES.indexOf(gateOf(result, failOn)) * VERDICTS.length + VERDICTS.indexOf(result.verdict);

type Published = { decision: Decision; head?: string; url?: string };
/** What this run has published. It may cover several pull requests, and the worst sets the outputs and the status. */
const publishedIn = memoize((_: ActionContext): Published[] => []);
const worstOf = (latest: Published, others: Published[]) =>
  others.reduce((worst, other) => (rankOf(other.decision) < rankOf(worst.decision) ? other : worst), latest);

/** Reports to the runner, and also sets the status and writes the comment if `head` and `thread` are given. */
export async function publish(given: Decision, context: ActionContext, head?: string, thread?: Thread) {
  const { core, warn } = context;
  const fail = (message: string) => core.setFailed(logLine(message));
  const cannot = (doing: string) => (error: unknown) => warn(explainFailure(error, doing));
  const links = head
    ? { repository: context.repositoryUrl, lineUrl: context.api.lineUrl, head, run: context.runUrl }
    : undefined;

  // Replies come first: once the ledger is stored, no run looks at these commands again.
  const answers = thread ? (await import("./commands/answer.ts")).answersTo(given, thread, links) : [];
  const replyTo = async (due: typeof answers) => {
    for (const { comment, reply } of due)
      if (reply) await thread?.reply(comment, reply).catch(cannot("answer a command"));
  };
  await replyTo(answers.filter(({ needsLedger }) => !needsLedger));
  const { decision, url } = await store(given, context, thread, links);
  if (url) await replyTo(answers.filter(({ needsLedger }) => needsLedger));
  const { result, failOn } = decision;
  const [own, published] = [{ decision, head, url }, publishedIn(context)];
  const onSameCommit = published.filter((other) => other.head === head);
  const ofCommit = worstOf(own, onSameCommit);
  const isWorst = worstOf(own, published) === own;
  if (isWorst && (url || published.length > 0)) core.setOutput("comment-url", url ?? "");
  published.push(own);
  await reportToRunner(context, decision, isWorst, links).catch((error) =>
    warn(`Could not write the job's report: ${messageOf(error)}`),
  );
  const forStatus = { ...ofCommit.decision, otherStatus: decision.otherStatus };
  const hasStatus = head && (await publishStatus(forStatus, context, head, ofCommit.url));
  // A command that worked is acknowledged only once it is stored.
  for (const { comment, reaction, reply, needsLedger } of answers)
    if (url || (reply && !needsLedger))
      await context.api.react(comment.id, reaction).catch(cannot("react to a command"));
  // Review comments come last, because nothing else depends on them.
  if (url && head && thread && decision.hasThreads && !decision.belongsToOtherJob)
    await import("./threads.ts")
      .then(({ updateThreads }) => updateThreads(decision, thread.pull, head, context))
      .catch(cannot("write the review comments"));

  if (result.error) fail(result.error);
  else if (head && context.statusOn(head).isPending)
    fail("The commit status is still pending. Run the job again.");
  else if (gateOf(result, failOn) !== "open" && !hasStatus) fail(renderStatus(result));
}

/** Writes the comment. If a model review cannot be stored, the gate fails, or a rerun could lose a blocker. */
async function store(decision: Decision, context: ActionContext, thread?: Thread, links?: Links) {
  let cause = "The pull request kept changing, or could not be read again. Run the job again.";
  try {
    const url = thread && links && (await writeComment(decision, thread, links));
    if (url || !decision.isUnstored) return { decision: { ...decision, isUnstored: false }, url };
  } catch (error) {
    cause = explainFailure(error, "write the comment");
    context.warn(cause);
    // A read-only run, such as a fork's, does not decide the gate, so its result stays as it is.
    if (isDenied(error) && links && context.statusOn(links.head).isDenied) return { decision };
  }
  const { result, failOn, isUnstored } = decision;
  const isDecidedByPerson = failOn === "never" || result.override || result.skipped;
  if (!isUnstored || isDecidedByPerson || gateOf(result, failOn) !== "open") return { decision };
  return { decision: { ...decision, result: { ...result, verdict: "INCOMPLETE" as const, error: cause } } };
}

export function publishStatus(
  { result, failOn, isUnstored, belongsToOtherJob, otherStatus }: Decision,
  context: ActionContext,
  head: string,
  url?: string,
) {
  const gate = gateOf(result, failOn);
  if (belongsToOtherJob && gate === "open" && !result.override && !result.skipped) return false;
  const status = context.statusOn(head);
  if (gate === "open" && otherStatus)
    return status.finish(otherStatus.gate, otherStatus.description, otherStatus.url);
  return status.finish(gate, renderStatus(result, isUnstored), isUnstored ? context.runUrl + UNSTORED : url);
}

/** Everything that needs no permission: outputs, the log, annotations and the job summary. */
async function reportToRunner(
  { core, process }: ActionContext,
  { result }: Decision,
  setsOutputs: boolean,
  links?: Links,
): Promise<void> {
  if (setsOutputs) {
    core.setOutput("verdict", result.verdict);
    const folder = mkdtempSync(join(process.env.RUNNER_TEMP || tmpdir(), "plangate-report-"));
    const save = (output: string, name: string, text: string) => {
      writeFileSync(join(folder, name), text);
      core.setOutput(output, join(folder, name));
    };
    save("report", "report.json", renderJson(result));
    save("sarif", "report.sarif", renderSarif(result));
  }
  core.info(renderText(result));

  const annotations = annotationsOf(result.reviews).slice(0, MAX_ANNOTATIONS);
  for (const { finding, path, line, shownSeverity } of annotations) {
    const { severity, rule, title, fix } = finding;
    const place = issueIn(path) ? {} : { file: forLog(path), startLine: line };
    const properties = { ...place, title: `plangate ${severity} (${rule})` };
    core[LEVELS[shownSeverity]](clip(`${logLine(title)}\nFix: ${logLine(fix)}`, 4000), properties);
  }
  for (const notice of result.reviews.length === 0 ? (result.notices ?? []) : [])
    core.notice(logLine(notice));
  if (process.env.GITHUB_STEP_SUMMARY)
    await core.summary.addRaw(renderMarkdown(result, { maxLength: MAX_SUMMARY_LENGTH, links })).write();
}

async function writeComment(
  { result, failOn, state, toAnswer, belongsToOtherJob }: Decision,
  thread: Thread,
  links: Links,
) {
  // With no plan, no comment is created. An existing one is rewritten, since its plan has gone.
  const hasContent = result.reviews.length > 0 || result.skipped || (result.error && toAnswer?.length);
  if (!state || !(hasContent || thread.ownComment)) return undefined;
  const { encodeLedger, withoutLedger } = await import("../ledger/encoding.ts");
  if (belongsToOtherJob && thread.ownText) {
    const text = withoutLedger(thread.ownText);
    return thread.writeOwnComment(text + encodeLedger(state, thread.maxOwnLength - text.length), links.head);
  }
  const { ledger } = state;
  const { head } = links;
  const lastComment = ledger.reported?.head === head ? ledger.reported.lastComment : thread.lastId;
  const hasWaiver = waiversIn(result).length > 0;
  const gate = gateOf(result, failOn);
  const reported = { head, lastComment, gate, status: renderStatus(result), hasWaiver };
  // Without `tallies`, `plangate stats` would count records copied from another pull request as this one's.
  const tallies = ledger.tallies ?? (ledger.reported ? undefined : []);
  const block = encodeLedger({ ...state, ledger: { ...ledger, reported, tallies } }, MAX_LEDGER_LENGTH);
  const maxLength = thread.maxOwnLength - block.length - 1;
  return thread.writeOwnComment(`${renderMarkdown(result, { maxLength, links })}\n${block}`, head);
}
