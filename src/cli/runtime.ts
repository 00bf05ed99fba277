import { type Keys, keysFrom, keyVariableOf } from "../models/keys.ts";
import type { Adapter } from "../models/model.ts";
import { forLog, oneLine } from "../report/escape.ts";
import { paintFor } from "../report/terminal.ts";
import type { Clock } from "../util/clock.ts";

type Output = Pick<NodeJS.WriteStream, "write" | "isTTY" | "columns">;

/** What the CLI takes from the process that runs it. */
export interface Runtime {
  env: NodeJS.ProcessEnv;
  /** Resolves a path that the user typed against the current folder. Tests pass their own folder this way. */
  fromCwd(path: string): string;
  openStdin(): NodeJS.ReadableStream & { destroy(): void };
  stdout: Output;
  stderr: Output;
  clock: Clock;
  /** Tests pass a scripted model here, in place of the providers' SDKs. */
  adapter?: Adapter;
}

/** Writes progress or an error to stderr. Only results go to stdout. */
export function log({ stderr }: Runtime, message: string): void {
  stderr.write(`${forLog(`plangate: ${oneLine(message)}`)}\n`);
}

export const paintOf = ({ stdout, env }: Runtime) => paintFor(stdout, env);

/** An empty variable counts as unset. */
export const keysOf = ({ env }: Runtime): Keys =>
  keysFrom((vendor) => env[keyVariableOf(vendor)]?.trim() || undefined);

/** The token for the code host's API. */
export const tokenOf = ({ env }: Runtime) => env.GH_TOKEN?.trim() || env.GITHUB_TOKEN?.trim() || undefined;
