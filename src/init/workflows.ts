import { stringify } from "yaml";
import { type ActionStep, plangateStepIn } from "./step.ts";

const NAME = "Plan review";
const PERMISSIONS = `permissions:
      contents: read
      pull-requests: write
      statuses: write`;

export const expression = (text: string) => `\${{ ${text} }}`;

/** Neither workflow runs the pull request's code. */
function steps(step: ActionStep): string {
  const list = [
    { uses: "actions/checkout@v7", with: { "persist-credentials": false } },
    Object.keys(step.with ?? {}).length > 0 ? step : { uses: step.uses },
  ];
  return stringify(list, { lineWidth: 0 }).trimEnd().replace(/^/gm, "      ");
}

export function mainWorkflow(step: ActionStep): string {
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
    ${PERMISSIONS}
    # On the job, so that other comments never join the queue. A fork's run cannot write, so it queues apart.
    concurrency:
      group: plangate-${expression(number)}-${expression(isFork)}
      cancel-in-progress: false
      # So that no waiting job is replaced. Remove it if your Enterprise Server refuses it.
      queue: max
    steps:
${steps(step)}
`;
}

export function forkWorkflow(step: ActionStep, follows = NAME): string {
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
    ${PERMISSIONS}
    concurrency:
      group: plangate-${expression(`${run}.head_repository.full_name`)}-${expression(`${run}.head_branch`)}
      cancel-in-progress: false
    steps:
${steps(step)}
`;
}

/** The fork workflow that matches an edited main workflow; undefined if plangate's step cannot be identified. */
export function forkWorkflowFor(main: string): string | undefined {
  const found = plangateStepIn(main);
  // The follow-up has no job that runs the tests.
  const { tests: _, ...inputs } = found?.with ?? {};
  return found?.workflow ? forkWorkflow({ uses: found.uses, with: inputs }, found.workflow) : undefined;
}
