import { execFile } from "node:child_process";
import { once } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";

interface GitOptions {
  cwd?: string;
  input?: string;
  env?: Record<string, string>;
  timeoutMs?: number;
  maxBytes?: number;
}

export interface GitOutcome {
  stdout: Buffer;
  stderr: string;
  /** The exit code, or the limit that stopped git. */
  end: number | "timeout" | "too-much-output";
}

/** Git sets these when it runs a hook. If plangate passed them on, every git command would use that repository. */
const LOCATION_VARIABLES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|\w+_PATHSPECS)$/;

export const inheritedEnvironment = once(
  (): NodeJS.ProcessEnv =>
    Object.fromEntries(Object.entries(process.env).filter(([name]) => !LOCATION_VARIABLES.test(name))),
);

export const FALLBACK_IDENTITY = ["-c", "user.name=plangate", "-c", "user.email=plangate@localhost"];

/** Turns a path into a pathspec that matches only itself. Otherwise `app/[id].ts` would match `app/i.ts`. */
export const literal = (path: string) => `:(literal)${path}`;

/** Uses Node's `execFile`, and not execa, because execa added 29 ms to a 90 ms run of ten git commands. */
export class Git {
  constructor(
    private readonly cwd: string,
    private readonly env: Record<string, string> = {},
  ) {}

  /** Runs git, and reports its exit code instead of throwing. */
  attempt(args: string[], options: GitOptions = {}): Promise<GitOutcome> {
    const settings = {
      cwd: options.cwd ?? this.cwd,
      env: { ...inheritedEnvironment(), GIT_TERMINAL_PROMPT: "0", ...this.env, ...options.env },
      encoding: "buffer",
      timeout: options.timeoutMs ?? 600_000,
      maxBuffer: options.maxBytes ?? 2 ** 29,
    } as const;
    return new Promise((resolve, reject) => {
      const child = execFile("git", args, settings, (error, stdout, stderr) => {
        const finish = (end: GitOutcome["end"]) => resolve({ stdout, stderr: stderr.toString(), end });
        if (!error) finish(0);
        else if (typeof error.code === "number") finish(error.code);
        else if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") finish("too-much-output");
        else if (error.killed) finish("timeout");
        else if (error.code === "ENOENT")
          reject(new InputError("git was not found. Install it and add it to PATH."));
        else reject(error);
      });
      // Git may exit before it reads its input; its exit code tells why.
      child.stdin?.on("error", () => {}).end(options.input);
    });
  }

  async bytes(args: string[], options?: GitOptions): Promise<Buffer> {
    const outcome = await this.attempt(args, options);
    if (outcome.end !== 0) throw failureOf(args, outcome);
    return outcome.stdout;
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, "");
  }

  /** The output, or undefined if git found nothing. Other failures throw, so that they never pass for "not found". */
  async textIfAny(args: string[], options?: GitOptions & { isNone?: (outcome: GitOutcome) => boolean }) {
    const outcome = await this.attempt(args, options);
    if (outcome.end === 0) return outcome.stdout.toString().replace(/\n$/, "");
    if ((options?.isNone ?? saysNone)(outcome)) return undefined;
    throw failureOf(args, outcome);
  }
}

/** Whether git found nothing: it exited with 1, and printed only warnings, hints or `GIT_TRACE` lines. */
export const saysNone = ({ end, stderr }: GitOutcome) =>
  end === 1 && !/^(?!warning:|hint:|\d\d:\d\d:\d\d\.\d+ )./m.test(stderr);

export const FETCH_ALL = "Run `git fetch --refetch --no-filter` to complete the clone";
export const lacksObject = ({ stderr }: GitOutcome) =>
  /(?:unable to read|bad (?:tree )?object|could not read).*[\da-f]{40}|not a tree object/i.test(stderr);

export function failureOf(args: string[], outcome: GitOutcome): Error {
  const command = args.find((word, index) => !word.startsWith("-") && !/^-[cC]$/.test(args[index - 1] ?? ""));
  const remedy = lacksObject(outcome) ? `. If this is a partial clone: ${FETCH_ALL}` : "";
  return new InputError(`git ${command} failed: ${errorOf(outcome)}${remedy}`);
}

export function errorOf({ stderr, end }: GitOutcome): string {
  const line = stderr.match(/^(?:fatal|error): (.*)/m)?.[1] ?? stderr.trim().split("\n")[0];
  return line || (typeof end === "number" ? `exit code ${end}` : end);
}
