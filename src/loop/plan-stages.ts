import type { PlanJob } from "../change/job.ts";
import { planMatcher } from "../config/globs.ts";
import { reviewPlan } from "../jobs/plan.ts";
import { reviseOnce, savedTextOf } from "../jobs/revision.ts";
import { planIn } from "../plan/read.ts";
import { describeAllUnfinished } from "../report/wording.ts";
import { unique } from "../util/collections.ts";
import { isProse } from "../util/file-kinds.ts";
import { count } from "../util/text.ts";
import { isOpen, isSerious } from "../verdict/finding.ts";
import { commitDocuments, commitManualEdits, discardingChanges } from "./commits.ts";
import { planWithModel } from "./model-planner.ts";
import { plannerPrompt, revisionPrompt } from "./prompts.ts";
import { type Run, Stop } from "./run.ts";
import { type Stage, slugOf } from "./state.ts";

// The stages from a task to a locked plan. Each function returns the next stage.

export async function writePlans(run: Run): Promise<Stage> {
  const { state, worktree } = run;
  const tree = run.store.tree(state.start);
  const taken = await tree.entries();
  const stem = `plans/${slugOf(state.task ?? "")}`;
  const isTaken = [...taken.keys()].some((path) => path.startsWith(stem));
  const pathOf = (suffix = "") => `${stem}${isTaken ? state.id.slice(-5) : ""}${suffix}.md`;
  const lead = state.flags.planner ? undefined : run.options.teamFor?.([]).lead;

  if (lead) {
    const texts = await planWithModel(lead, state.task ?? "", tree, run.options);
    state.author = lead.model.label;
    state.plans = texts.map((text, index) => {
      const path = pathOf(texts.length > 1 ? `-${index + 1}` : "");
      worktree.write(path, `${text.trim()}\n`);
      return path;
    });
  } else {
    const printed = await run.runAgent("planner", plannerPrompt(run, pathOf()), pathOf());
    const documents = [...worktree.changedSince(state.start), pathOf()].filter(
      (path) => isProse(path) && worktree.read(path),
    );
    const isPlan = planMatcher(run.options.settings.plans);
    const saved = documents.filter((path) => isPlan(path) || path.startsWith(stem));
    const elsewhere = documents.filter(
      (path) => !taken.has(path) && planIn(worktree.read(path))?.steps.length,
    );
    const text = saved.length === 0 ? planInOutput(printed) : undefined;
    if (text) worktree.write(pathOf(), text);
    state.plans = text ? [pathOf()] : inPhaseOrder(saved.length > 0 ? saved : elsewhere);
    if (state.plans.length === 0)
      throw new Stop("stopped", "the planner saved no plan, and printed none that has steps");
  }
  commitDocuments(run, state.start, "Write the plan");
  return "review";
}

/** Sorts numbers by value, so that phase 2 comes before phase 10. */
export function inPhaseOrder(paths: string[]): string[] {
  return unique(paths).sort(new Intl.Collator("en", { numeric: true }).compare);
}

/** The plan in an agent's output, if any. An agent may put it in a code block, or print only a report of its work. */
function planInOutput(printed: string): string | undefined {
  const text = (/^(`{3,})(?:markdown|md)\s*\n(.*)\n\1\s*$/ms.exec(printed)?.[2] ?? printed).trim();
  return planIn(Buffer.from(text))?.steps.length ? `${text}\n` : undefined;
}

/** The plan is checked against the branch as it was before this phase's code, which includes the earlier phases. */
function planJobOf(run: Run): PlanJob {
  const bytes = run.worktree.read(run.plan);
  const tree = run.store.tree(run.state.base ?? run.worktree.head);
  return {
    path: run.plan,
    source: bytes ? { bytes } : { unreadable: "is not in the worktree" },
    baseline: tree,
    head: tree,
    laterTrees: [],
  };
}

const latestFindings = ({ state }: Run) => state.reviews.at(-1)?.findings ?? [];
const optionsOf = (run: Run) => run.reviewOptions(run.state.author ?? run.state.flags.planner);

export async function reviewCurrentPlan(run: Run): Promise<Stage> {
  const { state } = run;
  const { review, ledger } = await discardingChanges(run, () => reviewPlan(planJobOf(run), optionsOf(run)));
  state.passes = run.recordReview({ ...review, stuckAfter: undefined }, ledger);
  if (review.findings.some(isSerious) && !run.isOutOfRounds) return "revise";
  if (state.passes) return "lock";
  throw new Stop("failed", `the plan has not passed after ${count(state.round, "round")}`);
}

export async function revisePlan(run: Run): Promise<Stage> {
  const { state, worktree } = run;
  const job = planJobOf(run);
  const before = savedTextOf(job);
  const open = latestFindings(run).filter(isOpen);
  const options = optionsOf(run);
  const { text, answers, coverage } = await reviseOnce(
    job,
    open,
    state.flags.planner ? { ...options, teamFor: undefined } : options,
  );
  if (answers.length > 0) run.folder.addFile("answers.json", JSON.stringify(answers, null, 2));
  if (text !== before) worktree.write(run.plan, text);
  const [unfinished] = describeAllUnfinished(coverage);
  if (unfinished) throw new Stop("stopped", unfinished);

  if (
    state.flags.planner &&
    open.some((finding) => isSerious(finding) && !answers.some(({ id }) => id === finding.id))
  ) {
    const printed = planInOutput(await run.runAgent("planner", revisionPrompt(run)));
    // A numbered list of reasons to leave the plan alone is not a new plan.
    const isWhole =
      printed !== undefined && (/^#/m.test(printed) || !/^#/m.test(text)) && printed.length > text.length / 4;
    if (isWhole && String(worktree.read(run.plan)) === text) worktree.write(run.plan, printed);
  }
  commitDocuments(run, state.reviewed ?? state.start, "Revise the plan");
  if (worktree.head !== state.reviewed) return "review";
  if (state.passes) return "lock";
  if (state.flags.planner) return "review";
  state.stage = "review";
  throw new Stop(
    "failed",
    options.teamFor
      ? "the plan has not passed, and the lead disagrees with the open findings"
      : "the plan has not passed, and there is no planner or model to revise it",
  );
}

export async function lockPlan(run: Run): Promise<Stage> {
  const { state, worktree } = run;
  await run.awaitApproval(`the plan ${worktree.folder}/${run.plan}`);
  const earlier = commitManualEdits(run);
  if (earlier) return earlier;

  const open = latestFindings(run).filter(isSerious);
  const warnings = open.map(({ line, title, fix }) => `- Line ${line}: ${title} Suggested: ${fix}`);
  const heading = "The plan's review left these open. Where one holds, keep its defect out of the code:";
  const feedback = warnings.length > 0 ? [heading, ...warnings].join("\n") : "";
  Object.assign(state, { base: state.base ?? worktree.head, lock: worktree.head, round: 0, feedback });
  run.log(`${run.plan} is locked`);
  return "code";
}
