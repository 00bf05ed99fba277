import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../util/errors.ts";
import { replaceFile } from "../util/replace-file.ts";
import { digest } from "../util/text.ts";
import { userPath } from "../util/user-folders.ts";

const KEPT_FOR = 30 * 86_400_000;

/** What the hook knows of one session's plan. It has no schema, since loading Zod would slow a fact check by half. */
export interface Memory {
  /** How often the plan was sent back since the person last saw it. */
  rounds: number;
  /** The ids of the findings that were sent back in those rounds. */
  sentBack: string[];
  /** The ids of those that the person has seen. They are the person's to decide, and send no plan back again. */
  shown: string[];
  /** A digest of the plan's first line. */
  title: string;
  /** Encoded. Only a review with a model has one. */
  ledger?: string;
}

export function memoryFileOf(session: string, env: NodeJS.ProcessEnv): string {
  const path = userPath("state", `hook/${digest(session)}.json`, env);
  if (!path) throw new InputError("Neither HOME nor XDG_STATE_HOME is set, so rounds cannot be counted.");
  return path;
}

/** A plan with another title, after one that went to the person, is a new plan. */
export function recall(path: string, plan: string): Memory {
  const title = digest(plan.trimStart().split("\n", 1)[0] ?? "");
  const fresh = { rounds: 0, sentBack: [], shown: [], title };
  if (!existsSync(path)) {
    removeOld(dirname(path));
    return fresh;
  }
  const stored = parse(readFileSync(path, "utf8"));
  // The count starts again, which costs at most a few rounds and passes nothing.
  if (!stored) return fresh;
  return stored.rounds > 0 || stored.title === title ? { ...stored, title } : fresh;
}

export function remember(path: string, memory: Memory): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  replaceFile(path, JSON.stringify(memory));
}

function parse(text: string): Memory | undefined {
  try {
    const stored: Memory = JSON.parse(text);
    const isWhole = Number.isInteger(stored.rounds) && [stored.sentBack, stored.shown].every(Array.isArray);
    return isWhole ? stored : undefined;
  } catch {
    return undefined;
  }
}

function removeOld(folder: string): void {
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const written = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs;
    if (written && written < Date.now() - KEPT_FOR) rmSync(join(folder, name), { force: true });
  }
}
