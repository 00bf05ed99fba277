// On a host where a fork's job can edit plangate's comment, it could forge an override. But it cannot set a commit
// status. So each ledger's digest is first recorded in a status, and a ledger without that record is ignored.
import { ignoreNotFound, rethrowExplained } from "../forge/errors.ts";
import { decodeLedger, withoutLedger } from "../ledger/encoding.ts";
import { flatMapAsync, unique } from "../util/collections.ts";
import { digest } from "../util/text.ts";
import type { Api } from "./api.ts";

/** A forged ledger could name any number of commits, and each costs an API call. */
const MAX_COMMITS = 5;

function recordOf(body: string, pull: number, { jobName }: Api) {
  const ledger = body.slice(withoutLedger(body).length).trim();
  return {
    name: `comment of ${jobName}`,
    description: `The record in #${pull} has the digest ${digest(ledger, 32)}`,
  };
}

export async function recordDigest(body: string, pull: number, head: string, api: Api): Promise<void> {
  await api.setStatus(head, { ...recordOf(body, pull, api), state: "success" });
}

export async function isDigestRecorded(body: string, pull: number, api: Api): Promise<boolean> {
  const { name, description } = recordOf(body, pull, api);
  const { reported, writers = [] } = decodeLedger(body)?.ledger ?? {};
  const commits = unique([reported, ...writers].flatMap((it) => it?.head ?? [])).slice(0, MAX_COMMITS);
  const statuses = await flatMapAsync(
    commits,
    async (commit) => (await api.statuses(commit).catch(ignoreNotFound)) ?? [],
  ).catch(rethrowExplained("read the commit's statuses"));
  return statuses.some((status) => status.name === name && status.description === description);
}
