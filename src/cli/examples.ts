/** The examples that `--help` shows for each command, as pairs of arguments and their meaning. */
const EXAMPLES: Record<string, [string, string][]> = {
  plangate: [
    ["review plans/tax.md", "review one plan"],
    ["verify plans/tax.md", "check this branch's code against it"],
    ["init", "add the GitHub workflow"],
    ["doctor", "check the set-up"],
  ],
  check: [
    ["check", "the plans that this branch adds or edits"],
    ["check plans/tax.md --brief", "also show the cited code and its callers"],
    ["check --base main --head HEAD --format sarif", "as in a pull request, for code scanning"],
    ["check --all --fail-on changes", "fail if an unfinished plan has gone stale"],
  ],
  review: [
    ["review plans/tax.md", "with the model of the key that is set"],
    ["review - --model claude-code/sonnet < plan.md", "from stdin, with your own Claude Code"],
    ["review --model openai/gpt-6.2-sol --depth thorough", "with every role"],
    ["review --model compatible/qwen3 --base-url http://localhost:11434/v1", "with a local model"],
  ],
  verify: [
    ["verify", "the linked plan, or else the one that you approved in a coding agent"],
    ["verify plans/tax.md", "all its steps, since the default branch"],
    ['verify plans/tax.md --steps 1-3 --test "npm test"', "some steps, after the tests"],
  ],
  revise: [
    ["revise plans/tax.md", "print the diff"],
    ["revise plans/tax.md --write", "and apply it"],
  ],
  loop: [
    ['loop "Add tax" --coder "my-agent" --test "npm test"', "from a task to reviewed code"],
    ["loop --resume", "carry on with the last run"],
  ],
  replay: [
    ["replay", "the facts of every plan in the history"],
    ["replay --last 5 --model openai/gpt-6.2-sol", "the newest five, with a model"],
  ],
  stats: [
    ["stats", "this repository, in the last 30 days"],
    ["stats my-org/shop my-org/billing --since 90d", "some repositories"],
    ["stats --org my-org --since 2026-12-01 --until 2026-12-31 --format markdown", "one month, with a chart"],
  ],
  dismiss: [['dismiss 3fa9c1 --ledger .git/ledger --reason "It is generated"', "dismiss one finding"]],
  undismiss: [["undismiss 3fa9c1 --ledger .git/ledger", "reopen it"]],
  dispute: [['dispute 3fa9c1 "The caller retries" --ledger .git/ledger', "with the review's other flags"]],
  init: [
    ["init --uses my-org/plangate@v0", "with your copy of plangate on GitHub"],
    ["init --model none --forks", "with no key, and for forks too"],
  ],
  doctor: [
    ["doctor", "each model gets one short request"],
    ["doctor --offline", "send nothing"],
  ],
  hook: [["hook --model codex/default", "as the command of each of the agent's hooks"]],
  save: [
    ["save", "for the pull request"],
    ["save --repo ~/shop", "the plan of another work tree"],
  ],
  mcp: [["mcp --repo ~/shop", "as the command of an MCP server"]],
};

const EXIT_CODES = "Exit codes: 0 the gate passes, 1 findings fail it, 2 INCOMPLETE or bad input.";

export function examplesFor(command: string): string {
  const rows = (EXAMPLES[command] ?? []).map(([args, meaning]) => `  # ${meaning}\n  plangate ${args}`);
  return ["", "Examples:", ...rows, ...(command === "plangate" ? ["", EXIT_CODES] : [])].join("\n");
}
