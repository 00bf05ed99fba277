import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export const tempFolder = () => mkdtempSync(join(tmpdir(), "t-"));

export function git(cwd, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
  return execFileSync("git", [...identity, ...args], { cwd, encoding: "utf8", stdio: "pipe" }).trim();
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
  const dir = tempFolder();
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
      repo.git("commit", "--allow-empty", "-m", "Change");
      return repo.git("rev-parse", "HEAD");
    },
    branch(name = "feature") {
      repo.git("checkout", "-b", name);
      return repo;
    },
  };
  repo.git("init", "--template=", "--initial-branch=main");
  repo.commit(files);
  return repo;
}
