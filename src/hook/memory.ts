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
  /** A digest of each of the plan's lines that has text. */
  lines: string[];
  /** Encoded. Only a review with a model has one. */
  ledger?: string;
}

export function memoryFileOf(session: string, env: NodeJS.ProcessEnv): string {
  const path = userPath("state", `hook/${digest(session)}.json`, env);
  if (!path) throw new InputError("Neither HOME nor XDG_STATE_HOME is set, so rounds cannot be counted.");
  return path;
}

/** A plan is the earlier one if it has its title, or a third of its lines. */
export function recall(path: string, plan: string): Memory {
  const lines = (plan.match(/\S.*/g) ?? []).map((text) => digest(text, 8));
  const fresh = { rounds: 0, sentBack: [], shown: [], lines };
  if (!existsSync(path)) {
    removeOld(dirname(path));
    return fresh;
  }
  const stored = parse(readFileSync(path, "utf8"));
  // The count starts again, which costs at most a few rounds and passes nothing.
  if (!stored) return fresh;
  const now = new Set(lines);
  const kept = stored.lines.filter((line) => now.has(line)).length;
  const isSame = stored.lines[0] === lines[0] || kept * 3 >= stored.lines.length;
  // The count goes on, or an agent that rewrites its plan each time would never reach the person.
  return isSame ? { ...stored, lines } : { ...fresh, rounds: stored.rounds };
}

export function remember(path: string, memory: Memory): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  replaceFile(path, JSON.stringify(memory));
}

function parse(text: string): Memory | undefined {
  try {
    const stored: Memory = JSON.parse(text);
    const isWhole =
      Number.isInteger(stored.rounds) && [stored.sentBack, stored.shown, stored.lines].every(Array.isArray);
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
