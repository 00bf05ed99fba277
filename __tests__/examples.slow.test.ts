// The manual's worked examples, run as a reader would run them.
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { escapeRegExp } from "../src/util/text.ts";
import { openWithoutCheckout, runAction, say } from "./support/action.ts";
import { blocksIn, PAGES } from "./support/docs.ts";
import { git, tempFolder } from "./support/repo.ts";
import { cli, PROJECT } from "./support/run.ts";

/** Each added line takes the place of the removed line above it. One that replaces nothing goes first. */
function applyDiff(text, diff) {
  let edited = text;
  for (const [, removed, added] of diff.matchAll(/^(?:-(.*\n))?\+(.*\n)/gm)) {
    if (removed) expect(edited).toContain(removed);
    edited = removed ? edited.replace(removed, () => added) : added + edited;
  }
  return edited;
}

/** Matches the whole of an output. A line with only "…" stands for lines that the page leaves out. */
const outputPattern = (shown) =>
  new RegExp(
    `^${shown
      .split(/^ *…\n/m)
      .map(escapeRegExp)
      .join("(?:.*\\n)+")}$`,
  );

const wordsOf = (command) => command.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ""));

/** Sets up the example shop as the walk-through says. `run` takes a command, and gives what it printed. */
async function exampleShop() {
  const shop = { dir: tempFolder(), codes: [], run };
  async function run(command) {
    const [program, ...args] = wordsOf(command);
    if (program === "git") return git(shop.dir, ...args);
    if (program === "rm") return rmSync(`${shop.dir}/${args[0]}`) ?? "";
    expect(program).toBe("plangate");
    const { code, stdout } = await cli(shop, args);
    shop.codes.push(code);
    return stdout;
  }

  const [copy, enter, ...commands] = blocksIn("docs/walkthrough.md")[0].body.trim().split("\n");
  expect([copy, enter]).toEqual(["cp -r examples/shop ../shop", "cd ../shop"]);
  cpSync(`${PROJECT}examples/shop`, shop.dir, { recursive: true });
  for (const command of commands) await run(command);
  return shop;
}

/** A block is a terminal session, or a whole file or a diff whose path follows the fence's language. */
async function follow(page) {
  const shop = await exampleShop();
  for (const { language, path, body } of blocksIn(page)) {
    const file = `${shop.dir}/${path}`;
    if (language === "console") {
      for (const [, command, shown] of body.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm))
        expect.soft(await shop.run(command), command).toMatch(outputPattern(shown));
    } else if (/^(?:src|plans)\//.test(path)) {
      writeFileSync(file, language === "diff" ? applyDiff(readFileSync(file, "utf8"), body) : body);
    }
  }
  return shop;
}

/** The exit codes of each page's `plangate` commands. */
const CODES = {
  "docs/amend.md": [0, 0, 0],
  "docs/findings.md": [1, 0, 0, 0, 0, 1],
  "docs/history.md": [0, 0],
  "docs/implementation.md": [0],
  "docs/install.md": [0, 0],
  "docs/models.md": [2],
  "docs/reports.md": [1],
  "docs/review.md": [1],
  "docs/verdicts.md": [1],
};

// The example of `stats` needs a server, so the tests of that command run it.
const pagesWithCommands = PAGES.filter(
  (page) => !/stats|walkthrough/.test(page) && blocksIn(page).some(({ language }) => language === "console"),
);

test.each(pagesWithCommands)("the commands of %s print what it shows", async (page) => {
  expect((await follow(page)).codes).toEqual(CODES[page]);
});

test("the walk-through's commands print what it shows, and merge all of its work", async () => {
  const { dir, codes } = await follow("docs/walkthrough.md");
  expect(codes).toEqual([1, 0, 0, 0, 0]);
  expect(git(dir, "status", "--porcelain")).toBe("");
  expect(git(dir, "show", "main:src/checkout.js")).toContain("addSalesTax(");
});

const blockOf = (page, path, language) =>
  blocksIn(page).find((block) => block.path === path && (!language || block.language === language)).body;

test("the README's first command prints what it shows", async () => {
  const [, , ...args] = wordsOf(blocksIn("README.md")[0].body.replace(/#.*/, ""));
  const { stdout } = await cli({ dir: PROJECT }, args);
  expect(stdout).toMatch(outputPattern(blockOf("README.md", "output")));
});

async function expectStatusAfterComment(page, hub) {
  hub.permissions.teammate = "write";
  await runAction(hub);
  const { comment } = await say(hub, "teammate", blockOf(page, "comment"));
  expect(hub.statuses.at(-1)).toMatchObject({
    state: "success",
    description: blockOf(page, "status").trim(),
  });
  expect(comment.reactions).toEqual(["+1"]);
}

test("the comment that dismisses a finding gives the status that its page shows", async () => {
  const [page, plan] = ["docs/findings.md", "plans/refund.md"];
  await expectStatusAfterComment(page, await openWithoutCheckout({ [plan]: blockOf(page, plan) }));
});

test("the comment that accepts an amendment gives the status that its page shows", async () => {
  const [page, plan, code] = ["docs/amend.md", "plans/retries.md", "src/attempts.js"];
  const merged = blockOf(page, plan);
  const amended = applyDiff(merged, blockOf(page, plan, "diff"));
  const changes = { [plan]: amended, [code]: blockOf(page, code), "src/retry.js": null };
  const hub = await openWithoutCheckout(changes, { [plan]: merged }, { description: `Plan: ${plan}` });
  await expectStatusAfterComment(page, hub);
});
