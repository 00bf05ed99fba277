// Node forks itself to start a program, and a test worker is so large that this took half of the suite's time.
// So git is started by shells that stay open, and fork cheaply.
import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";

/** Printed on both streams when a command has ended, and followed on stdout by its exit code. */
const END = randomUUID();
const idleShells = [];

/** Runs a program, and resolves to its `{ failure, stdout, stderr }`. Windows does not fork, and needs no shell. */
export const launch = process.platform === "win32" ? runWithNode : runInShell;

function runWithNode({ file, args, options, input }) {
  return new Promise((resolve) => {
    const child = execFile(file, args, options, (error, stdout, stderr) => {
      const failure = error && { message: error.message, code: error.code, killed: error.killed };
      resolve({ failure, stdout, stderr });
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}

async function runInShell({ file, args, options, input }) {
  const { cwd = ".", env, timeout = 600_000, maxBuffer } = options;
  const shell = idleShells.pop() ?? spawn("/bin/sh", [], { env: {}, detached: true });
  const variables = Object.entries(env)
    .filter(([name, value]) => /^[a-z_]\w*$/i.test(name) && value !== undefined)
    .map(([name, value]) => `${name}=${quoted(value)}`);
  const command = [...variables, ...[file, ...args].map(quoted)].join(" ");
  const withInput = input?.length
    ? `printf '${printfFormatOf(input)}' | ${command}`
    : `${command} </dev/null`;
  shell.stdin.write(`cd ${quoted(cwd)} && ${withInput}; printf '${END}%3d' $?; printf '${END}   ' >&2\n`);

  const timer = setTimeout(() => process.kill(-shell.pid, "SIGKILL"), timeout);
  const [[stdout, code], [stderr]] = await Promise.all([shell.stdout, shell.stderr].map(readToEnd));
  clearTimeout(timer);
  const failed = (how) => ({
    failure: { message: `${file} ${args.join(" ")} failed: ${stderr}`, ...how },
    stdout: stdout.subarray(0, maxBuffer),
    stderr,
  });
  if (code === undefined) return failed({ killed: true });
  idleShells.push(shell);
  if (stdout.length > maxBuffer) return failed({ code: "ERR_CHILD_PROCESS_STDIO_MAXBUFFER" });
  return code === 0 ? { stdout, stderr } : failed({ code });
}

const quoted = (text) => `'${String(text).replaceAll("'", "'\\''")}'`;

/** Input may hold any byte, and `printf` takes those as octal escapes. */
const printfFormatOf = (input) =>
  Buffer.from(input)
    .toString("latin1")
    .replace(/[^\w ./:]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);

/** Resolves to what a command printed on a stream, and the exit code, which is absent if the shell was killed. */
function readToEnd(stream) {
  const chunks = [];
  const markLength = END.length + 3;
  let tail = "";
  return new Promise((resolve) => {
    const onKilled = () => resolve([Buffer.concat(chunks)]);
    stream.once("end", onKilled).on("data", function take(chunk) {
      chunks.push(chunk);
      tail = (tail + chunk.subarray(-markLength).toString("latin1")).slice(-markLength);
      if (tail.length < markLength || !tail.startsWith(END)) return;
      stream.off("data", take).off("end", onKilled);
      resolve([Buffer.concat(chunks).subarray(0, -markLength), Number(tail.slice(-3))]);
    });
  });
}
