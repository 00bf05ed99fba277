// How each real CLI is driven with no terminal. `session` runs one prompt, and tells what the person was shown.
// With `answer`, the person then approves or rejects the plan.
import { appendFileSync } from "node:fs";
import { join } from "node:path";

const call = (name, input, group) => ({ calls: [{ group, name, input }] });

const claude = {
  name: "Claude Code",
  package: "@anthropic-ai/claude-code@2.1.358",
  reviewer: "claude-code/sonnet",
  reviewerTools: "mcp__plangate",
  pluginTools: "mcp__plugin_plangate_plangate",
  command: "/review-plan",
  install: (source) => `claude plugin install plangate --marketplace '${source}'`,
  list: "claude plugin list",
  unguarded: "claude -p --tools Read,Grep,Glob",
  readOwnWay: (path) => call("Read", { file_path: path }),

  /** The model writes the plan to the file that plan mode names, then asks to leave that mode. */
  propose: (plan) => [
    (raw) =>
      call("Write", { file_path: /\/[\w/.-]+\/\.claude\/plans\/[\w-]+\.md/.exec(raw)[0], content: plan }),
    call("ExitPlanMode", {}),
  ],

  create: ({ project }, path, content) => call("Write", { file_path: join(project, path), content }),

  async session(machine, prompt, mode, answer) {
    const cli = machine.talkTo("claude", [
      ...["-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose"],
      ...["--permission-prompt-tool=stdio", `--permission-mode=${mode === "plan" ? "plan" : "manual"}`],
    ]);
    cli.send({ type: "user", message: { role: "user", content: prompt } });
    const plans = [];
    for (;;) {
      const { type, request, request_id } = await cli.until(({ type }) =>
        /^(?:result|control_request)$/.test(type),
      );
      if (type === "result") break;
      const isPlan = request.tool_name === "ExitPlanMode";
      if (isPlan) plans.push(request.input.plan);
      const response =
        isPlan && answer === "reject"
          ? { behavior: "deny", message: "No." }
          : { behavior: "allow", updatedInput: request.input };
      cli.send({ type: "control_response", response: { subtype: "success", request_id, response } });
    }
    await cli.end();
    const notes = cli.seen
      .filter(({ type, content }) => type === "system" && content)
      .map(({ content }) => content);
    return { plans, notes: notes.join("\n") };
  },
};

const codex = {
  name: "Codex",
  package: "@openai/codex@0.177.3",
  reviewer: "codex/gpt-6.2-sol",
  reviewerTools: "plangate",
  pluginTools: "mcp__plangate",
  command: "$plangate:review-plan",
  install: (source) => `codex plugin marketplace add '${source}' && codex plugin add plangate@plangate`,
  list: "codex plugin list",
  unguarded: "codex exec --dangerously-bypass-hook-trust -",
  readOwnWay: (path) => ({
    script: `text(ALL_TOOLS.map(({ name }) => name).join());
      for (const attempt of [
        () => tools.exec_command({ cmd: "cat ${path}" }),
        () => tools.apply_patch("*** Begin Patch\\n*** Delete File: ${path}\\n*** End Patch"),
        () => tools.list_mcp_resources({}),
      ]) try { text(await attempt()); } catch (error) { text(String(error)); }`,
  }),
  propose: (plan) => [{ say: `<proposed_plan>\n${plan}</proposed_plan>` }],
  create(_, path, content) {
    const patch = `*** Begin Patch\n*** Add File: ${path}\n+${content}*** End Patch`;
    return { script: `text(await tools.apply_patch(${JSON.stringify(patch)}));` };
  },

  /** As a person does in `/hooks`, and when Codex first opens a folder. */
  async trust(machine) {
    const config = join(machine.home, ".codex/config.toml");
    appendFileSync(config, `\n[projects."${machine.project}"]\ntrust_level = "trusted"\n`);
    const { cli, request } = await openAppServer(machine);
    const { data } = await request("hooks/list", { cwds: [machine.project] });
    const value = Object.fromEntries(
      data[0].hooks.map((hook) => [hook.key, { trusted_hash: hook.currentHash }]),
    );
    await request("config/batchWrite", {
      edits: [{ keyPath: "hooks.state", mergeStrategy: "upsert", value }],
    });
    await cli.end();
  },

  async session(machine, prompt, mode, answer) {
    const { cli, request } = await openAppServer(machine);
    const { thread, model } = await request("thread/start", {});
    async function turn(text, mode) {
      const collaborationMode = { mode, settings: { model } };
      await request("turn/start", {
        threadId: thread.id,
        collaborationMode,
        input: [{ type: "text", text }],
      });
      await cli.until(({ method }) => method === "turn/completed");
    }
    await turn(prompt, mode);
    // As the terminal interface does for each answer.
    if (answer === "approve") await turn("Implement the plan.", "default");
    if (answer === "reject") await turn("No.", "plan");
    await cli.end();
    const all = (method) => cli.seen.filter((event) => event.method === method).map(({ params }) => params);
    const entries = all("hook/completed").flatMap(({ run }) => run.entries);
    // The person is asked about the plan with which the turn ends.
    const plans = all("item/completed").filter(({ item }) => item.type === "plan");
    return {
      plans: plans.slice(-1).map(({ item }) => item.text),
      notes: entries.flatMap(({ kind, text }) => (kind === "warning" ? text : [])).join("\n"),
    };
  },
};

async function openAppServer(machine) {
  const cli = machine.talkTo("codex", ["app-server"]);
  async function request(method, params) {
    cli.send({ id: method, method, params });
    const { result, error } = await cli.until(({ id }) => id === method);
    if (error) throw new Error(error.message);
    return result;
  }
  await request("initialize", {
    clientInfo: { name: "test", version: "0" },
    capabilities: { experimentalApi: true },
  });
  cli.send({ method: "initialized" });
  return { cli, request };
}

export const HOSTS = [claude, codex];
