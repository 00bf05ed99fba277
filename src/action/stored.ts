import { decodeLedger } from "../ledger/encoding.ts";
import type { Api } from "./api.ts";
import { Thread } from "./comments.ts";

/** The state in plangate's comment. Undefined if there is no comment, or it is damaged. */
export const stateIn = (thread: Thread) => decodeLedger(thread.ownComment?.body ?? "");

export async function ledgerOfPull(api: Api, number: number) {
  return stateIn(await Thread.read(api, number))?.ledger;
}
