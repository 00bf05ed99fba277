import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { clip } from "../util/text.ts";
import { type Client, type Ecosystem, Unavailable } from "./ecosystem.ts";

const MEASURE_EVERY_MS = 200;

/** What any program needs to start and to reach the network. A client gets no other variable but its own settings. */
const BASIC_VARIABLES =
  /^(?:PATH|PATHEXT|HOME|USERPROFILE|(?:LOCAL)?APPDATA|PROGRAMDATA|SYSTEMROOT|COMSPEC|XDG_CONFIG_HOME|LANG|LD_LIBRARY_PATH|(?:HTTPS?|NO)_PROXY|SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|REQUESTS_CA_BUNDLE)$/i;

export interface Limits {
  seconds: number;
  /** Of what the client writes, and of the unpacked files. */
  megabytes: number;
}

export const tooLarge = ({ megabytes }: Limits) => new Unavailable(`it is larger than ${megabytes} MB`, true);

/** The time limit is for all of the client's runs together. */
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
    const oversize = new AbortController();
    const measuring = setInterval(
      () => sizeOf(folder) > limits.megabytes * 1e6 && oversize.abort(),
      MEASURE_EVERY_MS,
    );
    const result = await execa(program, args, {
      cwd: folder,
      env: { ...env, ...more },
      extendEnv: false,
      stdin: "ignore",
      timeout: Math.max(1, deadline - Date.now()),
      cancelSignal: oversize.signal,
      killSignal: "SIGKILL",
      reject: false,
    }).finally(() => clearInterval(measuring));
    if (!result.failed) return result.stdout;
    if (result.isCanceled) throw tooLarge(limits);
    if (result.timedOut) throw new Unavailable(`${program} took over ${limits.seconds} seconds`, true);
    if (result.code === "ENOENT") throw new Unavailable(`${program} is not installed`, true);
    throw new Unavailable(`${program} failed: ${complaintIn(`${result.stderr}\n${result.stdout}`)}`, true);
  }
  return { folder, env, run };
}

/** A registry's address may hold a password, and reports get posted. */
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
    // The client has just moved a folder. The next measurement will see it.
    return 0;
  }
}
