import { explainFailure } from "../forge/errors.ts";
import { encodeLedger } from "../ledger/encoding.ts";
import { EMPTY_STATE } from "../ledger/ledger.ts";
import type { Ledger } from "../ledger/schema.ts";
import type { Keep } from "../pipeline.ts";
import { renderUnderWay } from "../report/markdown.ts";
import type { ActionContext } from "./context.ts";
import { MAX_LEDGER_LENGTH } from "./publish.ts";
import { compareSnapshots, readSnapshot, type Snapshot } from "./read.ts";
import { stateIn } from "./stored.ts";

/**
 * Stores each finished review in the comment while others still run. It sets no status, and does not mark the commands
 * as read, because none has been answered yet.
 */
export function progressKeeper(before: Snapshot, context: ActionContext): Keep {
  const { number, head } = before.pull;
  let waiting: Ledger | undefined;
  let isStopped = false;
  let lastWrite = Promise.resolve();

  async function write() {
    if (!waiting || isStopped) return;
    const now = await readSnapshot(context.api, number);
    const { hasNewHead, hasNewLedger } = await compareSnapshots(before, now);
    isStopped = hasNewHead || hasNewLedger || now.pull.isClosed;
    if (isStopped) return;
    const { queue } = stateIn(now.thread) ?? EMPTY_STATE;
    const block = encodeLedger({ ledger: waiting, queue }, MAX_LEDGER_LENGTH);
    waiting = undefined;
    await now.thread.writeOwnComment(`${renderUnderWay(head, context.runUrl)}\n${block}`, head);
  }

  // Writes run one at a time and store only the latest ledger, so reviews that end together share one write.
  return (ledger) => {
    waiting = ledger;
    lastWrite = lastWrite.then(write).catch((error) => {
      isStopped = true;
      context.log(explainFailure(error, "store the reviews so far"));
    });
    return lastWrite;
  };
}
