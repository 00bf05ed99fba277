import { readFileSync } from "node:fs";
import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import { connectionOf } from "../../src/cli/connection.ts";
import { parseRemote } from "../../src/repo/remote.ts";
import { daysAgo, NOW, startOrganisation } from "../support/fake-organisation.ts";
import { createRepo } from "../support/repo.ts";
import { PROJECT } from "../support/run.ts";
import { CLEAN, comment, dismissedBy, MENDED, onePlan, overriddenBy } from "./comments.ts";

const read = (path) => readFileSync(PROJECT + path, "utf8");
const RELEASED = read("__tests__/compatibility/42fb680/comment.md");
const KINDS = [
  CLEAN,
  MENDED,
  comment("GO — 1 BLOCKER waived by ann", {
    ...onePlan(["NO-GO", "GO"], ["missed-caller BLOCKER dismissed"], { cost: 0.2 }),
    ...dismissedBy("ann"),
  }),
  comment("NO-GO, overridden — bob overrode the verdict", {
    ...onePlan(["NO-GO"], ["missing-file BLOCKER open"], { tokens: 0 }),
    ...overriddenBy("bob"),
  }),
  comment("SKIPPED — cy\\_d set the label `skip-plan-review`, so nothing was reviewed"),
];

async function withComments(bodies, options) {
  const org = await startOrganisation(options);
  for (const [index, body] of bodies.entries()) org.add("acme/shop", index + 1, body);
  return org;
}
const times = (amount, body) => Array(amount).fill(body);

test("40 repositories with 2,000 pull requests give the known totals, with a call for each page", async () => {
  const org = await startOrganisation();
  // Repository n has 11 + 2n pull requests. Each fifth pull request is of the same kind, so each kind has 400.
  let made = 0;
  for (let n = 0; n < 40; n++) {
    const name = `acme/r${n}`;
    for (let pull = 1; pull <= 11 + 2 * n; pull++) {
      org.add(name, pull, KINDS[made++ % 5]);
      org.add(name, pull, `> ${MENDED}`, { author: "ann" });
      org.add(name, pull, `<!-- plangate-reply:plangate:7 -->\n${MENDED}`);
    }
    org.add(name, 1, MENDED, { author: "mallory" });
    for (let old = 0; old < 100; old++) org.add(name, 900 + old, MENDED, { created: daysAgo(31) });
  }
  const { code, stats, stderr } = await org.json(["--org", "acme"]);

  expect([made, code, stats.unread, stats.partial]).toEqual([2000, 0, [], 0]);
  expect(stats.pullRequests).toEqual({
    total: 2000,
    verdicts: { "NO-GO": 400, INCOMPLETE: 0, "GO-WITH-CHANGES": 0, GO: 1200, SKIPPED: 400 },
  });
  expect(stats.plans).toMatchObject({
    reviewed: 1600,
    firstVerdicts: { "NO-GO": 1200, GO: 400, unknown: 0 },
    verdicts: { "NO-GO": 400, GO: 1200 },
    ...{ wereNoGo: 1200, passedAfterNoGo: 800, rounds: 400 * (1 + 3 + 2 + 1), mostRounds: 3 },
  });
  expect(stats.seriousFindings).toMatchObject({ total: 1600, fixed: 800, dismissed: 400, open: 400 });
  expect(stats.rules).toMatchObject([
    { rule: "missed-caller", total: 800, fixed: 400, dismissed: 400, open: 0 },
    { rule: "missing-file", total: 800, fixed: 400, dismissed: 0, open: 400 },
    { rule: "edge-case", total: 400, fixed: 0, dismissed: 0, open: 400 },
  ]);
  expect(stats.waivers).toMatchObject([
    { by: "ann", dismissed: 400, overridden: 0, skipped: 0 },
    { by: "bob", dismissed: 0, overridden: 400, skipped: 0 },
    { by: "cy_d", dismissed: 0, overridden: 0, skipped: 400 },
  ]);
  expect(stats.spend).toMatchObject({ cost: 320, priced: 1200, unpriced: 0, inputTokens: 1_200_000 });
  expect(stats.notCounted).toEqual({ earlier: 0, otherAuthors: [{ author: "mallory", comments: 40 }] });
  expect(Object.fromEntries(stats.repositories.map((it) => [it.repository, it.pullRequests]))).toEqual(
    Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`acme/r${n}`, 11 + 2 * n])),
  );
  // Repository n has 34 + 6n comments in the period: 12 take one page, 16 take two, and 12 take three.
  expect(org.calls).toHaveLength(1 + 12 + 16 * 2 + 12 * 3);
  expect(stderr).toMatch(/^plangate: 4 of 40 repositories\n.*40 of 40 repositories\n$/s);
});

test("Gitea is paged by its total, and has another login", async () => {
  const org = await withComments(times(120, CLEAN), { isGitea: true });
  org.add("acme/shop", 200, CLEAN, { author: "github-actions[bot]" });
  const { stats } = await org.json(["--org", "acme"]);
  expect([stats.pullRequests.total, org.calls.length]).toEqual([120, 1 + 3]);
});

describe("what counts", () => {
  test("another author's comments are named, and count with --author", async () => {
    const org = await withComments([CLEAN]);
    org.add("acme/shop", 2, MENDED, { author: "our-app[bot]" });
    org.add("acme/shop", 3, MENDED, { author: "gitea-actions" });
    expect((await org.stats(["acme/shop"])).stdout).toContain(
      "Not counted: 2 comments with plangate's marker by `gitea-actions` (1), `our-app[bot]` (1). If plangate writes under such a login, add `--author LOGIN`.",
    );
    const { stats } = await org.json(["acme/shop", "--author", "Our-App[bot]"]);
    expect(stats.reviews.map(({ pull }) => pull)).toEqual([1, 2]);
  });

  test("a second copy is no review, and a second job's comment is of the same pull request and plan", async () => {
    const org = await withComments([KINDS[2]]);
    org.add("acme/shop", 1, MENDED);
    const findings = ["missed-caller BLOCKER dismissed", "edge-case MAJOR open"];
    const ledger = { ...onePlan(["GO-WITH-CHANGES"], findings, { cost: 1 }), ...dismissedBy("ann") };
    org.add("acme/shop", 1, comment("GO-WITH-CHANGES — Edge", ledger, "security"));
    expect((await org.json(["acme/shop", "acme/shop"])).stats).toMatchObject({
      pullRequests: { total: 1, verdicts: { "GO-WITH-CHANGES": 1, GO: 0 } },
      reviews: [{ firstVerdict: "NO-GO", verdict: "GO-WITH-CHANGES", rounds: 2, spend: { cost: 1.2 } }],
      findings: { total: 2, fixed: 0, dismissed: 1, open: 1 },
      waivers: [{ by: "ann", dismissed: 1 }],
    });
  });

  test("a comment belongs to the period in which it was first written", async () => {
    const org = await startOrganisation();
    const written = ["11-30T23:59:59", "12-01T00:00:00", "12-20T23:59:59", "12-21T00:00:00"];
    for (const [index, time] of written.entries())
      org.add("acme/shop", index + 1, CLEAN, { created: Date.parse(`2026-${time}Z`), updated: NOW });
    const counted = async (...args) => {
      const { reviews, notCounted } = (await org.json(["acme/shop", ...args])).stats;
      return [reviews.map(({ pull }) => pull), notCounted.earlier];
    };
    expect(await counted("--since", "2026-12-01", "--until", "2026-12-20")).toEqual([[2, 3], 1]);
    expect(await counted("--since", "20d", "--until", "2026-12-20")).toEqual([[2, 3], 1]);
    expect(await counted("--since", "2026-12-21T01:00:00+01:00")).toEqual([[4], 3]);
    expect(await counted()).toEqual([[3, 4], 2]);
  });

  test("comments that are rewritten between two pages make none count twice or go missing", async () => {
    const org = await withComments(times(150, CLEAN));
    org.add("acme/shop", 200, CLEAN, { author: "mallory", created: daysAgo(6) });
    const old = times(100, CLEAN).map((body, n) =>
      org.add("acme/shop", 300 + n, body, { created: daysAgo(40) }),
    );
    org.intercept = (url) => {
      if (url.searchParams.get("page") === "2") for (const one of old) one.updated = NOW;
    };
    const { stats } = await org.json(["acme/shop"]);
    expect([stats.pullRequests.total, stats.notCounted.otherAuthors[0].comments]).toEqual([150, 1]);
  });

  test.each([
    ["42fb680", { total: 6, fixed: 1, dismissed: 1, open: 4 }, 1000],
    ["9426c1d", { total: 7, fixed: 1, dismissed: 1, open: 5 }, 800],
  ])("the comment of release %s gives lower bounds", async (release, findings, inputTokens) => {
    const org = await withComments([read(`__tests__/compatibility/${release}/comment.md`)]);
    expect((await org.json(["acme/shop"])).stats).toMatchObject({
      pullRequests: { verdicts: { "NO-GO": 1 } },
      reviews: [
        { kind: "plan", firstVerdict: "unknown", verdict: "NO-GO", rounds: 2, partial: true },
        { kind: "implementation", verdict: "NO-GO", rounds: 1, partial: true },
      ],
      findings,
      waivers: [{ by: "owner", dismissed: 1, overridden: 1 }],
      spend: { cost: 0, priced: 0, unpriced: 2, inputTokens },
    });
    expect((await org.stats(["acme/shop"])).stdout).toMatch(
      /tokens, whose price is not known.*lower bounds/s,
    );
  });

  test("a cost is not shared out while some of it is unknown", async () => {
    const { stdout } = await (await withComments([MENDED, RELEASED])).stats(["acme/shop"]);
    expect(stdout).toContain("The models cost about $0.50, apart from 2 reviews whose price is not known.");
    expect(stdout).toMatch(/Their cost on average, if known +\$0\.50 +-\n/);
  });
});

describe("what cannot be read", () => {
  test("a comment is listed, and does not fail the command", async () => {
    const org = await withComments([
      CLEAN,
      CLEAN.replace(/ledger:1:.{8}/, "ledger:1:"),
      CLEAN.replace("ledger:1:", "ledger:2:"),
      comment("no verdict yet", onePlan(["GO"])),
      comment("Looks fine to me", onePlan(["GO"])),
    ]);
    const { code, stats } = await org.json(["acme/shop"]);
    expect([code, stats.pullRequests.total]).toEqual([0, 1]);
    expect(stats.unread.map(({ pull, reason }) => `${pull} ${reason}`)).toEqual([
      "2 its ledger is missing or damaged",
      "3 its ledger is from a later release of plangate",
      "4 its review is under way, or was stopped",
      "5 its headline has no verdict",
    ]);
  });

  test("a repository is listed, loses nothing else, and gives exit code 2", async () => {
    const org = await withComments(times(130, CLEAN));
    for (const name of ["acme/locked", "acme/flaky"]) org.add(name, 1, CLEAN);
    const faults = [[502, { message: "Bad Gateway" }]];
    org.intercept = ({ pathname, search }) => {
      if (pathname.includes("locked")) return [403, { message: "Resource protected by SAML enforcement." }];
      if (pathname.includes("flaky")) return faults.pop();
      if (search.includes("&page=2")) return [500, { message: "Server Error" }];
    };
    const args = ["acme/gone", "--org", "acme"];
    const { code, stats } = await org.json(args);
    expect([code, stats.pullRequests.total]).toEqual([2, 101]);
    expect(stats.unread).toEqual([
      { repository: "acme/gone", reason: "it does not exist, or the token may not see it" },
      {
        repository: "acme/locked",
        reason: "the server answered 403 (Resource protected by SAML enforcement)",
      },
      { repository: "acme/shop", reason: "read only in part, as the server answered 500 (Server Error)" },
    ]);
    expect((await org.stats(args)).stdout).toMatch(/Not everything could be read.*Unread: `acme\/gone`/s);
  });

  test.each([
    ["nobody", {}, "it does not exist, or the token may not see it"],
    ["acme", { GH_TOKEN: "expired" }, "the token is missing, wrong or expired"],
  ])("the list of %s's repositories", async (owner, env, reason) => {
    const { code, stats } = await (await withComments([CLEAN])).json(["--org", owner], { env });
    expect([code, stats.unread]).toEqual([2, [{ repository: `${owner}/*`, reason }]]);
  });
});

describe("a rate limit", () => {
  async function limited(minutes) {
    const org = await startOrganisation();
    for (let n = 0; n < 20; n++) org.add(`acme/r${n}`, 1, CLEAN);
    org.quota = { left: 6, reset: NOW + minutes * 60_000 };
    return org;
  }

  test("is waited out once by all requests", async () => {
    const org = await limited(10);
    const { code, stats, stderr } = await org.json(["--org", "acme"]);
    expect([code, stats.pullRequests.total, Math.floor((org.clock.now() - NOW) / 60_000)]).toEqual([
      0, 20, 10,
    ]);
    expect(stderr.match(/Waiting.*/g)).toEqual(["Waiting 601 seconds for the rate limit."]);
  });

  test("that lasts too long ends the requests, and the rest is unread", async () => {
    const org = await limited(40);
    const { code, stats } = await org.json(["--org", "acme"]);
    expect([code, stats.pullRequests.total, org.clock.now()]).toEqual([2, 5, NOW]);
    expect(stats.unread.map(({ reason }) => reason)).toEqual(
      times(15, "the rate limit lasts until 2027-01-01T12:40:01Z"),
    );
    expect(org.calls.length).toBeLessThanOrEqual(6 + 4);
  });

  const SECONDARY = { message: "You have exceeded a secondary rate limit." };
  test.each([
    [[403, SECONDARY, { "retry-after": 30 }], 30],
    [[403, SECONDARY], 60],
    [[429, { message: "Slow down" }], 60],
  ])("that is secondary is waited out, but not for ever: %j", async (answer, seconds) => {
    const org = await withComments([CLEAN]);
    org.intercept = () => (org.calls.length === 1 ? answer : undefined);
    expect([(await org.stats(["acme/shop"])).code, org.clock.now() - NOW]).toEqual([0, seconds * 1000]);
    const start = org.clock.now();
    org.intercept = () => answer;
    expect([(await org.stats(["acme/shop"])).code, org.clock.now() - start]).toEqual([2, 15 * 60_000]);
  });
});

describe("which repositories", () => {
  test.each([false, true])("a user's include the private ones (Gitea: %s)", async (isGitea) => {
    const org = await withComments([CLEAN], { isGitea });
    for (const name of ["ann/open", "ann/secret"]) org.add(name, 1, CLEAN);
    org.private.push("ann/secret");
    const { stats } = await org.json(["--org", "ann"]);
    expect(stats.repositories.map(({ repository }) => repository)).toEqual(["ann/open", "ann/secret"]);
  });

  test("with none named, the checkout's origin", async () => {
    const [org, repo] = [await withComments([CLEAN]), createRepo()];
    repo.git("remote", "add", "origin", `${org.url}/acme/shop.git`);
    expect((await org.json([], repo)).stats.reviews).toMatchObject([{ repository: "acme/shop" }]);
  });

  test.each([
    ["https://github.com/acme/shop.js.git", "acme/shop.js"],
    ["git@github.com:acme/shop.git", "acme/shop"],
    ["ssh://git@ssh.github.com:443/acme/shop/", "acme/shop"],
    ["/srv/acme/shop.git", undefined],
    ["C:/acme/shop", undefined],
  ])("the origin %s", (origin, name) => expect(parseRemote(origin)?.name).toBe(name));

  test.each(["https://me:secret@git.example/acme/shop", "git@git.example:acme/shop.git"])(
    "the origin %s needs GITHUB_API_URL",
    (origin) => {
      expect(() => connectionOf({ env: {} }, origin)).toThrow(
        /^(?!.*secret).*on git\.example, .* Set GITHUB_API_URL/,
      );
      const GITHUB_API_URL = "https://git.example/api/v1";
      expect(connectionOf({ env: { GITHUB_API_URL } }, origin).apiUrl).toBe(GITHUB_API_URL);
    },
  );

  test.each([
    [[], "Give OWNER/REPO or --org NAME"],
    [["acme"], '"acme" is no repository'],
    [["acme/.."], "is no repository"],
    [["--org", "acme/shop"], "is no name of an organisation"],
    [["acme/shop", "--since", "2026-02-30"], "is no date"],
    [["acme/shop", "--until", "30d"], "is no date"],
    [["acme/shop", "--since", "2026-12-02", "--until", "2026-12-01"], "The period is empty"],
  ])("%j is refused before any call", async (args, message) => {
    const org = await startOrganisation();
    const { code, stdout, stderr } = await org.stats(args);
    expect([code, stdout, stderr, org.calls]).toEqual([2, "", expect.stringContaining(message), []]);
  });
});

describe("the output", () => {
  test("starts as its page shows", async () => {
    const { stdout } = await (await withComments([...KINDS, MENDED])).stats(["acme/shop"]);
    const [, shown] = /```console\n\$ plangate stats acme\/shop\n(.*?)…\n```/s.exec(read("docs/stats.md"));
    expect(stdout.slice(0, shown.length)).toBe(shown);
  });

  test("has only JSON fields that its page names", async () => {
    const org = await withComments([...KINDS, "<!-- plangate:plangate -->"]);
    org.add("acme/shop", 1, CLEAN, { author: "mallory" });
    const keys = (await org.json(["acme/shop"])).stdout.match(/(?<=^ *")[a-z]\w*(?=":)/gm);
    expect(keys.filter((key) => !read("docs/stats.md").includes(`\`${key}\``))).toEqual([]);
  });

  test("has a pie chart in Markdown", async () => {
    const markdown = async (bodies) =>
      (await (await withComments(bodies)).stats(["acme/shop", "--format", "markdown"])).stdout;
    expect(await markdown(KINDS)).toContain(
      '```mermaid\npie showData\n  title Serious findings\n  "Fixed" : 2\n  "Dismissed" : 1\n  "Open" : 1\n```',
    );
    expect(await markdown([CLEAN])).toContain('title Pull requests\n  "GO" : 1\n```');
    expect(await markdown(["Hello"])).toMatch(/^## .*\n\n- No review was counted\.\n$/);
  });

  test("shows names from a comment only as text", async () => {
    const odd = '@team | <b>`x`\n::error::\x1b[2J"';
    const ledger = { ...onePlan(["NO-GO"], [`${odd} BLOCKER open`], { path: odd }), ...dismissedBy(odd) };
    const org = await withComments([comment("NO-GO — It", ledger)]);
    org.add("acme/shop", 2, CLEAN, { author: odd });
    org.intercept = ({ pathname }) => (pathname.includes("odd") ? [403, { message: odd }] : undefined);
    const shown = async (format) => (await org.stats(["acme/shop", "acme/odd", "--format", format])).stdout;

    const text = await shown("text");
    expect([text.match(/@team/g).length, text.includes("\x1b"), /^\s*::/m.test(text)]).toEqual([
      5,
      false,
      false,
    ]);
    const html = new MarkdownIt({ html: true }).render(await shown("markdown"));
    expect(
      html.match(/<td><code>[^<]*@team \| &lt;b&gt;`x` ::error:: {1,2}\[2J&quot;<\/code><\/td>/g),
    ).toHaveLength(3);
    expect(html.replace(/<code>[^<]*<\/code>/g, "")).not.toMatch(/@team|<b>/);
  });
});
