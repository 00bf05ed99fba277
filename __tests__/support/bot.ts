import { openPullRequest } from "./action.ts";
import { call, findingsAskedIn, judge, scriptedModel, submit } from "./model-server.ts";
import { SOUND_PLAN } from "./repo.ts";
import { ACCEPT } from "./review.ts";

export const PLAN = "plans/tax.md";

/** Answers for every finding that the rechecker was asked about. */
export const recheckAll =
  (state, ...evidence) =>
  (request) =>
    call("submit_rechecks", {
      rechecks: findingsAskedIn(request).map((id) => ({ id, state, reason: `It is ${state}.`, evidence })),
    });

/** A pull request with a plan, and a model whose `scripts` a test can change between runs. */
export async function reviewedPullRequest(critic = [submit()], { plan = SOUND_PLAN, base, ...more } = {}) {
  const scripts = {
    critic,
    refuter: [ACCEPT],
    rechecker: [recheckAll("open")],
    verifier: [judge()],
    "code refuter": [ACCEPT],
    "code rechecker": [recheckAll("open")],
    "plan-to-code rechecker": [recheckAll("open")],
  };
  const { adapter, requests } = scriptedModel(scripts);
  const inputs = { model: "compatible/local", "base-url": "http://127.0.0.1:1/v1" };
  const hub = await openPullRequest({ [PLAN]: plan }, base, {
    inputs,
    adapter,
    hasNoCheckout: true,
    ...more,
  });
  /** The roles that were called since the last time this was asked. */
  let seen = 0;
  const called = () => {
    const roles = requests.slice(seen).map(({ role }) => role);
    seen = requests.length;
    return [...new Set(roles)].sort();
  };
  return { hub, scripts, requests, called };
}

export const statesOf = ({ report }) =>
  report.reviews[0].findings.map(({ severity, status, closedAs, new: isNew }) =>
    [severity, isNew ? "new" : (closedAs ?? status)].join(" "),
  );
export const idsOf = ({ report }) => report.reviews[0].findings.map(({ id }) => id);

/** `fixOf` gives the evidence that a finding is fixed, or nothing if it is open. */
export const recheckEach = (fixOf) => (request) => {
  const asked = request.history[0].content.matchAll(
    /^Finding (\w{6}), a \w+ on line \d+ of the plan: (.*)/gm,
  );
  const rechecks = [...asked].map(([, id, title]) => {
    const evidence = fixOf({ id, title });
    return { id, state: evidence ? "fixed" : "open", reason: "So it is.", evidence: evidence || [] };
  });
  return call("submit_rechecks", { rechecks });
};
