import { describe, expect, test } from "vitest";
import { openPullRequest, runAction } from "../support/action.ts";
import { PHANTOM_PLAN } from "../support/repo.ts";
import { cliJson } from "../support/run.ts";

const [YML, YAML] = [".github/plangate.yml", ".github/plangate.yaml"];
const RFC = { "rfcs/tax.md": PHANTOM_PLAN };

describe.concurrent("a config spelled .yaml", () => {
  test("is read by the Action and the CLI", async () => {
    const hub = await openPullRequest(RFC, { [YAML]: "plans: rfcs" });
    const runs = [await runAction(hub), await cliJson(hub.repo, ["check"])];
    expect(runs.map(({ report }) => report.verdict)).toEqual(["NO-GO", "NO-GO"]);
  });

  test("is read from the base branch if the pull request edits it", async () => {
    const hub = await openPullRequest({ ...RFC, [YAML]: "plans: other" }, { [YAML]: "plans: rfcs" });
    await runAction(hub);
    expect([hub.gate(), hub.report()]).toEqual(["failure", expect.stringMatching(/edits \S+plangate.yaml/)]);
  });

  test("is not read beside a .yml, and a notice says so", async () => {
    const hub = await openPullRequest(RFC, { [YML]: "plans: rfcs", [YAML]: "not: [valid" });
    const notice = expect.stringContaining(`${YAML} is not read, because ${YML} exists too`);
    expect((await runAction(hub)).report).toMatchObject({ verdict: "NO-GO", notices: [notice] });
    expect(await cliJson(hub.repo, ["check"])).toMatchObject({ code: 1, stderr: notice });
  });
});
