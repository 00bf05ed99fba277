import { type Check, checkConfig, checkDefinitions, checkPlans } from "../doctor/checks.ts";
import { checkHooks } from "../doctor/hooks.ts";
import { checkModels, MINUTES_TO_RETRY } from "../doctor/models.ts";
import { checkWorkflows } from "../doctor/workflows.ts";
import { parseRemote } from "../repo/remote.ts";
import { oneLine, renderJson, withoutCommands } from "../report/escape.ts";
import { statedFamilies } from "../review/authors.ts";
import { InputError } from "../util/errors.ts";
import { configFor, type SettingFlags, settingsFor } from "./options.ts";
import { keysOf, paintOf, type Runtime } from "./runtime.ts";
import { openScope } from "./scope.ts";
import { publicReaderIn, readerIn } from "./shared-config.ts";
import { teamFactoryIn } from "./team.ts";

const STYLES = { ok: "green", warning: "yellow", problem: "red" } as const;

export interface DoctorFlags extends SettingFlags {
  format: "text" | "json";
  offline?: boolean;
}

export async function runDoctor(flags: DoctorFlags, runtime: Runtime): Promise<number> {
  const checks = await runChecks(flags, runtime);
  const ok = checks.every(({ state }) => state !== "problem");
  runtime.stdout.write(
    flags.format === "json" ? renderJson({ schema: 1, ok, checks }) : render(checks, runtime),
  );
  return ok ? 0 : 2;
}

async function runChecks(flags: DoctorFlags, runtime: Runtime): Promise<Check[]> {
  const scope = await openScope(flags, runtime);
  const tree = scope.configTree;
  const paths = await tree.paths();
  const checks: Check[] = [];
  const reader = readerIn(scope);
  const ownName = async () => parseRemote(await scope.checkout.originUrl())?.name;
  const access = { reader, publicReader: publicReaderIn(scope), ownName };
  // Each check depends on the one before, so the first error ends the checks.
  let topic: Check["topic"] = "config";
  try {
    const file = await configFor(scope, flags);
    const settings = await settingsFor(scope, file, flags, true);
    checks.push(checkConfig(file, settings, paths), await checkPlans(settings, tree));
    checks.push(
      ...(await checkWorkflows(tree, settings, access)),
      ...checkHooks(scope.checkout.workTree, runtime.env),
    );
    topic = "definitions";
    checks.push(await checkDefinitions(tree, settings, reader));
    topic = "models";
    const budget = { ...settings.budget, minutes: MINUTES_TO_RETRY };
    const teamFor = await teamFactoryIn(scope, { ...settings, budget }, flags);
    const authors = statedFamilies(settings["author-model"]);
    checks.push(...(await checkModels(teamFor, authors, keysOf(runtime), runtime.clock, flags.offline)));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    checks.push({ topic, state: "problem", message: error.message });
  }
  return checks;
}

function render(checks: Check[], runtime: Runtime): string {
  const paint = paintOf(runtime);
  const rows = checks.flatMap(({ topic, state, message, details = [] }) => [
    `${paint(STYLES[state], state.padEnd(7))}  ${topic.padEnd(11)}  ${oneLine(message)}`,
    ...details.map((detail) => `${" ".repeat(22)}- ${oneLine(detail)}`),
  ]);
  return withoutCommands(`${rows.join("\n")}\n`);
}
