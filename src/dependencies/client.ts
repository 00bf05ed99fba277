import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { killProcessTree } from "../util/kill.ts";
import { clip } from "../util/text.ts";
import { type Client, type Ecosystem, Unavailable } from "./ecosystem.ts";

const MEASURE_EVERY_MS = 200;

/**
 * The variables that any program needs to start and to reach the network. A client gets only these and its ecosystem's
 * `variables`.
 */
const BASIC_VARIABLES =
  /^(?:PATH|PATHEXT|HOME|USERPROFILE|(?:LOCAL)?APPDATA|PROGRAMDATA|SYSTEMROOT|COMSPEC|XDG_CONFIG_HOME|LANG|LD_LIBRARY_PATH|(?:HTTPS?|NO)_PROXY|SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|REQUESTS_CA_BUNDLE)$/i;

export interface Limits {
  seconds: number;
  /** The limit on what the client writes, and separately on the unpacked files. */
  megabytes: number;
}

export const tooLarge = ({ megabytes }: Limits) => new Unavailable(`it is larger than ${megabytes} MB`, true);

/** Prepares to run an ecosystem's program in `folder`. The time limit covers all of its runs together. */
export function clientIn(
  folder: string,
  { program, variables }: Ecosystem,
  userEnv: NodeJS.ProcessEnv,
  limits: Limits,
): Client {
  const allowed = Object.entries(userEnv).flatMap(([name, value]) =>
    value && (BASIC_VARIABLES.test(name) || variables.test(name)) ? [[name, value] as const] : [],
  );
  const env = { ...Object.fromEntries(allowed), TMPDIR: folder, TEMP: folder, TMP: folder };
  const deadline = Date.now() + limits.seconds * 1000;

  async function run(args: string[], more?: Record<string, string>): Promise<string> {
    const { execa } = await import("execa");
    const child = execa(program, args, {
      cwd: folder,
      env: { ...env, ...more },
      extendEnv: false,
      stdin: "ignore",
      // The client gets its own process group, so that a wrapper script's children can be killed with it.
      detached: process.platform !== "win32",
      reject: false,
    });
    let exceeded: Unavailable | undefined;
    const kill = () => killProcessTree(child);
    const watching = setInterval(() => {
      if (Date.now() > deadline)
        exceeded ??= new Unavailable(`${program} took over ${limits.seconds} seconds`, true);
      else if (sizeOf(folder) > limits.megabytes * 1e6) exceeded ??= tooLarge(limits);
      if (exceeded) kill();
    }, MEASURE_EVERY_MS);
    process.prependOnceListener("exit", kill);
    const result = await child;
    clearInterval(watching);
    process.off("exit", kill);
    if (exceeded) throw exceeded;
    if (!result.failed) return result.stdout;
    if (result.code === "ENOENT") throw new Unavailable(`${program} is not installed`, true);
    throw new Unavailable(`${program} failed: ${complaintIn(`${result.stderr}\n${result.stdout}`)}`, true);
  }
  return { folder, env, run };
}

/** The client's error line, with URLs removed, because they may contain a password and reports get posted. */
function complaintIn(output: string): string {
  const lines = output.split("\n").filter((line) => line.trim());
  const line = lines.find((text) => /error/i.test(text)) ?? lines[0] ?? "";
  return clip(line.replace(/\w+:\/\/[^\s"']+/g, "(address)").trim(), 160);
}

function sizeOf(folder: string): number {
  try {
    const files = readdirSync(folder, { recursive: true, encoding: "utf8" });
    return files.reduce(
      (sum, file) => sum + (statSync(join(folder, file), { throwIfNoEntry: false })?.size ?? 0),
      0,
    );
  } catch {
    // The package manager moved a folder during the scan. The next scan counts it.
    return 0;
  }
}
