// Sessions of Claude Code and Codex, as the hook sees them. The events and transcripts follow those of the real CLIs.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { createRepo, tempFolder } from "./repo.ts";
import { cli, cliJson } from "./run.ts";

function claudeCode(send, log) {
  const tool = (hook_event_name, more) => send({ hook_event_name, tool_name: "ExitPlanMode", ...more });
  return {
    propose: (plan) => tool("PreToolUse", { tool_input: { plan } }),
    accept: (plan) => tool("PostToolUse", { tool_input: {}, tool_response: { plan, isAgent: false } }),
    openWith: async (plan) => log({ type: "user", planContent: plan }) ?? "",
    async stop(more) {
      log({ type: "user", message: { content: "Go on." } });
      return send({ hook_event_name: "Stop", permission_mode: "default", ...more });
    },
  };
}

function codex(send, log, home) {
  let turns = 0;
  const turn = () => ({ turn_id: `turn-${turns}` });
  const item = (item) => log({ payload: { type: "item_completed", ...turn(), item } });
  async function prompt(text, mode = "default", { isTrusted = true } = {}) {
    turns++;
    log({ payload: { type: "task_started", ...turn(), collaboration_mode_kind: mode } });
    const answer = isTrusted ? await steer(text) : "";
    item({ type: "UserMessage", content: [{ type: "text", text }] });
    return answer;
  }
  const steer = (text) => send({ hook_event_name: "UserPromptSubmit", ...turn(), prompt: text });
  const stop = (more) => send({ hook_event_name: "Stop", ...turn(), ...more });
  return {
    ...{ prompt, steer, stop },
    async propose(text) {
      await prompt("Plan it.", "plan");
      item({ type: "Plan", text });
      return stop();
    },
    accept: () => prompt("Mach es."),
    openWith(plan) {
      const file = join(home, ".codex/attachments/d071-ca36/approved-plan.md");
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, plan);
      return prompt(`Lies ${file}.`);
    },
  };
}

export const HOSTS = { "Claude Code": claudeCode, Codex: codex };

/** A user with a repository. `session` starts one of an agent there. */
export function user({ repo = createRepo(), host = claudeCode, env: more, adapter } = {}) {
  const home = tempFolder();
  const env = { HOME: home, ...more };
  let sessions = 0;
  function session(cwd = repo.dir) {
    const session_id = `session-${++sessions}`;
    const transcript_path = join(home, `.codex/sessions/2027/01/02/${session_id}.jsonl`);
    mkdirSync(dirname(transcript_path), { recursive: true });
    async function send(event) {
      const stdin = JSON.stringify({ session_id, cwd, transcript_path, ...event });
      const { code, stdout } = await cli({ dir: home }, ["hook"], env, { adapter, stdin });
      expect(code).toBe(0);
      return stdout && JSON.parse(stdout);
    }
    const agent = host(send, (entry) => appendFileSync(transcript_path, `${JSON.stringify(entry)}\n`), home);
    return { ...agent, send, approve: (plan) => agent.propose(plan).then(() => agent.accept(plan)) };
  }
  return {
    ...{ repo, home, session, ...session() },
    state: join(home, ".local/state/plangate/hook"),
    configure: (text) => {
      mkdirSync(join(home, ".config/plangate"), { recursive: true });
      writeFileSync(join(home, ".config/plangate/config.yml"), text);
    },
    save: (where = repo) => cli(where, ["save"], env),
    verify: (...args) => cliJson(repo, ["verify", ...args], env, { adapter }),
  };
}
