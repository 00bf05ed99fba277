// What a team would do without plangate: the same model, a short prompt and the tree. It takes the arguments of
// `plangate review` or `verify`, and prints a report of the same shape. review.js bundles it, since it imports TypeScript.
import { parseArgs } from "node:util";
import * as z from "zod";
import { resolveSettings } from "../src/config/settings.ts";
import { keysFrom, keyVariableOf } from "../src/models/keys.ts";
import { BudgetTracker } from "../src/review/session/budget.ts";
import { Session } from "../src/review/session/session.ts";
import { Spending } from "../src/review/spending.ts";
import { teamFactoryFor } from "../src/review/team.ts";
import { defineTool } from "../src/review/tools/tool.ts";
import { SYSTEM_CLOCK } from "../src/util/clock.ts";
import { isProse } from "../src/util/file-kinds.ts";
import { clip, numbered } from "../src/util/text.ts";
import { SEVERITIES } from "../src/verdict/constants.ts";
import { gitIn } from "./git.js";

const RATE = "Rate each finding BLOCKER, MAJOR or MINOR, and give a verdict.";
const PROMPTS = {
  review: `You are an adversarial plan reviewer. Check the plan against the actual code: find wrong assumptions, missing steps, missed callers, bugs and risks. ${RATE}`,
  verify: `You are an adversarial code reviewer. Check the change against its plan: say whether each step was done, and find bugs. ${RATE}`,
};
const MAX_CHARACTERS = 60_000;

const text = { type: "string" };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  strict: false,
  options: Object.fromEntries(
    ["repo", "base", "head", "model", "base-url", "format", "config", "depth"].map((name) => [name, text]),
  ),
});
const [command, path] = positionals;
const isOnCode = command === "verify";
const git = gitIn(flags.repo);

const changed = (await git("diff", "--name-only", "--no-renames", flags.base, flags.head)).trim().split("\n");
// The tree that plangate reads too: a commit with code in it may hold the implementation.
const commit = isOnCode || changed.every(isProse) ? flags.head : flags.base;

/** Stands in for a shell, which a benchmark must not hand to a model. Git exits 1 when nothing matches. */
const tool = (name, description, shape, run) =>
  defineTool(name, description, z.object(shape), (input) =>
    run(input).then(
      (output) => clip(output, MAX_CHARACTERS),
      ({ stderr }) => stderr || "No matches.",
    ),
  );
const within = (pathspec) => ["--", pathspec || "."];
const pathspec = z.string().default("").describe("A file, folder or git pathspec; empty for all");
const tools = [
  tool(
    "read",
    "Prints a file with line numbers.",
    {
      path: z.string(),
      start_line: z.number().default(1),
      end_line: z.number().default(0).describe("0 for the end"),
    },
    async ({ path, start_line, end_line }) => {
      const lines = (await git("cat-file", "blob", `${commit}:${path}`)).split("\n");
      const start = Math.max(1, start_line);
      return numbered(lines.slice(start - 1, end_line || undefined), start);
    },
  ),
  tool(
    "grep",
    "Searches with a Perl-style regular expression.",
    { pattern: z.string(), path: pathspec, context: z.number().default(0) },
    async ({ pattern, path, context }) =>
      (await git("grep", "-nIP", `-C${context}`, "-e", pattern, commit, ...within(path))).replaceAll(
        `${commit}:`,
        "",
      ),
  ),
  tool("ls", "Lists the files under a folder.", { path: pathspec }, ({ path }) =>
    git("ls-tree", "-r", "--name-only", commit, ...within(path)),
  ),
];
if (isOnCode)
  tools.push(
    tool("diff", "Prints what the change does.", { path: pathspec }, ({ path }) =>
      git("diff", flags.base, flags.head, ...within(path)),
    ),
  );

const review = { plan: path, verdict: "INCOMPLETE", findings: [], dropped: [], refuted: [], coverage: [] };
const finding = z.object({
  severity: z.enum(SEVERITIES),
  plan_line: z.number(),
  title: z.string(),
  explanation: z.string(),
});
const submit = defineTool(
  "submit_review",
  "Ends the review.",
  z.object({ findings: z.array(finding), verdict: z.enum(["GO", "GO-WITH-CHANGES", "NO-GO"]) }),
  async ({ findings, verdict }) => {
    review.verdict = verdict;
    review.findings = findings.map(({ plan_line, explanation, ...rest }) => ({
      ...rest,
      line: plan_line,
      consequence: explanation,
      evidence: [],
    }));
  },
);

const settings = resolveSettings(undefined, { model: flags.model, "base-url": flags["base-url"] }, String);
const credentials = {
  ...keysFrom((vendor) => process.env[keyVariableOf(vendor)]),
  env: process.env,
  clock: SYSTEM_CLOCK,
  trustBaseUrl: true,
};
const [critic] = teamFactoryFor(settings, credentials, { definitions: [], notes: [] })?.([]).reviewers ?? [];
if (critic) {
  const { model, role } = critic;
  const budget = new BudgetTracker(settings.budget, model, { clock: SYSTEM_CLOCK, spending: new Spending() });
  const plan = numbered(
    (await git("cat-file", "blob", `${isOnCode ? flags.base : flags.head}:${path}`)).split("\n"),
  );
  const files = isOnCode ? `\n\nChanged files:\n${changed.join("\n")}` : "";
  const ending = await model
    .start(PROMPTS[command], [...tools, submit], commit)
    .then((conversation) =>
      new Session(conversation, tools, submit, budget, () => {}).run(`${path}\n${plan}${files}`),
    )
    .then(
      () => ({ finished: true }),
      ({ message }) => ({ finished: false, reason: message }),
    );
  review.coverage.push({ reviewer: model.label, role, ...ending, usage: budget.usage });
}
console.log(JSON.stringify({ reviews: [review] }));
