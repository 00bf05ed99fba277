// Node forks itself to start a program, and a test worker is so large that this took half of the suite's time.
// So git is started by shells that stay open, and fork cheaply.
import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";

/** Printed on both streams when a command has ended, and followed on stdout by its exit code. */
const END = randomUUID();
const idleShells = [];

/** Runs a program, and resolves to its `{ failure, stdout, stderr }`. */
export function launch(request) {
  const { timeout = Infinity, maxBuffer } = request.options;
  // A shell enforces no limits, so Node runs the commands whose limits a test could reach.
  const hasLowLimit = timeout < 120_000 || maxBuffer < 2 ** 28;
  return hasLowLimit || process.platform === "win32" ? runWithNode(request) : runInShell(request);
}

function runWithNode({ file, args, options, input }) {
  return new Promise((resolve) => {
    const child = execFile(file, args, options, (error, stdout, stderr) => {
      const failure = error && { message: error.message, code: error.code, killed: error.killed };
      resolve({ failure, stdout, stderr });
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}

async function runInShell({ file, args, options: { cwd = ".", env }, input }) {
  const shell = idleShells.pop() ?? spawn("/bin/sh", [], { env: {} });
  const variables = Object.entries(env)
    .filter(([name, value]) => /^[a-z_]\w*$/i.test(name) && value !== undefined)
    .map(([name, value]) => `${name}=${quoted(value)}`);
  const command = [...variables, ...[file, ...args].map(quoted)].join(" ");
  const withInput = input?.length
    ? `printf '${printfFormatOf(input)}' | ${command}`
    : `${command} </dev/null`;
  shell.stdin.write(`cd ${quoted(cwd)} && ${withInput}; printf '${END}%3d' $?; printf '${END}   ' >&2\n`);
  const [[stdout, code], [stderr]] = await Promise.all([shell.stdout, shell.stderr].map(readToEnd));
  idleShells.push(shell);
  return {
    failure: code && { code, message: `${file} ${args.join(" ")} failed: ${stderr}` },
    stdout,
    stderr,
  };
}

const quoted = (text) => `'${String(text).replaceAll("'", "'\\''")}'`;

/** Input may hold any byte, and `printf` takes those as octal escapes. */
const printfFormatOf = (input) =>
  Buffer.from(input)
    .toString("latin1")
    .replace(/[^\w ./:]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);

/** Resolves to what a command printed on a stream, and the number after the end mark. */
function readToEnd(stream) {
  const chunks = [];
  const markLength = END.length + 3;
  let tail = "";
  return new Promise((resolve) => {
    stream.on("data", function take(chunk) {
      chunks.push(chunk);
      tail = (tail + chunk.subarray(-markLength).toString("latin1")).slice(-markLength);
      if (tail.length < markLength || !tail.startsWith(END)) return;
      stream.off("data", take);
      resolve([Buffer.concat(chunks).subarray(0, -markLength), Number(tail.slice(-3))]);
    });
  });
}
