plans: [plans, "docs/specs/**/*.md", "!plans/drafts"]
model: [compatible/large, compatible/small]
base-url: http://localhost:11434/v1
depth: thorough
roles:
  explorer: compatible/small
  critic: [compatible/large]
  red-team: compatible/large
  simplifier: compatible/small
  refuter: compatible/large
  lead: compatible/large
reviewers: [.agents/security.md]
author-model: claude
dependencies: [node_modules]
prices:
  compatible/large: { input: 1, output: 4, cache-read: 0.1, cache-write: 1.25 }
fail-on: changes
implementation: advisory
require-all-steps: true
max-rounds: 5
concurrency: 3
skip-label: no-plan-review
inline: true
rules:
  missing-file: major
  file-exists: minor
  deleted-earlier: blocker
  line-out-of-range: off
  stale-quote: minor
  missing-symbol: major
  misplaced-symbol: blocker
  missing-import: major
  missing-script: minor
  vague-step: major
  plan-collision: off
  file-not-created: minor
  symbol-not-created: major
  not-deleted: off
  test-not-written: major
  no-trace: minor
ignore: ["generated/**", legacyTotal]
budget:
  turns: 20
  tokens: 500000
  minutes: 5
  run-tokens: 3000000
  run-dollars: 2.5
  brief-tokens: 4000
  diff-tokens: 8000
