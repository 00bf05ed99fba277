import { Command, CommanderError, Option } from "commander";
import { version } from "../../package.json";
import { PLACEHOLDER } from "../init/uses.ts";
import { DEFAULT_MINUTES, DEFAULT_ROUNDS } from "../loop/defaults.ts";
import { InputError, messageOf } from "../util/errors.ts";
import type { DoctorFlags } from "./doctor.ts";
import { examplesFor } from "./examples.ts";
import {
  collect,
  formatOption,
  numberParser,
  withChangeOptions,
  withReviewerOptions,
  withSettingOptions,
} from "./flags.ts";
import type { HookFlags } from "./hook.ts";
import type { InitFlags } from "./init.ts";
import { findJobs, jobsForPreCommit } from "./jobs.ts";
import type { LoopFlags } from "./loop.ts";
import type { McpFlags } from "./mcp.ts";
import type { ReplayFlags } from "./replay.ts";
import { type ReviewFlags, reviewAndPrint } from "./review.ts";
import type { ReviseFlags } from "./revise.ts";
import { log, type Runtime } from "./runtime.ts";
import type { StatsFlags } from "./stats.ts";
import type { VerifyFlags } from "./verify.ts";

const BAD_INPUT = 2;
const MAX_MINUTES = 10_000;

const positiveInteger = numberParser((n) => Number.isInteger(n) && n > 0, "Give a whole number above 0.");

/** Returns the exit code. Each command but `check` and `review` is loaded on use, so that those start quickly. */
export async function main(args: string[], runtime: Runtime): Promise<number> {
  let exitCode = 0;
  const program = new Command("plangate")
    .description("Checks an implementation plan against the repository, and the code against its plan.")
    .version(version)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => runtime.stdout.write(text),
      writeErr: (text) => runtime.stderr.write(text),
      getOutHelpWidth: () => runtime.stdout.columns,
      getErrHelpWidth: () => runtime.stderr.columns,
      outputError(text) {
        const message = text.replace(/^error: /, "").trim();
        log(runtime, `${message.replace(/\.$/, "")}. See plangate --help.`);
      },
    });

  const reviewCommand = (name: string, description: string, plans = "adds or edits") =>
    withChangeOptions(program.command(name))
      .description(description)
      .argument("[plan...]", `plan files, or - for stdin (default: those that the change ${plans})`)
      .option("--full", "reuse nothing from the ledger")
      .option("--brief", "also print the brief: cited code, definitions and callers");
  const reviewPlans = (useModels: boolean) => async (plans: string[], flags: ReviewFlags) => {
    exitCode = await reviewAndPrint(flags, runtime, useModels, (scope, settings) =>
      (flags.preCommit ? jobsForPreCommit : findJobs)(plans, scope, settings),
    );
  };
  const explain = ["--explain", "also print how each reference was read, and what was found"] as const;
  reviewCommand("check", "Check the plan's files, lines, symbols and scripts. Never calls a model.")
    .option(...explain)
    .option("--pre-commit", "of the files given, check the plans as their pull request would")
    .addOption(
      new Option("--all", "find the unfinished plans that have gone stale or would collide").conflicts([
        "base",
        "ledger",
        "preCommit",
      ]),
    )
    .action(async (plans: string[], flags: ReviewFlags & { all?: boolean }) => {
      if (!flags.all) return reviewPlans(false)(plans, flags);
      exitCode = await (await import("./check-all.ts")).runCheckAll(plans, flags, runtime);
    });
  reviewCommand("review", "Check the facts, then have a model attack the plan.")
    .option(...explain)
    .action(reviewPlans(true));
  reviewCommand(
    "verify",
    "Review the change against the plan that it implements.",
    "implements, or else the one last approved in an agent",
  )
    .option("--steps <list>", "the steps that the change carries out, such as 1-3,5 (default: all)")
    .option("--test <command>", "run the tests first; if they fail, that blocks and no model is asked")
    .option("--accept", "check the code against the plan as the change amends it")
    .action(async (plans: string[], flags: VerifyFlags) => {
      const { findImplementations } = await import("./verify.ts");
      exitCode = await reviewAndPrint(flags, runtime, true, (scope, settings) =>
        findImplementations(plans, flags, scope, settings),
      );
    });

  withChangeOptions(program.command("revise"))
    .description("Answer each finding, and print the revised plan as a diff.")
    .argument("<plan>", "the plan file")
    .option("--write", "apply the diff to the file")
    .action(async (plan: string, flags: ReviseFlags) => {
      exitCode = await (await import("./revise.ts")).runRevise(plan, flags, runtime);
    });

  const loop = program
    .command("loop")
    .description("Plan, review, code, test and verify with your coding agent, on a branch of its own.")
    .argument("[task-or-plan...]", "a task in quotes, or plan files in the order of their phases")
    .option("--planner <command>", "writes and revises the plan (default: the model)")
    .option("--coder <command>", "implements the plan")
    .option("--tester <command>", "writes tests from the plan")
    .option("--test <command>", "runs the tests")
    .option(
      "--rounds <n>",
      `reviews of each plan, and of its code (default: ${DEFAULT_ROUNDS})`,
      positiveInteger,
    )
    .option(
      "--timeout <minutes>",
      `for each command (default: ${DEFAULT_MINUTES})`,
      numberParser((n) => n > 0 && n <= MAX_MINUTES, `Give minutes above 0, at most ${MAX_MINUTES}.`),
    )
    .option("--approve", "ask a person after the plan and before the end")
    .option("--resume", "carry on with the latest unfinished run, or with the branch given")
    .option("--repo <dir>", "a work tree", ".")
    .addOption(formatOption(["text", "json"]));
  withSettingOptions(loop).action(async (typed: string[], flags: LoopFlags) => {
    exitCode = await (await import("./loop.ts")).runLoop(typed, flags, runtime);
  });

  const replay = program
    .command("replay")
    .description(
      "Check each plan in the history against the code of its time. Facts only, unless --model is given.",
    )
    .option("--last <n>", "only the newest plans", positiveInteger)
    .option("--repo <dir>", "a work tree or a bare repository", ".")
    .option("--head <rev>", "where the history ends (default: HEAD)")
    .addOption(formatOption(["text", "json"]));
  withSettingOptions(replay).action(async (flags: ReplayFlags) => {
    exitCode = await (await import("./replay.ts")).runReplay(flags, runtime);
  });

  program
    .command("stats")
    .description("Count what the reviews of pull requests found, cost and led to, from their comments.")
    .argument("[owner/repo...]", "repositories (default: this checkout's origin)")
    .option("--org <name>", "every repository of this organisation or user")
    .option("--since <date>", "the first day, such as 2026-12-01, or a number of days", "30d")
    .option("--until <date>", "the last day (default: today)")
    .option("--author <login>", "also count this App's or person's comments; repeat for several", collect)
    .addOption(formatOption(["text", "json", "markdown"]))
    .action(async (repositories: string[], flags: StatsFlags) => {
      exitCode = await (await import("./stats.ts")).runStats(repositories, flags, runtime);
    });

  program
    .command("dismiss")
    .description("Dismiss findings in a ledger, unless they become more severe.")
    .argument("<id...>", "the findings' ids, after a plan's path to dismiss them in that plan only")
    .requiredOption("--ledger <file>", "the ledger that a review wrote")
    .requiredOption("--reason <text>", "why they do not matter")
    .action(async (ids: string[], flags: { ledger: string; reason: string }) =>
      (await import("./ledger-file.ts")).dismiss(ids, flags, runtime),
    );

  program
    .command("undismiss")
    .description("Undo dismissals in a ledger.")
    .argument("<id...>", "the findings' ids, after a plan's path for that plan only")
    .requiredOption("--ledger <file>", "the ledger that a review wrote")
    .action(async (ids: string[], flags: { ledger: string }) =>
      (await import("./ledger-file.ts")).undismiss(ids, flags, runtime),
    );

  withChangeOptions(program.command("dispute"))
    .description("Have triage reconsider a finding in a ledger, with your argument.")
    .argument("<words...>", "a plan's path if needed, the finding's id, and the argument in quotes")
    .option("--steps <list>", "for a finding on code, the steps that were given to verify")
    .action(async (typed: string[], flags: VerifyFlags) => {
      exitCode = await (await import("./dispute.ts")).runDispute(typed, flags, runtime);
    });

  program
    .command("init")
    .description("Write the GitHub workflow.")
    .option("--repo <dir>", "a work tree", ".")
    .option(
      "--model <provider/name>",
      "the reviewer, or none for the facts alone; repeat for a panel",
      collect,
    )
    .option("--base-url <url>", "the address of a compatible server")
    .option(
      "--uses <owner/repo@ref>",
      "the GitHub repository that holds your copy of plangate, and a tag or commit",
      PLACEHOLDER,
    )
    .option("--oidc", "sign in to Anthropic or OpenAI through GitHub's OIDC, with no key")
    .option("--forks", "also write the follow-up workflow for forks and Dependabot")
    .option("--agent", "write a plan-reviewer agent definition in place of the workflow")
    .option("--force", "replace a file that differs")
    .action(async (flags: InitFlags) => (await import("./init.ts")).runInit(flags, runtime));

  const doctor = program
    .command("doctor")
    .description("Check the config, the plans, the workflow, the models and their keys.")
    .option("--repo <dir>", "a work tree or a bare repository", ".")
    .option("--offline", "send no request to a model")
    .addOption(formatOption(["text", "json"]));
  withSettingOptions(doctor).action(async (flags: DoctorFlags) => {
    exitCode = await (await import("./doctor.ts")).runDoctor(flags, runtime);
  });

  withReviewerOptions(program.command("hook"))
    .description("Answer an event of Claude Code or Codex on stdin: review its plan, and later its code.")
    .action(async (flags: HookFlags) => (await import("./hook.ts")).runHook(flags, runtime));

  program
    .command("save")
    .description("Write the plan that you last approved in a coding agent under plans/.")
    .option("--repo <dir>", "a work tree", ".")
    .action(async (flags: { repo: string }) => (await import("./save.ts")).runSave(flags, runtime));

  withReviewerOptions(program.command("mcp"))
    .description("Serve check_plan, review_plan and verify_plan over MCP, on stdio.")
    .option("--repo <dir>", "a work tree", ".")
    .addOption(new Option("--codex-plugin").hideHelp())
    .addOption(new Option("--call").hideHelp())
    .action(async (flags: McpFlags) => (await import("./mcp.ts")).runMcp(flags, runtime));

  for (const command of [program, ...program.commands])
    command.addHelpText("after", examplesFor(command.name()));

  try {
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    // To an agent, a hook's exit code 2 means "send the plan back".
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : args[0] === "hook" ? 1 : BAD_INPUT;
    log(runtime, error instanceof InputError ? error.message : `unexpected error: ${messageOf(error)}`);
    return BAD_INPUT;
  }
}
