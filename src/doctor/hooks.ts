import { readFileSync } from "node:fs";
import { join } from "node:path";
import claudePlugin from "../../plugin/.claude-plugin/plugin.json";
import codexPlugin from "../../plugin/.codex-plugin/plugin.json";
import type { Check } from "./checks.ts";

/** Each agent's `files` are read in the project's `folder`. The first of them is also read in the user's own folder. */
const AGENTS = [
  {
    name: "Claude Code",
    folder: ".claude",
    variable: "CLAUDE_CONFIG_DIR",
    files: ["settings.json", "settings.local.json"],
    events: Object.keys(claudePlugin.hooks),
  },
  {
    name: "Codex",
    folder: ".codex",
    variable: "CODEX_HOME",
    files: ["hooks.json"],
    events: Object.keys(codexPlugin.hooks.hooks),
  },
];
const OUR_COMMAND = /plangate[^,]{0,200} hook\b/;

/** Checks hooks that were set up by hand, which may lack an event and then fail silently. The plugin has all. */
export function checkHooks(workTree: string | undefined, env: NodeJS.ProcessEnv): Check[] {
  const home = env.HOME || env.USERPROFILE;
  return AGENTS.flatMap(({ name, folder, variable, files, events }): Check[] => {
    const own = env[variable] || (home && join(home, folder));
    const paths = [
      ...(own ? files.slice(0, 1).map((file) => join(own, file)) : []),
      ...(workTree ? files.map((file) => join(workTree, folder, file)) : []),
    ];
    const hooked = paths.map(eventsIn);
    const details = paths.filter((_, index) => hooked[index]?.length);
    if (details.length === 0) return [];
    const missing = events.filter((event) => !hooked.flat().includes(event));
    const message =
      missing.length > 0
        ? `${name} does not run plangate hook on ${missing.join(" or ")}. Add the same command there, or use the plugin.`
        : `${name} runs plangate hook on ${events.join(", ")}`;
    return [{ topic: "hooks", state: missing.length > 0 ? "warning" : "ok", message, details }];
  });
}

/** The events for which a settings file runs plangate. An unreadable file is left for the agent to report. */
function eventsIn(path: string): string[] {
  try {
    const { hooks = {} } = JSON.parse(readFileSync(path, "utf8"));
    return Object.keys(hooks).filter((event) => OUR_COMMAND.test(JSON.stringify(hooks[event])));
  } catch {
    return [];
  }
}
