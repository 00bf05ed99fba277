// A repository on Gitea that is set up as the docs say, and its pull requests.
import { expect } from "vitest";
import { KEY } from "../support/model-server.ts";
import { createRepo, SHOP } from "../support/repo.ts";
import { runBundle } from "../support/run.ts";
import { until } from "./gitea.ts";
import { USES } from "./runner.ts";

/** `files` are added to what `init` wrote, and `flags` are its own. */
export async function createProject({ gitea, runner, writer }, name, files = {}, flags = []) {
  const { admin } = gitea;
  const full = `acme/${name}`;
  const at = `/repos/${full}`;
  await admin.api("POST /orgs/acme/repos", { name, private: true, default_branch: "main" });
  await admin.api(`PUT ${at}/collaborators/${writer.login}`, { permission: "write" });
  await admin.api(`PUT ${at}/actions/secrets/ANTHROPIC_API_KEY`, { data: KEY });
  const repo = createRepo(SHOP);
  const init = await runBundle("cli.js", ["init", "--uses", USES, ...flags], repo.dir, {
    ANTHROPIC_API_KEY: KEY,
  });
  expect(init).toMatchObject({ code: 0 });
  repo.commit(files);
  repo.git("remote", "add", "origin", writer.remote(full));
  repo.git("push", "origin", "main");
  await until(async () => !(await admin.api(`GET ${at}`)).empty);
  const rule = { rule_name: "main", enable_push: true, enable_status_check: true };
  await admin.api(`POST ${at}/branch_protections`, { ...rule, status_check_contexts: ["plangate"] });

  async function run() {
    const job = await runner.run();
    expect(job.hasPassed, job.log).toBe(true);
    expect(job.log).not.toContain("::warning::");
    return job;
  }

  /** Opens a pull request, and leaves its first job waiting. */
  async function open(branch, commits, body = "") {
    repo.git("fetch", "origin");
    repo.git("checkout", "-b", branch, "origin/main");
    for (const changes of [commits].flat()) repo.commit(changes);
    repo.git("push", "origin", branch);
    await until(async () => (await writer.attempt(`GET ${at}/branches/${branch}`)).status === 200);
    const { number } = await writer.api(`POST ${at}/pulls`, {
      head: branch,
      base: "main",
      title: branch,
      body,
    });
    return pullRequest(number, branch);
  }

  function pullRequest(number, branch) {
    const comments = () => admin.api(`GET ${at}/issues/${number}/comments`);
    const marked = async (start) => (await comments()).filter(({ body }) => body.startsWith(start));
    return {
      number,
      reports: () => marked("<!-- plangate:"),
      report: async () => (await marked("<!-- plangate:"))[0]?.body,
      async status() {
        const { head } = await admin.api(`GET ${at}/pulls/${number}`);
        const { statuses } = await admin.api(`GET ${at}/commits/${head.sha}/status`);
        return statuses?.find(({ context }) => context === "plangate");
      },
      push(changes) {
        repo.git("checkout", branch);
        repo.commit(changes);
        repo.git("push", "origin", branch);
      },
      say: (user, body) => user.api(`POST ${at}/issues/${number}/comments`, { body }),
      reactionsTo: async ({ id }) =>
        ((await admin.api(`GET ${at}/issues/comments/${id}/reactions`)) ?? []).map(({ content }) => content),
      async threads() {
        const reviews = await admin.api(`GET ${at}/pulls/${number}/reviews`);
        const read = ({ id }) => admin.api(`GET ${at}/pulls/${number}/reviews/${id}/comments`);
        return (await Promise.all(reviews.map(read))).flat();
      },
      /** "merged", or Gitea's reason for refusing. */
      merge: (style = "merge") =>
        until(async () => {
          const { status, body } = await writer.attempt(`POST ${at}/pulls/${number}/merge`, { Do: style });
          return status === 200 ? "merged" : !/try again later/i.test(body.message) && body.message;
        }),
    };
  }

  return { at, full, repo, open, run, pullRequest };
}
