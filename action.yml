name: plangate
description: Checks the plans in a pull request against the repository, and the code against its plan. Posts a verdict as a comment and a commit status.
branding:
  icon: check-square
  color: purple

inputs:
  github-token:
    description: "Needs contents: read, issues: read, pull-requests: write and statuses: write."
    default: ${{ github.token }}
  anthropic-api-key:
    description: With this key alone, Anthropic's default model reviews the plan.
  openai-api-key:
    description: With this key alone, OpenAI's default model reviews the plan. Also the key of a compatible server.
  model:
    description: The reviewer, as PROVIDER/NAME with provider anthropic, openai, bedrock, vertex, azure or compatible. One a line for several.
  base-url:
    description: The address of a server that speaks Chat Completions, for a compatible model.
  depth:
    description: Either standard (the default), a critic and triage, or thorough, which adds an explorer, a red team and a simplifier.
  author-model:
    description: The model that wrote the plan, so that another family can review it. By default, read from the plan's front matter or its commits.
  plans:
    description: Globs of plan files, one a line; a leading ! excludes. By default, Markdown under any folder named plans.
  fail-on:
    description: Which verdicts fail the gate. One of no-go (the default), changes or never.
  tests:
    description: The result of the job that runs the tests, from needs.JOB.result. A failure blocks the implementation of a plan, and no model reads it.
  config:
    description: The config file's path on the base branch. By default .github/plangate.yml, or else .github/plangate.yaml.
  config-token:
    description: A token that can read the repository which the config extends, if that is private.
  name:
    description: The context of the commit status, which also keys the comment. By default plangate.

outputs:
  verdict:
    description: GO, GO-WITH-CHANGES, NO-GO or INCOMPLETE.
  report:
    description: The path of the JSON report.
  sarif:
    description: The path of the open findings as SARIF 2.1.0, for code scanning.
  comment-url:
    description: The address of the comment, if there is one.

runs:
  using: node24
  main: dist/index.js
