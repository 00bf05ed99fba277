import { type Keys, keyVariableOf } from "../models/keys.ts";
import type { Model, ToolSpec } from "../models/model.ts";
import { providerOf } from "../models/names.ts";
import { describeAttribution } from "../report/wording.ts";
import { attributionOf, type Reviewer, type Team, type TeamFactory } from "../review/team.ts";
import type { Clock } from "../util/clock.ts";
import { messageOf } from "../util/errors.ts";
import { clip } from "../util/text.ts";
import type { Check } from "./checks.ts";

const SECONDS_TO_ANSWER = 60;
/** Replaces the time budget in `doctor`, so that a failing request is retried only briefly. */
export const MINUTES_TO_RETRY = 0.1;
const SUBMIT: ToolSpec = {
  name: "submit_check",
  description: "Ends the test of the connection.",
  schema: { type: "object", properties: {}, required: [], additionalProperties: false },
};

const reviewersOf = ({ explorer, reviewers, refuter, lead }: Team) =>
  [explorer, ...reviewers, refuter, lead].flatMap((reviewer) => reviewer ?? []);
const describe = (reviewers: Reviewer[]) =>
  reviewers.map((reviewer) => describeAttribution(attributionOf(reviewer)));

/** Lists the models that would review, and checks that each of them answers. */
export async function checkModels(
  teamFor: TeamFactory | undefined,
  authors: string[],
  keys: Keys,
  clock: Clock,
  isOffline = false,
): Promise<Check[]> {
  if (!teamFor) {
    const message = "none is named and no key is set here, so only the facts are checked";
    return [{ topic: "models", state: "warning", message }];
  }
  const team = teamFor(authors);
  const reviewers = reviewersOf(team);
  // Other models may review a plan that the lead's own family wrote.
  const { family } = team.lead.model;
  const alternates = reviewersOf(teamFor(authors.length > 0 || !family ? authors : [family])).filter(
    ({ model }) => !reviewers.some((reviewer) => reviewer.model.label === model.label),
  );
  const models = new Map([...reviewers, ...alternates].map(({ model }) => [model.label, model]));
  const details = [
    ...describe(reviewers),
    ...describe(alternates).map((line) => `${line}, for a plan that ${family} wrote`),
    ...team.familyNotes,
    ...team.definitionNotes,
  ];
  const tried = await Promise.all([...models.values()].map((model) => tryModel(model, clock, isOffline)));
  return [
    { topic: "models", state: "ok", message: [...models.keys()].join(", "), details },
    ...tried,
    ...unusedKeys(keys, [...models.keys()]),
  ];
}

/** Sends a real request, since only that reveals a retired name, an empty balance or a server without tools. */
async function tryModel(model: Model, clock: Clock, isOffline: boolean): Promise<Check> {
  const check = (state: Check["state"], says: string): Check => ({
    topic: "key",
    state,
    message: `${model.label} ${says}`,
  });
  if (model.isCommand) return check("warning", "is a command, and was not run");
  const signal = clock.timeout(SECONDS_TO_ANSWER * 1000);
  try {
    const send = await model.start("This is a test of the connection.", [SUBMIT], undefined);
    if (isOffline) return check("warning", "was not tried");
    const { calls, failure } = await send({ results: [], text: `Call ${SUBMIT.name} now.` }, signal).finally(
      send.close,
    );
    if (calls.length > 0) return check("ok", "answers");
    const cause = failure ? ` (${failure})` : "";
    return check("warning", `answers, but called no tool, which a review needs${cause}`);
  } catch (error) {
    const cause = signal.aborted ? `no answer in ${SECONDS_TO_ANSWER} seconds` : clip(messageOf(error), 500);
    return check("problem", `fails: ${cause}`);
  }
}

function unusedKeys(keys: Keys, labels: string[]): Check[] {
  const used = labels.map((label) => providerOf(label.split("/")[0] ?? "").key);
  return (Object.keys(keys) as (keyof Keys)[])
    .filter((vendor) => keys[vendor] && !used.includes(vendor))
    .map((vendor) => ({
      topic: "key",
      state: "warning",
      message: `${keyVariableOf(vendor)} is set, but no role uses it, so it was not tried`,
    }));
}
