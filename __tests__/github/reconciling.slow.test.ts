import fc from "fast-check";
import { expect, test } from "vitest";
import { COMMENT_EVENT, forcePush, runAction } from "../support/action.ts";
import { PLAN, recheckAll, reviewedPullRequest } from "../support/bot.ts";
import { submit } from "../support/model-server.ts";
import { SOUND_PLAN } from "../support/repo.ts";
import { finding } from "../support/review.ts";

const SEED = Number(process.env.PLANGATE_SEED ?? 1);
const HISTORIES = Number(process.env.PLANGATE_HISTORIES ?? 8);

/** Two phantoms for the fact check, and a step that the model calls a blocker. */
const DEFECTS = [
  "Call the existing `migrate_schema()`.",
  "Call the existing `purge_ledgers()`.",
  "Drop the orders table.",
];
const planWith = (defects) => `${SOUND_PLAN}\n${defects.map((index) => DEFECTS[index]).join("\n\n")}\n`;

const defect = fc.constantFrom(0, 1, 2);
const who = fc.constantFrom("owner", "writer", "visitor");
const action = fc.oneof(
  fc.record({ kind: fc.constant("push"), defects: fc.subarray([0, 1, 2]) }),
  fc.record({ kind: fc.constant("force-push") }),
  {
    weight: 2,
    arbitrary: fc.record({ kind: fc.constant("dismiss"), who, defect, isDeletedLater: fc.boolean() }),
  },
  fc.record({ kind: fc.constant("override"), who }),
  fc.record({
    kind: fc.constant("comment"),
    who,
    body: fc.constantFrom("/review-plan", "/review-plan full", "/review-plan help", "thanks"),
  }),
);
const fault = fc.record({
  route: fc.constantFrom(
    "GET /repos/o/r/pulls",
    "GET /repos/o/r/issues",
    "PATCH",
    "POST /repos/o/r/issues/1",
    "/statuses/",
    "/permission",
    "/graphql",
    "/reactions",
  ),
  status: fc.constantFrom(403, 422, 502),
  afterWrite: fc.boolean(),
});
const step = fc.record({
  action,
  delivery: fc.constantFrom("once", "once", "dropped", "twice at once", "late"),
  faults: fc.array(fault, { maxLength: 2 }),
});
const histories = fc.sample(fc.array(step, { minLength: 6, maxLength: 8 }), {
  seed: SEED,
  numRuns: HISTORIES,
});

/** The model finds the dropped table whenever it is there, and calls it fixed whenever it is not. */
function scriptModel(scripts) {
  const evidence = [{ kind: "plan", text: DEFECTS[2] }];
  const lineOf = ({ history }) => Number(history[0].content.match(/^(\d+)\| Drop the orders/m)?.[1]);
  const planOf = ({ history }) => history[0].content.split("</untrusted")[0];
  const isThere = (request) => planOf(request).includes(DEFECTS[2]);
  const gone = { kind: "absent", path: PLAN, text: DEFECTS[2] };
  scripts.critic = [
    (request) =>
      isThere(request)
        ? submit(finding("BLOCKER", "Orders are lost", { plan_line: lineOf(request), evidence }))
        : submit(),
  ];
  scripts.rechecker = [(request) => recheckAll(isThere(request) ? "open" : "fixed", gone)(request)];
}

test.concurrent.each(histories.map((history, index) => [index, history]))(
  "history %i ends with one comment, the right status and every dismissal",
  async (_, history) => {
    const { hub, scripts } = await reviewedPullRequest(undefined, {
      plan: planWith([0, 1, 2]),
      base: { ".github/plangate.yml": "max-rounds: 99" },
    });
    scriptModel(scripts);
    const { findings } = (await runAction(hub)).report.reviews[0];
    const ids = findings.map(({ id }) => id);

    // What should hold, worked out with none of the Action's logic.
    let defects = [0, 1, 2];
    let overridden = "";
    const dismissals = [];
    const isOpen = () =>
      overridden === hub.head() ||
      defects.every((index) => dismissals.some((dismissal) => dismissal.defect === index));
    const late = [];

    for (const { action, delivery, faults } of history) {
      const isMaintainer = action.who !== "visitor";
      if (action.kind === "push") {
        ({ defects } = action);
        hub.repo.commit({ [PLAN]: planWith(defects) });
      } else if (action.kind === "force-push") forcePush(hub);
      else if (action.kind === "comment") hub.addComment(action.who, action.body);
      else if (action.kind === "dismiss") {
        const comment = hub.addComment(
          action.who,
          `/review-plan dismiss ${ids[action.defect]} reason ${dismissals.length}`,
        );
        if (isMaintainer) dismissals.push({ ...action, comment });
      } else {
        const isReported =
          hub.states().some((state) => state !== "pending") ||
          hub.report().includes(`For ${hub.head().slice(0, 7)}`);
        if (isMaintainer && isReported) overridden = hub.head();
        hub.addComment(action.who, "/review-plan override urgent");
      }

      const event = action.who
        ? COMMENT_EVENT
        : { payload: { pull_request: { number: 1, head: { sha: hub.head() } } } };
      if (delivery === "late") late.push(event);
      const due = {
        once: [event],
        dropped: [],
        "twice at once": [event, event],
        late: [],
      }[delivery];
      // An event that was held back arrives after a later one.
      if (delivery === "once") due.push(...late.splice(0, 1));
      hub.faults = faults.map((one) => ({ ...one }));
      await Promise.all(due.map((options) => runAction(hub, options)));
      hub.faults = [];
      if (hub.gate() === "success") expect(isOpen(), JSON.stringify(history)).toBe(true);
      // Once it is acknowledged, a dismissal no longer needs its comment.
      for (const { comment, isDeletedLater } of dismissals)
        if (isDeletedLater && comment.reactions.includes("+1")) hub.deleteComment(comment.id);
    }
    for (const event of late) await runAction(hub, event);

    const { report } = await runAction(hub);
    const dismissed = report.reviews[0].findings
      .filter(({ status }) => status === "dismissed")
      .map(({ id }) => id);
    expect(
      { comments: hub.ownComments("<!-- plangate:").length, gate: hub.gate(), dismissed: new Set(dismissed) },
      JSON.stringify(history),
    ).toEqual({
      comments: 1,
      gate: isOpen() ? "success" : "failure",
      dismissed: new Set(dismissals.map((dismissal) => ids[dismissal.defect])),
    });
  },
);
