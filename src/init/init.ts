import { existsSync, lstatSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DEFAULT_CONFIG_PATH } from "../config/defaults.ts";
import { type ConfigFile, textOf } from "../config/file.ts";
import { DEFAULT_DEFINITION } from "../config/reviewers.ts";
import { InputError } from "../util/errors.ts";
import { decode } from "../util/text.ts";
import { decides, plansSetBy, withInline, withPlans } from "./config.ts";
import { type ModelChoice, modelSetupFor } from "./models.ts";
import definition from "./plan-reviewer.md";
import { planSetupFor } from "./plans.ts";
import { MAIN_WORKFLOW, plangateStepIn } from "./step.ts";
import { isForGitea, isValidUses, PLACEHOLDER, REPLACE_PLACEHOLDER } from "./uses.ts";
import { forkWorkflow, forkWorkflowFor, mainWorkflow } from "./workflows.ts";

const FORKS = ".github/workflows/plangate-forks.yml";
/** Matches the value of the last `uses`, which is plangate's step. */
const LAST_USES = /(?<=- uses: )\S+(?!.*- uses: )/s;

const GITHUB_STEPS = {
  addSecret: (name: string) => `Add the secret: gh secret set ${name}.`,
  requireStatus:
    'To block merges, require the status "plangate": Settings > Rules > Rulesets > Require status checks to pass. It is offered once it has run.',
};
const GITEA_STEPS = {
  addSecret: (name: string) => `Add the secret ${name}: Settings > Actions > Secrets.`,
  requireStatus:
    'To block merges, protect the branch under Settings > Branches, turn on Enable Status Check, and give the pattern "plangate".',
};
const MOVE_WORKFLOW =
  "Move what was written under .github/workflows/ to .gitea/workflows/. Gitea reads only that folder when it exists.";

interface InitOptions extends ModelChoice {
  root: string;
  paths: string[];
  passedOver: string[];
  config: ConfigFile | undefined;
  uses: string;
  forks?: boolean;
  force?: boolean;
}

/** Writes the workflows and the config's `plans` and `inline`, and returns what to tell the user. */
export function init(options: InitOptions): string[] {
  const { paths, passedOver, config, settings, forks, force } = options;
  const main = join(options.root, MAIN_WORKFLOW);
  const existing = statSync(main, { throwIfNoEntry: false })?.isFile() ? decode(readFileSync(main)) : "";
  const before = plangateStepIn(existing);
  const kept = before?.uses ?? "";
  const uses = options.uses === PLACEHOLDER && isValidUses(kept) ? kept : options.uses;
  const followUp = forks && !force && forkWorkflowFor(existing);
  if (followUp)
    return [
      ...writeAll({ [FORKS]: followUp }, options),
      `It takes its settings from ${MAIN_WORKFLOW}, which is unchanged.`,
    ];

  const configText = config ? textOf(config) : "";
  const configPath = config?.path ?? DEFAULT_CONFIG_PATH;
  const input = before?.with?.plans;
  const plans = planSetupFor({
    paths,
    passedOver,
    configured: decides(configText, "plans") ? settings.plans : undefined,
    configuredBy: plansSetBy(configText, settings),
    input: typeof input === "string" && input.trim() !== "" ? input : undefined,
    force,
  });
  const forge = isForGitea(uses) ? GITEA_STEPS : GITHUB_STEPS;
  const models = modelSetupFor(options, forge.addSecret);
  const job = {
    ...models.job,
    uses,
    with: { ...models.job.with, ...(plans.input && { plans: plans.input }) },
  };
  const newConfig = withInline(plans.forConfig ? withPlans(configText, plans.forConfig) : configText);
  const written = writeAll(
    {
      [MAIN_WORKFLOW]: mainWorkflow(job),
      ...(forks && { [FORKS]: forkWorkflow(job) }),
      ...(newConfig !== configText && { [configPath]: newConfig }),
    },
    options,
  );

  const todo = [
    ...(uses === PLACEHOLDER ? [REPLACE_PLACEHOLDER] : []),
    ...models.todo,
    ...(forge === GITEA_STEPS && existsSync(join(options.root, ".gitea/workflows")) ? [MOVE_WORKFLOW] : []),
    newConfig !== configText
      ? "Merge the workflow and the config. The config and comment commands work once they are on the default branch."
      : "Merge the workflow. Comment commands work once it is on the default branch.",
    forge.requireStatus,
  ];
  return [
    ...written,
    ...(uses === options.uses
      ? []
      : [`Action: ${uses}, as the workflow had it. To name another, give --uses.`]),
    ...(config?.notice ? [config.notice] : []),
    ...plans.lines,
    `Model: ${models.labels.join(", ") || "none, so only the facts are checked"}.`,
    "To see what it would have said of your past plans, run `plangate replay`.",
    "",
    "Next:",
    ...todo.map((text, index) => `${index + 1}. ${text}`),
    ...(forks || existsSync(join(options.root, FORKS))
      ? []
      : [
          "",
          "Pull requests from forks get no status from this workflow. If you take them, run this again with --forks.",
        ]),
  ];
}

const FOR_CLAUDE = ".claude/agents/plan-reviewer.md";

export function initAgent(options: InitOptions): string[] {
  const usesClaude = [".claude", "CLAUDE.md"].some((name) => existsSync(join(options.root, name)));
  const files = { [DEFAULT_DEFINITION]: definition, ...(usesClaude && { [FOR_CLAUDE]: definition }) };
  return [
    ...writeAll(files, options),
    "",
    "Next:",
    "1. Put plangate on the agent's PATH.",
    `2. If your agent does not read ${usesClaude ? "those folders" : `that folder (Claude Code reads ${FOR_CLAUDE})`}, copy the file to its own, or add this to AGENTS.md:`,
    `   After writing or revising a plan, follow ${DEFAULT_DEFINITION}.`,
  ];
}

/** All or nothing: no file is written if one would overwrite a file that differs. */
function writeAll(files: Record<string, string>, { root, config, force }: InitOptions): string[] {
  const targets = Object.entries(files).map(([path, text]) => {
    const file = join(root, path);
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (stats && !stats.isFile()) throw new InputError(`${path} is a link or a folder. Move it away first.`);
    const bytes = stats && readFileSync(file);
    const old = bytes && decode(bytes);
    // No `--force` is needed to add to the config or to fill in the placeholder, because neither loses anything.
    const isReplaceable =
      old === undefined ||
      path === config?.path ||
      old === text ||
      old === text.replace(LAST_USES, PLACEHOLDER);
    const content = bytes?.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
    return { path, content, file, isSame: old === text, conflicts: !isReplaceable && !force };
  });
  const conflict = targets.find(({ conflicts }) => conflicts);
  if (conflict)
    throw new InputError(
      `${conflict.path} exists and differs, so nothing was written. Give --force to replace it.`,
    );
  return targets.map(({ path, content, file, isSame }) => {
    if (isSame) return `${path} is up to date.`;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return `Wrote ${path}.`;
  });
}
