// A user's machine in a temporary folder: a home with dummy keys, the installed programs, and a project.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { startServer } from "./server.mjs";

const LONGEST_RUN = 120_000;

export function write(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === "string" ? content : JSON.stringify(content));
  }
}

export async function createMachine(programs, parent) {
  const root = mkdtempSync(join(parent, "machine-"));
  const [home, project, temporary] = ["home", "shop", "tmp"].map((name) => join(root, name));
  const model = await startServer();
  mkdirSync(temporary);
  cpSync(new URL("../../examples/shop", import.meta.url), project, { recursive: true });
  write(home, {
    ".codex/config.toml": `model = "gpt-6.2-sol"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
model_providers.scripted = { name = "scripted", base_url = "${model.url}/v1" }
`,
  });
  // Nothing is inherited, so no login or key of the developer's is in reach.
  const env = {
    HOME: home,
    TMPDIR: temporary,
    PATH: [join(programs, "bin"), dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
    ANTHROPIC_BASE_URL: model.url,
    // Not ANTHROPIC_API_KEY, which would give plangate a model of its own.
    ANTHROPIC_AUTH_TOKEN: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
  };
  const commit =
    "git init -qb main && git add -A && git -c user.name=t -c user.email=t@localhost commit -qm Start";
  execFileSync("sh", ["-c", commit], { cwd: project, env });

  const start = (program, args) => spawn(program, args, { cwd: project, env, timeout: LONGEST_RUN });
  return {
    ...{ root, home, project, temporary, model, start },
    /** The installed package, which is also the plugin's marketplace. */
    package: join(programs, "lib/node_modules/plangate"),

    async run(command, input = "") {
      const child = start("sh", ["-c", command]);
      child.stdin.on("error", () => {}).end(input);
      const [stdout, stderr, [code]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, "close"),
      ]);
      return { code, stdout, stderr };
    },

    /** Speaks JSON lines with a program. `until` gives the next one that `isIt`, and `seen` has them all. */
    talkTo(program, args) {
      const child = start(program, args);
      const errors = text(child.stderr);
      const closed = once(child, "close");
      const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
      const seen = [];
      return {
        seen,
        send: (value) => child.stdin.write(`${JSON.stringify(value)}\n`),
        async until(isIt) {
          for (let line = await lines.next(); !line.done; line = await lines.next()) {
            seen.push(JSON.parse(line.value));
            if (isIt(seen.at(-1))) return seen.at(-1);
          }
          throw new Error(`${program} ended early: ${await errors}`);
        },
        end: () => child.stdin.end() && closed,
      };
    },
  };
}
