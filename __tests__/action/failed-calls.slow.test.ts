import { describe, expect, test } from "vitest";
import { openWithoutCheckout, runAction, say } from "../support/action.ts";
import { PHANTOM_PLAN } from "../support/repo.ts";

const withPlan = (more) => openWithoutCheckout({ "plans/tax.md": PHANTOM_PLAN }, {}, more);
const LIMIT = {
  "x-ratelimit-remaining": "0",
  "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + 3600),
};

test.each([
  [{ status: 403 }, /Add "pull-requests: write"/],
  [{ status: 403, message: "Unable to create comment because issue is locked" }, /403 \(Unable.*locked/],
  [{ status: 403, message: "Repository was archived so is read-only." }, /archived/],
  [{ status: 403, message: "API rate limit exceeded", headers: LIMIT }, /rate limit.*until \d{4}-/],
  [{ status: 401, message: "Bad credentials" }, /token is missing, wrong or expired/],
  [{ status: 404, message: "Not Found" }, /has no \/repos\/o\/r\/issues\/1\/comments/],
  [{ status: 422, message: "Body is too long" }, /422 \(Body is too long/],
])("a comment that fails with %o names that cause, and no other", async (fault, cause) => {
  const hub = await withPlan({ faults: [{ route: "POST /repos/o/r/issues/1/comments", ...fault }] });
  const { stdout } = await runAction(hub);
  expect(stdout).toMatch(cause);
  expect(stdout.includes("permissions")).toBe(fault.message === undefined);
});

test("a server that cannot be reached is named", async () => {
  const hub = await withPlan();
  hub.fetch = () => Promise.reject(new Error("connect ECONNREFUSED"));
  const { report } = await runAction(hub);
  expect(report.error).toContain(`${new URL(hub.url).host} could not be reached (connect ECONNREFUSED)`);
});

test("a fetch that fails for another reason than access blames no permission", async () => {
  const hub = await withPlan();
  const { report } = await runAction(hub, { env: { GITHUB_SERVER_URL: "http://127.0.0.1:1" } });
  expect(report.error).toMatch(/^Cannot fetch the pull request: .*connect.*Run the job again\.$/is);
});

describe.each([
  ["is not there", [404, { message: "Not Found" }]],
  ["refuses", [200, { data: null, errors: [{ message: "Resource not accessible by integration" }] }]],
])("where GraphQL %s", (_, graphqlAnswer) => {
  test.each(["github-actions[bot]", "owner"])(
    "%s keeps its one comment, and trusts no copy",
    async (login) => {
      const hub = await withPlan({ graphqlAnswer, login });
      await runAction(hub);
      const [own] = hub.comments;
      const copies = ["stranger", "other-app[bot]"].map((author) => hub.addComment(author, own.body));
      const before = own.body;
      await say(hub, "writer", "/review-plan override it is urgent");
      expect([hub.gate(), hub.ownComments("<!-- plangate:")]).toEqual(["success", [own]]);
      expect([own, ...copies].map(({ body }) => body === before)).toEqual([false, true, true]);
    },
  );

  test("another App stops, rather than start a second comment", async () => {
    const hub = await withPlan({ graphqlAnswer, login: "gate[bot]" });
    await runAction(hub);
    const { report } = await runAction(hub);
    expect(report.error).toContain("did not say whether this token is gate[bot]'s");
    expect(hub.comments).toHaveLength(1);
  });
});
