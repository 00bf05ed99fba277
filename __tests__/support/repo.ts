import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { inject } from "vitest";
import { once } from "../../src/util/collections.ts";
import { runSync } from "./launcher/index.ts";

export const tempFolder = () => mkdtempSync(join(tmpdir(), "t-"));

export function git(cwd, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
  const { error, stdout } = runSync("git", [...identity, ...args], { cwd });
  if (error) throw error;
  return stdout.toString().trim();
}

export const SHOP = {
  "src/cart.js":
    "export function cartTotal(items) {\n  return items.reduce((sum, item) => sum + item.price, 0);\n}\n",
  "src/checkout.js":
    'import { cartTotal } from "./cart.js";\n\nexport function placeOrder(order) {\n  return charge(order.id, cartTotal(order.items));\n}\n',
  "src/retry.js":
    'import { cartTotal } from "./cart.js";\n\nexport function retryPayment(order) {\n  return charge(order.id, cartTotal(order.items));\n}\n',
  "package.json": '{ "scripts": { "test:unit": "node --test" } }\n',
};

export const PHANTOM_PLAN = "# Tax\n\n1. Call the existing `migrate_schema()`.\n2. Modify `src/cart.js`.\n";
export const SOUND_PLAN =
  "# Tax\n\n1. Create `src/tax.js`.\n2. Modify `src/checkout.js:4` to tax the existing `cartTotal()`.\n";

/** A real repository with one commit on `main`. A file given as null is deleted. */
export function createRepo(files = SHOP) {
  return isDeepStrictEqual(files, SHOP) ? copyOf(shopTemplate()) : withFirstCommit(files);
}

// Copying a folder costs less than starting git. The templates outlast the temporary folder of one test file.
const templateFolder = () => mkdtempSync(join(inject("tempRoot"), "template-"));
const shopTemplate = once(() => {
  const { dir } = withFirstCommit(SHOP, templateFolder());
  git(dir, "repack", "-adn");
  return dir;
});
const emptyTemplate = once(() => {
  const dir = templateFolder();
  git(dir, "init", "--template=", "--initial-branch=main");
  return dir;
});

function withFirstCommit(files, dir) {
  const repo = copyOf(emptyTemplate(), dir);
  repo.commit(files);
  return repo;
}

function copyOf(template, dir = tempFolder()) {
  cpSync(template, dir, { recursive: true });
  const repo = {
    dir,
    git: (...args) => git(dir, ...args),
    write(changes) {
      for (const [path, content] of Object.entries(changes)) {
        mkdirSync(dirname(join(dir, path)), { recursive: true });
        if (content === null) rmSync(join(dir, path));
        else writeFileSync(join(dir, path), content);
      }
      return repo;
    },
    commit(changes = {}) {
      repo.write(changes).git("add", "--all");
      const summary = repo.git("-c", "core.abbrev=40", "commit", "--allow-empty", "-m", "Change");
      return /([\da-f]{40})\] Change/.exec(summary)[1];
    },
    /** Commits to a branch in one pack, without the working tree, which is much faster for thousands of files. */
    import(branch, files) {
      const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
      const header = `commit refs/heads/${branch}\ncommitter test <test@localhost> now\n${data("Change")}`;
      const entries = Object.entries(files).map(([path, text]) => `M 644 inline ${path}\n${data(text)}`);
      const input = `${header}from refs/heads/${branch}^0\n${entries.join("")}`;
      execFileSync("git", ["fast-import", "--quiet", "--date-format=now"], { cwd: dir, input });
    },
    branch(name = "feature") {
      repo.git("checkout", "-b", name);
      return repo;
    },
  };
  return repo;
}
