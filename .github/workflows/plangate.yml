name: Plan review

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
    permissions:
      contents: read
      issues: read
      pull-requests: write
      statuses: write
    # On the job, so that other comments never join the queue. A fork's run cannot write, so it queues apart.
    concurrency:
      group: plangate-${{ github.event.pull_request.number || github.event.issue.number || github.run_id }}-${{ github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name != github.repository }}
      cancel-in-progress: false
      # So that no waiting job is replaced. Remove it if your Enterprise Server refuses it.
      queue: max
    steps:
      - uses: actions/checkout@v7
        with:
          # So that a pull request is judged by the plangate that is merged, not by its own.
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: ./
        with:
          # Without the secret, only the facts are checked.
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
