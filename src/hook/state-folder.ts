import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../util/errors.ts";
import { replaceFile } from "../util/replace-file.ts";
import { userPath } from "../util/user-folders.ts";

// The hook's files are validated by hand, because loading Zod would make a fact check half as slow again.

const KEPT_FOR = 30 * 86_400_000;

export const stateFolderIfAny = (env: NodeJS.ProcessEnv) => userPath("state", "hook", env);

export function stateFolder(env: NodeJS.ProcessEnv): string {
  const folder = stateFolderIfAny(env);
  if (!folder) throw new InputError("Neither HOME nor XDG_STATE_HOME is set, so nothing can be remembered.");
  return folder;
}

/** Undefined if the file is missing or damaged. */
export function readState<State>(path: string, isValid: (stored: State) => boolean): State | undefined {
  if (!existsSync(path)) return undefined;
  const text = readFileSync(path, "utf8");
  try {
    const stored: State = JSON.parse(text);
    return isValid(stored) ? stored : undefined;
  } catch {
    return undefined;
  }
}

export function writeState(path: string, state: object): void {
  makePrivateFolder(dirname(path));
  replaceFile(path, JSON.stringify(state));
}

export const makePrivateFolder = (folder: string) => mkdirSync(folder, { recursive: true, mode: 0o700 });

export const pathsIn = (folder: string) =>
  (existsSync(folder) ? readdirSync(folder) : []).map((name) => join(folder, name));

export function removeOld(folder: string): void {
  for (const path of pathsIn(folder)) {
    const written = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
    if (written && written < Date.now() - KEPT_FOR) rmSync(path, { recursive: true, force: true });
  }
}
