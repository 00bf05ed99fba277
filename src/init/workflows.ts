import { stringify } from "yaml";
import { PROVIDERS, providerOf } from "../models/names.ts";
import { type ActionStep, plangateStepIn } from "./step.ts";

const NAME = "Plan review";

/** plangate's step, and what its models need of the job. */
interface Job extends ActionStep {
  logins: ActionStep[];
  mayGetIdToken: boolean;
}

const permissions = ({ mayGetIdToken }: Job) => `permissions:
      contents: read
      issues: read
      pull-requests: write
      statuses: write${mayGetIdToken ? "\n      id-token: write" : ""}`;

export const expression = (text: string) => `\${{ ${text} }}`;

const unlessEmpty = (map: object = {}) => (Object.keys(map).length > 0 ? map : undefined);
const written = ({ uses, with: inputs, env }: ActionStep) => ({
  uses,
  with: unlessEmpty(inputs),
  env: unlessEmpty(env),
});

/** Neither workflow runs the pull request's code. */
function steps(job: Job): string {
  const list = [
    { uses: "actions/checkout@v7", with: { "persist-credentials": false } },
    // A fork's run cannot sign in. plangate must still run, and fails only if it needs the model.
    ...job.logins.map((login) => ({ ...written(login), "continue-on-error": true })),
    written(job),
  ];
  return stringify(list, { lineWidth: 0 }).trimEnd().replace(/^/gm, "      ");
}

export function mainWorkflow(job: Job): string {
  const number = "github.event.pull_request.number || github.event.issue.number || github.run_id";
  const isFork =
    "github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name != github.repository";
  return `name: ${NAME}

# No path filter: a required status must arrive on every pull request.
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, ready_for_review, labeled, unlabeled]
  issue_comment:
    types: [created]
  merge_group:

permissions: {}

jobs:
  review:
    if: >-
      github.event_name != 'issue_comment' ||
      (github.event.issue.pull_request && contains(github.event.comment.body, '/review-plan'))
    runs-on: ubuntu-latest
    ${permissions(job)}
    # A new job replaces a waiting one and does its work. A fork's run could not, so it waits apart.
    # This is on the job, so that a comment with no command replaces nothing.
    concurrency:
      group: plangate-${expression(number)}-${expression(isFork)}
      cancel-in-progress: false
    steps:
${steps(job)}
`;
}

export function forkWorkflow(job: Job, follows = NAME): string {
  const run = "github.event.workflow_run";
  return `name: ${NAME} for forks

# A fork's or Dependabot's run has no secrets, and may not write. This one reviews the pull request again, trusting nothing from that run.
on:
  workflow_run:
    workflows: [${JSON.stringify(follows)}]
    types: [completed]

permissions: {}

jobs:
  review:
    if: >-
      ${run}.event == 'pull_request' &&
      (${run}.head_repository.full_name != github.repository ||
      ${run}.actor.login == 'dependabot[bot]')
    runs-on: ubuntu-latest
    ${permissions(job)}
    concurrency:
      group: plangate-${expression(`${run}.head_repository.full_name`)}-${expression(`${run}.head_branch`)}
      cancel-in-progress: false
    steps:
${steps(job)}
`;
}

/** The fork workflow that matches an edited main workflow; undefined if plangate's step cannot be identified. */
export function forkWorkflowFor(main: string): string | undefined {
  const found = plangateStepIn(main);
  if (!found?.workflow) return undefined;
  // The fork workflow has no job that runs the tests. Other variables are dropped too, since they may refer to the
  // pull request event.
  const { tests: _, ...inputs } = found.with ?? {};
  const env = Object.fromEntries(Object.entries(found.env).filter(([name]) => isForModels(name)));
  return forkWorkflow({ ...found, with: inputs, env }, found.workflow);
}

/** Whether a variable configures a proxy, or shares its prefix with a provider's variable, such as AWS_. */
function isForModels(variable: string): boolean {
  const known = PROVIDERS.flatMap((name) => providerOf(name).variables ?? []);
  return /_proxy$/i.test(variable) || known.some((name) => name.split("_")[0] === variable.split("_")[0]);
}
