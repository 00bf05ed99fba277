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
skip-label: no-plan-review
rules:
  missing-symbol: major
  vague-step: off
  no-trace: minor
ignore: ["generated/**", legacyTotal]
budget: { turns: 20, tokens: 500000, minutes: 5, brief-tokens: 4000, diff-tokens: 8000 }
