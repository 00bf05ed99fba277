// A plan may be merged with findings open. They are in the ledger of the pull request that merged it.
import type { ImplementationJob, PlanVersion } from "../change/implementation/job.ts";
import { dismissalsFor } from "../ledger/dismissals.ts";
import { decodeLedger } from "../ledger/encoding.ts";
import { pathsOf } from "../ledger/ledger.ts";
import { withDismissals } from "../ledger/lifecycle.ts";
import type { InheritedRecord, Ledger } from "../ledger/schema.ts";
import { planDigestOf } from "../plan/edits.ts";
import { literal } from "../repo/git.ts";
import { commitsTouching } from "../repo/history.ts";
import type { Store } from "../repo/store.ts";
import { messageOf } from "../util/errors.ts";
import { isByModel, isOpen } from "../verdict/finding.ts";
import type { Client } from "./api/client.ts";
import { Thread } from "./api/comments.ts";
import { pullsThatMerged } from "./api/pull-request.ts";

/** Later commits may only tick the plan. Their pull requests pass its findings on, so a few are enough. */
const MAX_COMMITS = 10;

/** Looks each merged plan up once. A look-up that fails gives a notice, and is left to the next run. */
export async function withInherited(ledger: Ledger, jobs: ImplementationJob[], client: Client) {
  let { inherited } = ledger;
  const notices: string[] = [];
  for (const { merged, change, path } of jobs) {
    if (!merged?.commit) continue;
    const planDigest = planDigestOf(merged.bytes);
    if (inherited?.some((record) => record.path === path && record.planDigest === planDigest)) continue;
    try {
      const found = await openFindingsOn(
        { path, planDigest },
        await commitsOf(merged, change.store, client),
        client,
      );
      const others = inherited?.filter((record) => record.path !== path) ?? [];
      inherited = [...others, { path, planDigest, ...found }];
    } catch (error) {
      notices.push(
        `Findings that were open when \`${path}\` was merged are not rechecked, as its review could not be read (${messageOf(error)}). Comment \`/review-plan\` to try again.`,
      );
    }
  }
  return { ledger: { ...ledger, inherited }, notices };
}

/** Newest first. */
async function commitsOf({ commit: tip = "", path }: PlanVersion, store: Store, client: Client) {
  const commits = (await commitsTouching(store, tip, [literal(path)]))
    .slice(0, MAX_COMMITS)
    .map(({ commit }) => commit);
  // Where the fetched history ends, every file seems to be added.
  const cutOff = store.shallowCommits();
  if (!commits.some((commit) => cutOff.has(commit))) return commits;
  const { data } = await client.repos.listCommits({ ...client.repo, sha: tip, path, per_page: MAX_COMMITS });
  return data.map(({ sha }) => sha);
}

async function openFindingsOn(
  { path, planDigest }: { path: string; planDigest: string },
  commits: string[],
  client: Client,
): Promise<Pick<InheritedRecord, "findings" | "refuted" | "pull">> {
  const seen = new Set<number>();
  for (const commit of commits)
    for (const pull of await pullsThatMerged(client, commit)) {
      if (seen.has(pull)) continue;
      seen.add(pull);
      const ledger = decodeLedger((await Thread.read(client, pull)).sticky?.body ?? "")?.ledger;
      const records: InheritedRecord[] = [...(ledger?.inherited ?? []), ...(ledger?.plans ?? [])];
      // A folder's digest is of all its documents, and the code is held against one.
      const ofFolder: InheritedRecord | undefined = ledger?.plans.find(
        (other) => other.folder && other.path === path,
      );
      const record = records.find((other) => other.planDigest === planDigest) ?? ofFolder;
      if (!record) continue;
      const findings = withDismissals(record.findings, dismissalsFor(ledger, pathsOf(record)))
        .filter((finding) => isOpen(finding) && isByModel(finding))
        .map((finding) => ({ ...finding, new: undefined, recheck: undefined }));
      return {
        findings,
        refuted: record.refuted.filter(({ promised }) => promised),
        pull: record.pull ?? pull,
      };
    }
  return { findings: [], refuted: [] };
}
