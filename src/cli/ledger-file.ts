import { existsSync, readFileSync } from "node:fs";
import { addDismissal, plansNamed } from "../ledger/dismissals.ts";
import { decodeLedger, encodeLedger } from "../ledger/encoding.ts";
import { EMPTY_STATE, idsIn, recordsIn } from "../ledger/ledger.ts";
import type { Ledger, StoredState } from "../ledger/schema.ts";
import { Git } from "../repo/git.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { replaceFile } from "../util/replace-file.ts";
import { decode } from "../util/text.ts";
import { asGitPath } from "./jobs.ts";
import type { Runtime } from "./runtime.ts";

/** A missing file is created at once, so that a path which cannot be written costs no tokens. */
export function openLedger(path: string) {
  if (!existsSync(path)) saveLedger(path, EMPTY_STATE);
  // The command line is itself the request, so a pending one from a copied comment is done with it.
  const queue = { ...readLedger(path).queue, requests: [] };
  return {
    load: () => readLedger(path).ledger,
    save: (ledger: Ledger) => saveLedger(path, { ledger, queue }),
  };
}

function readLedger(path: string): StoredState {
  const text = attempt(`read the ledger ${path}`, () => decode(readFileSync(path)));
  const stored = text.trim() === "" ? EMPTY_STATE : decodeLedger(text);
  if (!stored)
    throw new InputError(`${path} is not a plangate ledger, or is damaged. Name another file, or delete it.`);
  return stored;
}

function saveLedger(path: string, stored: StoredState): void {
  attempt(`write the ledger ${path}`, () => replaceFile(path, `${encodeLedger(stored)}\n`));
}

export async function dismiss(
  typed: string[],
  { ledger: file, reason }: { ledger: string; reason: string },
  { fromCwd }: Runtime,
): Promise<void> {
  const path = fromCwd(file);
  const { ledger, queue } = readLedger(path);
  const [first = "", ...rest] = typed;
  const plan = rest.length > 0 && !/^[\da-f]+$/i.test(first) ? asGitPath(first) : undefined;
  const ids = (plan ? rest : typed).map((id) => id.toLowerCase());
  const known = idsIn(plansNamed(plan, recordsIn(ledger)));
  const unknown = ids.filter((id) => !known.has(id));
  if (unknown.length > 0)
    throw new InputError(
      `${path} has no finding ${unknown.join(", ")}${plan ? ` in ${plan}` : ""}. Take the id from a review with this ledger.`,
    );
  if (reason.trim() === "") throw new InputError("--reason is empty. Say why the finding does not matter.");
  const by = (await new Git(fromCwd(".")).tryText(["config", "user.name"])) || "the command line";
  saveLedger(path, { ledger: addDismissal(ledger, { ids, plan, by, reason }), queue });
}

function attempt<T>(doing: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new InputError(`Cannot ${doing} (${messageOf(error)}). Check the path given to --ledger.`);
  }
}
