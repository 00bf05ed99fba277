import { existsSync, readFileSync } from "node:fs";
import { asAccepted, withAccepted } from "../change/implementation/amendment.ts";
import type { ImplementationJob } from "../change/implementation/job.ts";
import { addDismissal, dismissalsFor, plansNamed } from "../ledger/dismissals.ts";
import { decodeLedger, encodeLedger } from "../ledger/encoding.ts";
import { EMPTY_STATE, idsIn, pathsOf, recordsIn, withRecords } from "../ledger/ledger.ts";
import type { Ledger, ReviewRecord, StoredState } from "../ledger/schema.ts";
import { undismiss as undismissIn } from "../ledger/undismiss.ts";
import { Git } from "../repo/git.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { lockFile } from "../util/file-lock.ts";
import { replaceFile } from "../util/replace-file.ts";
import { decode } from "../util/text.ts";
import { asGitPath } from "./jobs.ts";
import { log, type Runtime } from "./runtime.ts";

/** Reads or creates the file at once, so that a wrong path fails before any tokens are spent. */
export function openLedger(path: string) {
  if (existsSync(path)) readLedger(path);
  else update(path, (stored) => stored);
  /** The records that were loaded from the file or already saved to it. */
  const saved = new WeakSet<ReviewRecord>();
  const markSaved = (ledger: Ledger) => {
    for (const record of recordsIn(ledger)) saved.add(record);
    return ledger;
  };
  return {
    load: () => markSaved(readLedger(path).ledger),
    /** Writes only the records that this run changed, so that what other processes wrote meanwhile is kept. */
    save(ledger: Ledger) {
      update(path, (stored) => ({
        ledger: withRecords(stored.ledger, ledger, (record) => !saved.has(record)),
        // A ledger copied from a comment may have pending requests for a review. This run has answered them.
        queue: { ...stored.queue, requests: [] },
      }));
      markSaved(ledger);
    },
    saveAcceptances: (acceptances: Ledger["acceptances"]) =>
      update(path, ({ ledger, queue }) => ({ ledger: { ...ledger, acceptances }, queue })),
  };
}

function readLedger(path: string): StoredState {
  const text = attempt(`read the ledger ${path}`, () => decode(readFileSync(path)));
  const stored = text.trim() === "" ? EMPTY_STATE : decodeLedger(text);
  if (!stored)
    throw new InputError(`${path} is not a plangate ledger, or is damaged. Name another file, or delete it.`);
  return stored;
}

function update(path: string, change: (stored: StoredState) => StoredState): void {
  const writing = `write the ledger ${path}`;
  const release = attempt(writing, () => lockFile(path));
  try {
    const next = change(existsSync(path) ? readLedger(path) : EMPTY_STATE);
    attempt(writing, () => replaceFile(path, `${encodeLedger(next)}\n`));
  } finally {
    release();
  }
}

/** Parses the arguments `[PLAN] ID…`, and gives the ledger's records in which those ids may be. */
export function findingsNamed(typed: string[], path: string) {
  const [first = "", ...rest] = typed;
  const plan = rest.length > 0 && !/^[\da-f]+$/i.test(first) ? asGitPath(first) : undefined;
  const ids = (plan ? rest : typed).map((id) => id.toLowerCase());
  if (!existsSync(path))
    throw new InputError(
      `There is no ledger at ${path}. First run check, review or verify with the same --ledger, to store the findings.`,
    );
  const { ledger } = readLedger(path);
  const records = plansNamed(plan, recordsIn(ledger));
  const known = idsIn(records);
  const unknown = ids.filter((id) => !known.has(id));
  if (unknown.length > 0)
    throw new InputError(
      `${path} has no finding ${unknown.join(", ")}${plan ? ` in ${plan}` : ""}. Take the id from a review with this ledger.`,
    );
  return { ledger, records, plan, ids };
}

export async function personIn({ fromCwd }: Runtime): Promise<string> {
  return (await new Git(fromCwd(".")).textIfAny(["config", "user.name"])) || "the command line";
}

export async function dismiss(
  typed: string[],
  { ledger: file, reason }: { ledger: string; reason: string },
  runtime: Runtime,
): Promise<void> {
  const path = runtime.fromCwd(file);
  const { plan, ids } = findingsNamed(typed, path);
  if (reason.trim() === "") throw new InputError("--reason is empty. Say why the finding does not matter.");
  const by = await personIn(runtime);
  update(path, ({ ledger, queue }) => ({ ledger: addDismissal(ledger, { ids, plan, by, reason }), queue }));
}

export function undismiss(typed: string[], { ledger: file }: { ledger: string }, { fromCwd }: Runtime): void {
  const path = fromCwd(file);
  const { ledger: stored, records, plan, ids } = findingsNamed(typed, path);
  const dismissed = [
    ...dismissalsFor(stored, records.flatMap(pathsOf)).flatMap((one) => one.ids),
    ...records.flatMap(({ findings }) =>
      findings.flatMap(({ id, status }) => (status === "dismissed" ? id : [])),
    ),
  ];
  const others = ids.filter((id) => !dismissed.includes(id));
  if (others.length > 0)
    throw new InputError(`${others.join(", ")} is not dismissed, so nothing was changed.`);
  update(path, ({ ledger, queue }) => ({ ledger: undismissIn(ledger, ids, plan), queue }));
}

function attempt<T>(doing: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new InputError(`Cannot ${doing} (${messageOf(error)}). Check the path given to --ledger.`);
  }
}

/** Applies the accepted amendments to each job. `--accept` is remembered for later runs with the same ledger. */
export async function withAcceptances(
  jobs: ImplementationJob[],
  { accept }: { accept?: boolean },
  ledgerFile: ReturnType<typeof openLedger> | undefined,
  runtime: Runtime,
): Promise<ImplementationJob[]> {
  const stored = ledgerFile?.load().acceptances;
  const acceptances = accept ? withAccepted(stored, jobs, await personIn(runtime)) : stored;
  if (acceptances !== stored) ledgerFile?.saveAcceptances(acceptances);
  else if (accept)
    log(
      runtime,
      "there is nothing to accept. The change must edit a merged plan, and link to it with a Plan: line.",
    );
  return Promise.all(jobs.map((job) => asAccepted(job, acceptances)));
}
