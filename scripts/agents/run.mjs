// Tests the packed plangate with the real Claude Code and Codex, which it installs from npm. Linux only.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { HOSTS } from "./hosts.mjs";
import { createMachine, write } from "./machine.mjs";
import { CLAUDE_ONLY, SCENARIOS } from "./scenarios.mjs";

const { values } = parseArgs({
  options: {
    // A folder in which to install, and to leave each scenario's files.
    keep: { type: "string" },
    // A pattern for the scenarios to run.
    only: { type: "string", default: "" },
    inside: { type: "boolean" },
  },
});
const folder = values.keep ? resolve(values.keep) : mkdtempSync(join(tmpdir(), "plangate-agents-"));
if (!values.keep) process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
process.once("SIGINT", () => process.exit(130));

function install() {
  mkdirSync(folder, { recursive: true });
  const cwd = fileURLToPath(new URL("../..", import.meta.url));
  const npm = (...args) =>
    execFileSync("npm", [...args, "--ignore-scripts", "--no-audit", "--loglevel=error"], {
      cwd,
      encoding: "utf8",
    }).trim();
  const agents = join(folder, "agents");
  npm("install", "--prefix", agents, ...HOSTS.map((host) => host.package));
  npm("install", "--global", "--prefix", folder, join(folder, npm("pack", "--pack-destination", folder)));
  // Claude Code's install script would only make this link.
  const programs = { claude: `@anthropic-ai/claude-code-linux-${process.arch}/claude`, codex: ".bin/codex" };
  for (const [name, path] of Object.entries(programs)) {
    rmSync(join(folder, "bin", name), { force: true });
    symlinkSync(join(agents, "node_modules", path), join(folder, "bin", name));
  }
}

/** In a network namespace that has only loopback, so that neither CLI can reach its vendor. */
function runInside() {
  const unshare = [...(process.getuid() === 0 ? [] : ["--map-root-user"]), "--net"];
  const self = [process.execPath, process.argv[1], "--inside", "--keep", folder, "--only", values.only];
  const args = [...unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...self];
  const { status, error } = spawnSync("unshare", args, { stdio: "inherit" });
  if (error) throw error;
  return status ?? 1;
}

async function runScenarios() {
  const results = [];
  for (const host of HOSTS)
    for (const [name, scenario] of Object.entries({ ...SCENARIOS, ...(host === HOSTS[0] && CLAUDE_ONLY) })) {
      const title = `${host.name}: ${name}`;
      if (!title.match(values.only)) continue;
      const machine = await createMachine(folder, folder);
      try {
        const installed = await machine.run(host.install(machine.package));
        assert.equal(installed.code, 0, installed.stderr);
        await scenario(machine, host);
        console.log(`passed  ${title}`);
        results.push(true);
      } catch (error) {
        console.log(`FAILED  ${title}\n${machine.root}\n${error.stack.slice(0, 2000)}`);
        write(machine.root, { "requests.json": machine.model.requests.map(({ body }) => body) });
        results.push(false);
      }
    }
  return results.length > 0 && results.every(Boolean) ? 0 : 1;
}

if (!values.inside) install();
process.exit(values.inside ? await runScenarios() : runInside());
