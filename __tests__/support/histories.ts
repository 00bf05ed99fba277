import fc from "fast-check";
import { COMMENT_EVENT, runAction } from "./action.ts";

const SEED = Number(process.env.PLANGATE_SEED ?? 1);
export const HISTORIES = Number(process.env.PLANGATE_HISTORIES ?? 8);

export const who = fc.constantFrom("owner", "writer", "visitor");

/** Numbered lists of steps. Each has an action, how its event is delivered, and the `faults` of GitHub meanwhile. */
export function historiesOf(action, faults, count, length = { minLength: 6, maxLength: 8 }) {
  const delivery = fc.constantFrom("once", "once", "dropped", "twice at once", "late");
  return fc
    .sample(fc.array(fc.record({ action, delivery, faults }), length), { seed: SEED, numRuns: count })
    .map((history, index) => [index, history]);
}

/** Runs the Action for a step, as often as its event arrives. `late` holds the events that are held back. */
export async function deliver(hub, { action, delivery, faults }, late) {
  const event = action.who
    ? COMMENT_EVENT
    : { payload: { pull_request: { number: 1, head: { sha: hub.head() } } } };
  if (delivery === "late") late.push(event);
  const due = { once: [event], dropped: [], "twice at once": [event, event], late: [] }[delivery];
  // An event that was held back arrives after a later one.
  if (delivery === "once") due.push(...late.splice(0, 1));
  hub.faults = faults.map((one) => ({ ...one }));
  const runs = await Promise.all(due.map((options) => runAction(hub, options)));
  hub.faults = [];
  return runs;
}
