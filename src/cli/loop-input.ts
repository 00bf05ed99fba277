import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { inOrder } from "../loop/names.ts";
import { readPlan } from "../plan/read.ts";
import { unique } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";
import { isProse } from "../util/file-kinds.ts";
import { fileOf, pathInside } from "./jobs.ts";
import type { Scope } from "./scope.ts";

const LONGEST_PATH = 1000;

export type LoopInput = { task: string } | { plans: Map<string, Buffer> };

/** Plan files, or a folder of them, by the paths that they get on the branch. Anything else is a task. */
export function loopInputOf(written: string[], scope: Scope, root: string): LoopInput {
  const task = written.join(" ").trim();
  if (task === "")
    throw new InputError('Give a task in quotes, or a plan: plangate loop "Add tax" --coder CMD.');
  const places = written.map((argument) =>
    argument.length < LONGEST_PATH ? fileOf(argument, scope) : undefined,
  );
  const missing = written.find((_, index) => !places[index]);
  if (missing !== undefined) {
    if (written.every((argument) => /^\S+$/.test(argument) && isProse(argument)))
      throw new InputError(`${missing} does not exist. Check the path, or give a task in words.`);
    return { task };
  }

  const files = places.flatMap((place = "") =>
    statSync(place).isDirectory()
      ? inOrder(
          readdirSync(place).filter((name) => /\.(?:md|markdown)$/i.test(name) && !/^readme\./i.test(name)),
        ).map((name) => join(place, name))
      : [place],
  );
  if (files.length === 0) throw new InputError(`${task} holds no plan. Name the plan files.`);
  const plans = new Map<string, Buffer>();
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
