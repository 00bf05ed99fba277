import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { inPhaseOrder } from "../loop/plan-stages.ts";
import { readPlan } from "../plan/read.ts";
import { unique } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";
import { isProse } from "../util/file-kinds.ts";
import { findFile, pathInside } from "./jobs.ts";
import type { Scope } from "./scope.ts";

const LONGEST_PATH = 1000;

/**
 * Reads the arguments as plan files or a folder of them, and otherwise as a task. The plans are keyed by the paths
 * that they will have on the branch.
 */
export function parseLoopInput(typed: string[], scope: Scope, root: string) {
  const plans = new Map<string, Buffer>();
  const task = typed.join(" ").trim();
  if (task === "")
    throw new InputError('Give a task in quotes, or a plan: plangate loop "Add tax" --coder CMD.');
  const places = typed.map((argument) =>
    argument.length < LONGEST_PATH ? findFile(argument, scope) : undefined,
  );
  const missing = typed.find((_, index) => !places[index]);
  if (missing !== undefined) {
    if (typed.every((argument) => /^\S+$/.test(argument) && isProse(argument)))
      throw new InputError(`${missing} does not exist. Check the path, or give a task in words.`);
    return { task, plans };
  }

  const files = places.flatMap((place = "") =>
    statSync(place).isDirectory()
      ? inPhaseOrder(
          readdirSync(place).filter((name) => /\.(?:md|markdown)$/i.test(name) && !/^readme\./i.test(name)),
        ).map((name) => join(place, name))
      : [place],
  );
  if (files.length === 0) throw new InputError(`${task} holds no plan. Name the plan files.`);
  for (const file of unique(files)) {
    const bytes = readFileSync(file);
    const read = readPlan(bytes);
    if ("refusal" in read) throw new InputError(`${file}: ${read.refusal}.`);
    const inside = pathInside(root, file);
    const path =
      inside && !inside.startsWith(".git/") ? inside : `plans/${basename(file)}${isProse(file) ? "" : ".md"}`;
    if (plans.has(path)) throw new InputError(`Two of the plans would both be ${path}. Rename one.`);
    plans.set(path, bytes);
  }
  return { plans };
}
