import { existsSync, readFileSync } from "node:fs";
import { InputError, messageOf } from "../util/errors.ts";
import { replaceFile } from "../util/replace-file.ts";
import { Git } from "../repo/git.ts";
import { decode } from "../util/text.ts";
import { dismissing, EMPTY_LEDGER, knownIds, type Ledger } from "../ledger/ledger.ts";
import { decodeLedger, encodeLedger } from "../ledger/encoding.ts";

/** A missing file is created at once, so that a path which cannot be written costs no tokens. */
export function openLedger(path: string): { load(): Ledger; save(ledger: Ledger): void } {
  if (existsSync(path)) readLedger(path);
  else saveLedger(path, EMPTY_LEDGER);
  return { load: () => readLedger(path), save: (ledger) => saveLedger(path, ledger) };
}

function readLedger(path: string): Ledger {
  const text = attempt(`read the ledger ${path}`, () => decode(readFileSync(path)));
  const ledger = text.trim() === "" ? EMPTY_LEDGER : decodeLedger(text);
  if (!ledger)
    throw new InputError(`${path} is not a plangate ledger, or is damaged. Name another file, or delete it.`);
  return ledger;
}

function saveLedger(path: string, ledger: Ledger): void {
  attempt(`write the ledger ${path}`, () => replaceFile(path, `${encodeLedger(ledger)}\n`));
}

export async function dismiss(
  written: string[],
  { ledger: path, reason }: { ledger: string; reason: string },
): Promise<void> {
  const ledger = readLedger(path);
  const ids = written.map((id) => id.toLowerCase());
  const known = knownIds(ledger);
  const unknown = ids.filter((id) => !known.has(id));
  if (unknown.length > 0)
    throw new InputError(
      `${path} has no finding ${unknown.join(", ")}. Take the id from a review with this ledger.`,
    );
  if (reason.trim() === "") throw new InputError("--reason is empty. Say why the finding does not matter.");
  const by = (await new Git(".").ask(["config", "user.name"])) || "the command line";
  saveLedger(path, dismissing(ledger, { ids, by, reason }));
}

function attempt<T>(doing: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new InputError(`Cannot ${doing} (${messageOf(error)}). Check the path given to --ledger.`);
  }
}
