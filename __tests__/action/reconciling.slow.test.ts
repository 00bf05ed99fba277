import fc from "fast-check";
import { expect, test } from "vitest";
import { forcePush, openWithoutCheckout, runAction } from "../support/action.ts";
import { PLAN, recheckAll, reviewedPullRequest } from "../support/bot.ts";
import { deliver, HISTORIES, historiesOf, who } from "../support/histories.ts";
import { WORK } from "../support/implementation.ts";
import { rule, submit } from "../support/model-server.ts";
import { SOUND_PLAN } from "../support/repo.ts";
import { finding, RETRY } from "../support/review.ts";

/** Two missing names for the fact check, and a step that the model calls a blocker. */
const DEFECTS = [
  "Call the existing `migrate_schema()`.",
  "Call the existing `purge_ledgers()`.",
  "Drop the orders table.",
];
const planWith = (defects) => `${SOUND_PLAN}\n${defects.map((index) => DEFECTS[index]).join("\n\n")}\n`;
const SOUND_ARGUMENT = "the table is only a copy";

const defect = fc.constantFrom(0, 1, 2);
const action = fc.oneof(
  fc.record({ kind: fc.constant("push"), defects: fc.subarray([0, 1, 2]) }),
  fc.record({ kind: fc.constant("force-push") }),
  {
    weight: 2,
    arbitrary: fc.record({ kind: fc.constant("dismiss"), who, defect, isDeletedLater: fc.boolean() }),
  },
  fc.record({ kind: fc.constant("undismiss"), who, defect }),
  {
    weight: 2,
    arbitrary: fc.record({
      kind: fc.constant("dispute"),
      who,
      defect: fc.constantFrom(0, 2, 2),
      argument: fc.constantFrom(SOUND_ARGUMENT, "trust me"),
    }),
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
    "POST /repos/o/r/pulls/1/comments",
    "/pulls/comments/",
    "/statuses/",
    "/permission",
    "/graphql",
    "/reactions",
  ),
  status: fc.constantFrom(403, 422, 502),
  afterWrite: fc.boolean(),
});
const faults = fc.array(fault, { maxLength: 2 });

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
  // Whoever wrote the argument, triage is convinced for good once it has been shown it.
  let isConvinced = false;
  scripts.refuter = [
    (request) => {
      isConvinced ||= request.history[0].content.includes(SOUND_ARGUMENT);
      return rule(isConvinced ? "reject" : "accept", "So it is.", RETRY);
    },
  ];
}

test.concurrent.each(historiesOf(action, faults, HISTORIES))(
  "history %i ends with one comment, the right status, every decision and one thread a finding",
  async (_, history) => {
    const { hub, scripts } = await reviewedPullRequest(undefined, {
      plan: planWith([0, 1, 2]),
      base: { ".github/plangate.yml": "max-rounds: 99\ninline: true" },
    });
    scriptModel(scripts);
    const { findings } = (await runAction(hub)).report.reviews[0];
    const ids = findings.map(({ id }) => id);

    // The expected state, worked out with none of the Action's logic.
    let defects = [0, 1, 2];
    let overridden = "";
    let dismissals = [];
    // A run that fails may leave a dispute unanswered. But once a reply says that a finding is refuted, it must stay
    // so.
    let mayBeWithdrawn = false;
    const isOpen = (isWithdrawn) =>
      overridden === hub.head() ||
      defects.every(
        (index) => (index === 2 && isWithdrawn) || dismissals.some((dismissal) => dismissal.defect === index),
      );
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
      } else if (action.kind === "undismiss") {
        hub.addComment(action.who, `/review-plan undismiss ${ids[action.defect]}`);
        if (isMaintainer) dismissals = dismissals.filter(({ defect }) => defect !== action.defect);
      } else if (action.kind === "dispute") {
        hub.addComment(action.who, `/review-plan dispute ${ids[action.defect]} ${action.argument}`);
        mayBeWithdrawn ||= isMaintainer && action.defect === 2 && action.argument === SOUND_ARGUMENT;
      } else {
        const isReported =
          hub.states().some((state) => state !== "pending") ||
          hub.report().includes(`For ${hub.head().slice(0, 7)}`);
        if (isMaintainer && isReported) overridden = hub.head();
        hub.addComment(action.who, "/review-plan override urgent");
      }

      await deliver(hub, { action, delivery, faults }, late);
      if (hub.gate() === "success") expect(isOpen(mayBeWithdrawn), JSON.stringify(history)).toBe(true);
      // Once it is acknowledged, a dismissal no longer needs its comment.
      for (const { comment, isDeletedLater } of dismissals)
        if (isDeletedLater && comment.reactions.includes("+1")) hub.deleteComment(comment.id);
    }
    for (const event of late) await runAction(hub, event);

    const [review] = (await runAction(hub)).report.reviews;
    const idsWith = (status) =>
      review.findings.filter((finding) => finding.status === status).map(({ id }) => id);
    const isWithdrawn =
      hub.replies().some((reply) => reply.includes("is refuted:")) ||
      (mayBeWithdrawn && review.refuted.length > 0);
    // A refuted finding cannot be dismissed.
    const counted = (all) => new Set(all.filter((id) => !(mayBeWithdrawn && id === ids[2])));
    const threads = hub.threads().map(({ body }) => /:(\w+) -->\n(#?)/.exec(body));
    expect(
      {
        comments: hub.ownComments("<!-- plangate:").length,
        gate: hub.gate(),
        // A model's finding is not rechecked while it is dismissed, so it may be either once its defect is gone.
        dismissed: counted(idsWith("dismissed").filter((id) => id !== ids[2] || defects.includes(2))),
        threads: threads.map(([, id]) => id).sort(),
        openThreads: threads.flatMap(([, id, heading]) => (heading ? id : [])).sort(),
      },
      JSON.stringify(history),
    ).toEqual({
      comments: 1,
      gate: isOpen(isWithdrawn) ? "success" : "failure",
      dismissed: counted(dismissals.flatMap(({ defect }) => (defects.includes(defect) ? ids[defect] : []))),
      threads: ids.toSorted(),
      openThreads: idsWith("open").sort(),
    });
  },
);

/** The change has the first file, and lacks the second. */
const issueWith = (isMet) => `1. Create \`src/tax.js\`.\n${isMet ? "" : "2. Create `src/vat.js`.\n"}`;
const actionOnIssue = fc.oneof(
  { weight: 2, arbitrary: fc.record({ kind: fc.constant("edit"), isMet: fc.boolean() }) },
  { weight: 2, arbitrary: fc.record({ kind: fc.constant("request"), who }) },
  fc.record({ kind: fc.constant("force-push") }),
);

test.concurrent.each(historiesOf(actionOnIssue, faults, Math.ceil(HISTORIES / 2)))(
  "history %i of a plan in an issue counts only the edits that someone with write access saw",
  async (index, history) => {
    const more = { description: "Plan: #42", inputs: { "fail-on": "changes" } };
    const hub = await openWithoutCheckout(WORK[0], { ".github/plangate.yml": "inline: true" }, more);
    let isMet = index % 2 === 1;
    hub.writeIssue(42, issueWith(isMet));
    await runAction(hub);

    // A request is void if the issue is edited again before a run has stored it, so several versions may count.
    let mayCount = new Set([isMet]);
    let isRequested = false;
    const late = [];
    const expectGate = (gates) =>
      expect(
        [...[...mayCount].map((met) => (met ? "success" : "failure")), ...gates],
        JSON.stringify(history),
      ).toContain(hub.gate());
    for (const step of history) {
      const { action, delivery, faults } = step;
      if (action.kind === "edit") {
        ({ isMet } = action);
        isRequested = false;
        hub.writeIssue(42, issueWith(isMet));
      } else if (action.kind === "force-push") forcePush(hub);
      else {
        hub.addComment(action.who, "/review-plan");
        isRequested ||= action.who !== "visitor";
        if (isRequested) mayCount.add(isMet);
      }
      await deliver(hub, step, late);
      if (isRequested && delivery === "once" && faults.length === 0) mayCount = new Set([isMet]);
      expectGate(["error", "pending", undefined]);
    }
    for (const event of late) await runAction(hub, event);

    await runAction(hub);
    if (isRequested) mayCount = new Set([isMet]);
    expectGate([]);
    expect([hub.ownComments("<!-- plangate:").length, hub.threads()]).toEqual([1, []]);
  },
);
