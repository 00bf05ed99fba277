import type { Author } from "../change/job.ts";
import type { Settings } from "../config/schema.ts";
import { rethrowExplained } from "../forge/errors.ts";
import { EMPTY_LEDGER } from "../ledger/ledger.ts";
import type { Ledger } from "../ledger/schema.ts";
import { undismiss } from "../ledger/undismiss.ts";
import type { Jobs } from "../pipeline.ts";
import { ONLY_OTHERS } from "../review/options.ts";
import { unique } from "../util/collections.ts";
import type { Result } from "../verdict/schema.ts";
import { resultOf } from "../verdict/verdict.ts";
import { wasBlocker } from "../verdict/waivers.ts";
import type { ActionContext } from "./context.ts";
import type { PullRequest } from "./pull-request.ts";

/** The waiver settings of the base branch's config. They apply even if the rest of it cannot be used. */
export interface Policy extends Pick<Settings, "skip-label"> {
  /** `unknown` if the config cannot be read and might say `others`. */
  waivers: Settings["waivers"] | "unknown";
}

const UNKNOWN = "the config's `waivers` cannot be read, so only someone else with write access can waive.";

/** Why someone may not dismiss, override, skip, accept or exempt in this pull request. Undefined if they may. */
export async function whyNotWaive(
  login: string | undefined,
  pull: PullRequest,
  { waivers }: Policy,
  { hasWriteAccess }: ActionContext,
): Promise<string | undefined> {
  if (!login || !(await hasWriteAccess(login))) return `${login ?? "that person"} has no write access.`;
  if (login !== pull.author || waivers === "anyone") return undefined;
  return `${login} opened this pull request, and ${waivers === "others" ? ONLY_OTHERS : UNKNOWN}`;
}

/** The change's author may waive only if the fork's owner may too, since that owner can push to the branch. */
export function authorOf(pull: PullRequest, policy: Policy, context: ActionContext): Author {
  const { author, forkOwner } = pull;
  const why = (login: string | undefined) => whyNotWaive(login, pull, policy, context);
  return {
    name: author ?? "the author",
    whyNotWaive: async () =>
      (await why(author)) ?? (forkOwner === undefined ? undefined : why(forkOwner || undefined)),
  };
}

/** Under `waivers: others`, removes the waivers that the author gave before that setting applied. */
export function withoutAuthorsWaivers(ledger: Ledger, { author }: PullRequest, { waivers }: Policy): Ledger {
  if (waivers !== "others" || !author) return ledger;
  const ids = ledger.dismissals.flatMap((one) => (one.by === author ? one.ids : []));
  const overrides = ledger.overrides.filter(({ by }) => by !== author);
  const acceptances = ledger.acceptances?.filter(({ by }) => by !== author);
  return { ...undismiss(ledger, ids, undefined, author), overrides, acceptances };
}

/** The skip label gives the result if someone who may waive set it, and a notice if anyone else did. */
export async function checkSkipLabel(
  pull: PullRequest,
  ledger: Ledger | undefined,
  policy: Policy,
  context: ActionContext,
  jobs?: Jobs,
): Promise<{ result?: Result; notices?: string[] }> {
  const label = pull.labels.find((name) => name.toLowerCase() === policy["skip-label"].toLowerCase());
  if (!label) return {};
  const by = await context.api
    .whoSetLabel(pull.number, label)
    .catch(rethrowExplained("learn who set the label"));
  const refusal = await whyNotWaive(by, pull, policy, context);
  if (!by || refusal) return { notices: [`The label \`${label}\` skips nothing, because ${refusal}`] };
  const blockers = blockersIn(ledger ?? EMPTY_LEDGER, jobs);
  return { result: { ...resultOf([]), skipped: { by, label, ...(blockers.length > 0 && { blockers }) } } };
}

/** The titles of the BLOCKERs that earlier runs left open or waived, in the plans of `jobs` if those are known. */
function blockersIn(ledger: Ledger, jobs: Jobs | undefined): string[] {
  const { plans, implementations = [], inherited = [] } = ledger;
  const paths = jobs && [...(jobs.plans ?? []), ...(jobs.implementations ?? [])].map(({ path }) => path);
  const inCode = new Set(implementations.flatMap(({ foundInCode = [] }) => foundInCode));
  const ofMerged = inherited.map((record) => ({
    ...record,
    findings: record.findings.filter(({ id }) => inCode.has(id)),
  }));
  const findings = [...plans, ...implementations, ...ofMerged]
    .filter(({ path }) => paths?.includes(path) ?? true)
    .flatMap((record) => record.findings)
    .filter((finding) => wasBlocker(finding) && finding.status !== "fixed" && finding.closedAs !== "put-off");
  return unique(findings.map(({ title }) => title));
}
