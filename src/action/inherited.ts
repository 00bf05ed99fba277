// A plan may be merged with findings still open or waived, and the review of its code inherits them. They are read from
// the ledgers of the pull requests that added and edited the plan.

import type { ImplementationJob } from "../change/implementation/job.ts";
import { ignoreNotFound } from "../forge/errors.ts";
import { dismissalsFor } from "../ledger/dismissals.ts";
import { pathsOf } from "../ledger/ledger.ts";
import { dismissalOf, reopened } from "../ledger/lifecycle.ts";
import { digestsOf, placeFinder } from "../ledger/lines.ts";
import type { Dismissal, InheritedRecord, Ledger } from "../ledger/schema.ts";
import { planDigestOf } from "../plan/edits.ts";
import { type Plan, stepAt } from "../plan/plan.ts";
import { literal } from "../repo/git.ts";
import { commitsTouching, netChanges } from "../repo/history.ts";
import type { Store } from "../repo/store.ts";
import { flatMapAsync, unique } from "../util/collections.ts";
import { messageOf } from "../util/errors.ts";
import { withDuplicatesApart } from "../verdict/duplicates.ts";
import { isByModel, worstPerId } from "../verdict/finding.ts";
import type { Finding } from "../verdict/schema.ts";
import { isWorse } from "../verdict/severity.ts";
import type { Api } from "./api.ts";
import { ledgerOfPull } from "./stored.ts";

/** Each commit costs an API call, so only the newest 20 and the oldest 20 are read. */
const MAX_COMMITS = 40;
const EXEMPTED = { by: "the plan's author", reason: "an ignore marker or rule says that this is no defect" };

/** Looks up each merged plan's findings once. A failure makes the review INCOMPLETE, and the next run tries again. */
export async function withInherited(ledger: Ledger, jobs: ImplementationJob[], api: Api) {
  let { inherited } = ledger;
  const implementations = await flatMapAsync(jobs, async (job): Promise<ImplementationJob[]> => {
    const { merged, change, path, planToVerify } = job;
    if (!merged?.commit || job.hasNoCode || !planToVerify || "refusal" in planToVerify) return [job];
    const planDigest = planDigestOf(planToVerify.bytes);
    // A record with no `waivers` is from an earlier release that missed some findings, so it is looked up again.
    const isKnown = (old: InheritedRecord) =>
      old.path === path && old.planDigest === planDigest && old.waivers;
    if (inherited?.some(isKnown)) return [job];
    try {
      const history = await historyOf(merged.commit, merged.path, change.store, api);
      const found = await findingsLeftOn(path, planToVerify.plan, history, api);
      const others = inherited?.filter((record) => record.path !== path) ?? [];
      inherited = [...others, { path, planDigest, ...digestsOf([planToVerify]), ...found }];
      return [job];
    } catch (error) {
      const whyNotInherited = `the findings that the plan was merged with could not be read (${messageOf(error)}). Comment \`/review-plan\` to try again`;
      return [{ ...job, whyNotInherited }];
    }
  });
  return { ledger: { ...ledger, inherited }, implementations };
}

/** The commits that touched a plan, newest first, and the paths that it has had. */
type History = { commits: string[]; paths: string[] };

async function historyOf(tip: string, path: string, store: Store, api: Api): Promise<History> {
  const touching = await commitsTouching(store, tip, [literal(path)]);
  const history = { commits: touching.map(({ commit }) => commit), paths: [path] };
  // At the end of a shallow history every file looks newly added, so the API is asked instead.
  const cutOff = store.shallowCommits();
  if (history.commits.some((commit) => cutOff.has(commit)))
    return { ...history, commits: await api.commitsTouching(tip, path) };
  const { commit = "", parent } = touching.at(-1) ?? {};
  const from = parent && (await netChanges(store, parent, commit)).find((file) => file.path === path)?.from;
  if (!parent || !from || from === path) return history;
  const before = await historyOf(parent, from, store, api);
  return { commits: [...history.commits, ...before.commits], paths: [path, ...before.paths] };
}

async function findingsLeftOn(
  path: string,
  plan: Plan,
  { commits, paths }: History,
  api: Api,
): Promise<Pick<InheritedRecord, "findings" | "refuted" | "pull" | "waivers">> {
  const pulls: number[] = [];
  for (const commit of unique([...commits.slice(0, MAX_COMMITS / 2), ...commits.slice(-MAX_COMMITS / 2)]))
    for (const { number } of (await api.pullsThatMerged(commit).catch(ignoreNotFound)) ?? [])
      pulls.push(number);

  // The newest pull request comes first, so that an older one cannot bring back a finding that it resolved.
  const resolved = new Set<string>();
  const left = new Map<string, { finding: Finding; waiver?: Dismissal; pull: number }>();
  const refuted: Finding[] = [];
  for (const number of unique(pulls)) {
    const ledger = await ledgerOfPull(api, number);
    const isOfPlan = (record: InheritedRecord) => pathsOf(record).some((other) => paths.includes(other));
    const hasCode = ledger?.implementations?.some(isOfPlan);
    const records: InheritedRecord[] = [...(ledger?.plans ?? []), ...(ledger?.inherited ?? [])];
    for (const record of records.filter(isOfPlan)) {
      const dismissals = [...(record.waivers ?? []), ...dismissalsFor(ledger, pathsOf(record))];
      const follow = followerIn(plan, path, record);
      refuted.push(...record.refuted.filter(({ promised }) => promised));
      for (const finding of withDuplicatesApart(record.findings)) {
        const { id, severity, status, closedAs } = finding;
        const dismissal = dismissalOf(finding, dismissals);
        // A dismissal that was given after the code was reviewed applies to the code too.
        if (status === "fixed" || (hasCode && dismissal && !dismissal.isForPlanOnly)) resolved.add(id);
        const decision = dismissal ?? (closedAs && EXEMPTED);
        const later = left.get(id)?.finding;
        if (resolved.has(id) || (later && !isWorse(severity, later.severity))) continue;
        if (isByModel(finding) ? decision && severity === "MINOR" : !isStillNamed(finding, plan)) continue;
        const waiver = decision && {
          by: decision.by,
          reason: decision.reason,
          ids: [id],
          isForPlanOnly: true,
        };
        left.set(id, { finding: follow(finding), waiver, pull: record.pull ?? number });
      }
    }
  }
  const all = [...left.values()];
  return {
    findings: all.map(({ finding }) => finding),
    waivers: all.flatMap(({ waiver }) => waiver ?? []),
    refuted: worstPerId(refuted),
    pull: all[0]?.pull,
  };
}

const isStillNamed = ({ severity, subject = "" }: Finding, { references }: Plan) =>
  severity !== "MINOR" && references.some((it) => it.subject === subject);

/** Returns a function that moves a finding to its line and step in the current plan, if it is in that document. */
function followerIn(plan: Plan, path: string, record: InheritedRecord) {
  const placeOf = placeFinder([{ plan, file: record.documentDigests && path }], record);
  return (stored: Finding): Finding => {
    const finding = { ...reopened(stored), new: undefined, recheck: undefined };
    if (!record.lineDigests || (finding.file && finding.file !== record.path)) return finding;
    const { line, planText } = placeOf(finding);
    // If the finding's line was removed or rewritten, the step at that position may be unrelated.
    const isFollowed = planText !== undefined || finding.planText === undefined;
    return { ...finding, line, planText, step: isFollowed ? stepAt(plan, line)?.id : undefined };
  };
}
