// Random histories of a pull request, with models that raise a defect once and never again. Whenever the gate passes,
// each reported BLOCKER is fixed, refuted, visibly waived, or put off with none of its work in the change. Code is
// checked only against a merged or accepted text, and under `require-plan` it passes only with a plan or a waiver.
import fc from "fast-check";
import { expect, test } from "vitest";
import { forcePush, runAction, say } from "../support/action.ts";
import { PLAN, recheckEach, reviewedPullRequest } from "../support/bot.ts";
import { deliver, HISTORIES, historiesOf, who } from "../support/histories.ts";
import {
  BUG,
  DONE,
  HALF_WORK,
  RETRY_MISSING,
  RETRY_PARTIAL,
  TAX_PLAN,
  WORK,
} from "../support/implementation.ts";
import { judge, submit, weigh } from "../support/model-server.ts";
import { SHOP } from "../support/repo.ts";
import { finding, quote } from "../support/review.ts";

const DROP = "Drop the orders table.";
const SOUND_ARGUMENT = "the table is only a copy";
const PHANTOM = "`src/pay.js` does not exist";
const [LOST, LOCKED, UNTAXED] = ["Orders are lost", "The shop is locked meanwhile", "Retries pay no tax"];
const PLANLESS = "A change to `src` needs a plan, and none is linked";
/** Two unrelated defects of the one line, and the sentence that mends each. */
const MENDS = { [LOST]: "Copy the orders first.", [LOCKED]: "Close the shop first." };

/** The states that a push or an edit can give each part of the pull request. It starts in the first. */
const OF_PLAN = {
  phantom: ["plain", "ticked", "marked", "ignored", "gone"],
  [LOST]: ["there", "mended"],
  [LOCKED]: ["there", "mended"],
};
const OF_CODE = {
  bug: ["there", "mended"],
  retry: ["half", "none", "done"],
  step: ["plain", "ticked", "optional", "cut"],
  description: [`Plan: ${PLAN}`, `Plan: ${PLAN} (steps 1-2)`, "Plan: none", ""],
};

function filesOf(world) {
  const third = "- [ ] Modify `src/retry.js` to add the tax too.\n";
  const step = {
    ticked: third.replace("[ ]", "[x]"),
    optional: third.replace("too.", "too. (optional)"),
    cut: "",
  };
  const phantom = `- [${world.phantom === "ticked" ? "x" : " "}] Modify \`src/pay.js\`.`;
  const notes = [
    DROP,
    ...Object.entries(MENDS).flatMap(([title, mend]) => (world[title] === "mended" ? mend : [])),
    { marked: `${phantom} <!-- plangate-ignore -->`, gone: "" }[world.phantom] ?? phantom,
  ];
  const plan = TAX_PLAN.replace(third, step[world.step] ?? third);
  if (!world.bug)
    return {
      [PLAN]: `${plan}\n${notes.join("\n\n")}\n`,
      ".gitignore": world.phantom === "ignored" ? "pay.js\n" : "\n",
    };
  return {
    [PLAN]: plan,
    "src/tax.js": `export const withTax = (amount) => ${world.bug === "there" ? "" : "Math.round"}(amount * 1.2);\n`,
    ...WORK[1],
    ...{ none: { "src/retry.js": SHOP["src/retry.js"] }, half: HALF_WORK, done: WORK[2] }[world.retry],
  };
}

/** Whether a defect is in the change, worked out with none of the Action's logic. */
function isThere(title, world) {
  const isClaimed =
    world.step === "ticked" ||
    (world.description === `Plan: ${PLAN}` && (world.isMerged || world.step === "plain"));
  return {
    [PHANTOM]: world.phantom !== "gone",
    [LOST]: world[LOST] === "there" && !world.isWithdrawn,
    [LOCKED]: world[LOCKED] === "there",
    [BUG.title]: world.bug === "there",
    [RETRY_PARTIAL.title]: world.retry === "half",
    [PLANLESS]:
      world.isRequired && world.isMerged && world.step !== "ticked" && !world.description.includes(PLAN),
    [UNTAXED]: world.retry === "none" && isClaimed,
  }[title];
}

function scriptModels(scripts, world, ids) {
  const isDue = (title) => world.toRaise.has(title) && isThere(title, world);
  const onDrop = { plan_line: 7, evidence: [{ kind: "plan", text: DROP }] };
  // The critic takes the second defect for the first. Triage is not fooled, unless both are open.
  const raised = () =>
    [LOST, LOCKED]
      .filter(isDue)
      .map((title) => finding("BLOCKER", title, { ...onDrop, same_as: ids.get(LOST) ?? "" }));
  scripts.critic = [
    () => (world.bug ? submit() : submit(...raised(), finding("MINOR", "Too blunt", onDrop))),
  ];
  scripts.refuter = [
    (request) =>
      weigh(({ title }) => {
        if (title === LOST && request.raw.includes(SOUND_ARGUMENT)) {
          world.isWithdrawn = true;
          return { holds: "no" };
        }
        return title === LOCKED && request.raw.includes(`${ids.get(LOST)}, open`)
          ? { same_as: ids.get(LOST) }
          : {};
      })(request),
  ];
  scripts.rechecker = [
    recheckEach(({ title }) => world[title] === "mended" && [{ kind: "plan", text: MENDS[title] }]),
  ];

  const third = () =>
    ({ none: { ...RETRY_MISSING, title: UNTAXED }, half: RETRY_PARTIAL, done: DONE[3] })[world.retry];
  scripts.verifier = [() => judge({ ...DONE, 3: third() }, ...(isDue(BUG.title) ? [BUG] : []))];
  scripts["code refuter"] = [weigh(() => ({}))];
  const fixOf = (title) =>
    title === BUG.title
      ? quote("src/tax.js", "Math.round")
      : { kind: "absent", path: "src/retry.js", text: "import { withTax }" };
  scripts["code rechecker"] = [recheckEach(({ title }) => !isThere(title, world) && [fixOf(title)])];
}

function actionsOn(parts, titles) {
  const title = fc.constantFrom(...titles);
  const edits = Object.entries(parts).map(([part, states]) =>
    fc.record({ kind: fc.constant("edit"), part: fc.constant(part), state: fc.constantFrom(...states) }),
  );
  return fc.oneof(
    { weight: 9, arbitrary: fc.oneof(...edits) },
    { weight: 3, arbitrary: fc.record({ kind: fc.constant("dismiss"), who, title }) },
    fc.record({ kind: fc.constantFrom("undismiss", "dispute"), who, title }),
    fc.record({ kind: fc.constantFrom("override", "label"), who }),
    { weight: 2, arbitrary: fc.record({ kind: fc.constantFrom("force-push", "reopen", "notice") }) },
    {
      weight: parts.step ? 3 : 0,
      arbitrary: fc.record({
        kind: fc.constantFrom("accept", "amend and accept"),
        who,
        state: fc.constantFrom("optional", "cut"),
      }),
    },
  );
}

function act(hub, world, ids, { kind, who, title, part, state }) {
  const id = ids.get(title) ?? "000000";
  if (kind === "edit") {
    world[part] = state;
    hub.description = world.description;
    if (part !== "description") hub.repo.commit(filesOf(world));
    if (state === "marked" || state === "ignored") world.waivers.add("writer");
  } else if (kind === "force-push") forcePush(hub);
  else if (kind === "reopen") hub.openAnother("closed");
  else if (kind === "accept") {
    hub.addComment(who, "/review-plan accept");
    world.accepts.push({ who, step: world.step });
  } else if (kind === "notice") {
    world.toRaise.add(LOCKED);
    hub.addComment("owner", "/review-plan look again");
  } else if (kind === "label") hub.addLabel(who, "skip-plan-review");
  else hub.addComment(who, `/review-plan ${kind} ${kind === "override" ? "" : id} ${SOUND_ARGUMENT}`);
  if (["dismiss", "override", "label"].includes(kind)) world.waivers.add(who);
}

const describeSteps = (history) =>
  history.map(({ action, delivery }) => `${Object.values(action).join(" ")} (${delivery})`).join("\n");

const LENGTH = { minLength: 9, maxLength: 11 };
const histories = (name, parts, titles, first) =>
  historiesOf(actionsOn(parts, titles), fc.constant([]), Math.ceil(HISTORIES * 0.75), LENGTH).map(
    ([index, history]) => [index, name, { parts, first, history }],
  );

test.concurrent.each([
  ...histories("a plan", OF_PLAN, [PHANTOM, LOST, LOCKED], LOST),
  ...histories("code", OF_CODE, [BUG.title, RETRY_PARTIAL.title, PLANLESS], BUG.title),
])(
  "history %i of %s passes the gate only for a fix or a waiver in sight",
  async (index, _, { parts, first, history }) => {
    const world = {
      ...Object.fromEntries(Object.entries(parts).map(([part, [state]]) => [part, state])),
      ...{ isMerged: parts === OF_CODE && index % 2 === 0, toRaise: new Set([first]), waivers: new Set() },
      ...{ isRequired: parts === OF_CODE && index % 3 !== 1, accepts: [] },
    };
    // Starting with one defect lets more histories reach a passing gate.
    if (index % 3 > 0) Object.assign(world, parts === OF_PLAN ? { phantom: "gone" } : { bug: "mended" });
    const waivers = index % 4 >= 2 ? "others" : "anyone";
    const entitled = waivers === "others" ? ["owner"] : ["owner", "writer"];
    const base = {
      ".github/plangate.yml": `max-rounds: 99\nwaivers: ${waivers}\nrequire-plan: ${world.isRequired ? "src" : "lib"}`,
    };
    const { hub, scripts } = await reviewedPullRequest(undefined, {
      plan: TAX_PLAN,
      base,
      description: world.description,
    });
    if (world.isMerged) hub.merge();
    hub.repo.commit(filesOf(world));
    const ids = new Map();
    const reported = new Set();
    const lastSeen = new Map();
    scriptModels(scripts, world, ids);

    /** The text of the third step that the code is checked against, if it differs from the merged text. */
    function acceptedStepIn({ reviews }, label) {
      const { steps, amendment } =
        reviews.find(({ kind, plan }) => kind === "implementation" && plan === PLAN) ?? {};
      const step = steps && (steps[2] ? /optional/.exec(steps[2].title)?.[0] : "cut");
      if (!world.isMerged || !step) return undefined;
      expect(
        world.accepts.filter(({ who }) => entitled.includes(who)),
        label,
      ).toContainEqual({ who: amendment.acceptedBy, step });
      return step;
    }

    function check(runs, label) {
      for (const found of runs.flatMap(({ report }) => report.reviews.flatMap(({ findings }) => findings)))
        for (const { title, severity } of [found, ...(found.agreed ?? [])]) {
          if (severity !== "BLOCKER") continue;
          world.toRaise.delete(title);
          ids.set(title, found.id);
          if (found.status === "open") reported.add(title);
          lastSeen.set(title, found.closedAs ?? found.status);
        }
      // Work that left the change and comes back unclaimed is new work.
      if (runs.length > 0 && world.retry === "none") reported.delete(RETRY_PARTIAL.title);
      const held = runs.map(({ report }) => acceptedStepIn(report, label)).at(-1);
      if (runs.length === 0 || hub.gate() !== "success") return;
      const top = hub.report().split("<details>")[0].split("\n");
      const named = entitled.filter((login) => world.waivers.has(login));
      const isWaived = (title) =>
        named.some((login) =>
          top.some((line) => line.startsWith(`> BLOCKER waived by ${login} `) && line.includes(title)),
        );
      // Under the skip label nothing is reviewed, so a defect that comes back then cannot be named.
      const isSkipped = entitled.includes(runs.at(-1).report.skipped?.by);
      const isKnown = (title) => !isSkipped || !["fixed", "put-off"].includes(lastSeen.get(title));
      const accepted = { cut: [UNTAXED, RETRY_PARTIAL.title], optional: [UNTAXED] }[held] ?? [];
      if (held) expect(top.join("\n"), label).toMatch(/accepted/);
      const passed = [...reported, ...(isSkipped ? [] : [PLANLESS])].filter(
        (title) =>
          isThere(title, world) &&
          isKnown(title) &&
          !accepted.includes(title) &&
          !(isSkipped && title === PLANLESS),
      );
      expect(
        passed.filter((title) => !isWaived(title)),
        label,
      ).toEqual([]);
      if (passed.length > 0) expect(hub.statuses.at(-1).description, label).toMatch(/BLOCKERs? waived by/);
    }

    check([await runAction(hub)]);
    expect(hub.gate()).toBe("failure");
    const late = [];
    for (const [number, step] of history.entries()) {
      const label = describeSteps(history.slice(0, number + 1));
      // Only a run on the commit that two pull requests share can connect them.
      const isReopened = step.action.kind === "reopen";
      if (isReopened) check([await runAction(hub)], label);
      const isAmending = step.action.kind === "amend and accept";
      if (isAmending) {
        act(hub, world, ids, { ...step.action, kind: "edit", part: "step" });
        check(await deliver(hub, { ...step, action: {} }, late), label);
      }
      act(hub, world, ids, isAmending ? { ...step.action, kind: "accept" } : step.action);
      check(await deliver(hub, isReopened ? { ...step, delivery: "once" } : step, late), label);
    }

    // Whatever the history was, sound work must pass.
    Object.assign(
      world,
      parts === OF_PLAN
        ? { phantom: "gone", [LOST]: "mended", [LOCKED]: "mended" }
        : { bug: "mended", retry: "done" },
    );
    hub.repo.commit(filesOf(world));
    hub.labels = [];
    if (world.isRequired) hub.description = `Plan: ${PLAN}`;
    await say(hub, "owner", "/review-plan");
    expect(hub.gate(), describeSteps(history)).toBe("success");
  },
);
