import type { Check } from "../doctor/check.ts";
import { checkConfig, checkDefinitions, checkPlans } from "../doctor/files.ts";
import { checkModels } from "../doctor/models.ts";
import { checkWorkflows } from "../doctor/workflows.ts";
import { oneLine, withoutCommands } from "../report/escape.ts";
import { renderJson } from "../report/json.ts";
import { statedFamilies } from "../review/authors.ts";
import { InputError } from "../util/errors.ts";
import { teamFactoryIn } from "./casting.ts";
import { keysInEnvironment } from "./keys.ts";
import { configFor, type SettingFlags, settingsFrom } from "./options.ts";
import { paint } from "./say.ts";
import { openScope, rulesTree } from "./scope.ts";

const STYLES = { ok: "green", warning: "yellow", problem: "red" } as const;

export interface DoctorFlags extends SettingFlags {
  format: "text" | "json";
  offline?: boolean;
}

/** Returns whether there is no problem. */
export async function runDoctor(flags: DoctorFlags): Promise<boolean> {
  const checks = await examine(flags);
  const ok = checks.every(({ state }) => state !== "problem");
  process.stdout.write(flags.format === "json" ? renderJson({ schema: 1, ok, checks }) : render(checks));
  return ok;
}

async function examine(flags: DoctorFlags): Promise<Check[]> {
  const scope = await openScope(flags);
  const tree = rulesTree(scope);
  const paths = await tree.paths();
  const checks: Check[] = [];
  // Each of these rests on the one before, so the first problem ends them.
  let topic: Check["topic"] = "config";
  try {
    const file = await configFor(scope, flags);
    const settings = await settingsFrom(file, flags);
    checks.push(checkConfig(file, paths), checkPlans(settings, paths), ...(await checkWorkflows(tree)));
    topic = "definitions";
    checks.push(await checkDefinitions(tree, settings));
    topic = "models";
    const teamFor = await teamFactoryIn(scope, settings, flags);
    const authors = statedFamilies(settings["author-model"]);
    checks.push(...(await checkModels(teamFor, authors, keysInEnvironment(), flags.offline ?? false)));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    checks.push({ topic, state: "problem", message: error.message });
  }
  return checks;
}

function render(checks: Check[]): string {
  const rows = checks.flatMap(({ topic, state, message, details = [] }) => [
    `${paint(STYLES[state], state.padEnd(7))}  ${topic.padEnd(11)}  ${oneLine(message)}`,
    ...details.map((detail) => `${" ".repeat(22)}- ${oneLine(detail)}`),
  ]);
  return withoutCommands(`${rows.join("\n")}\n`);
}
