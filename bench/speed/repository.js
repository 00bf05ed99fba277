import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";

const VERBS = "load save parse render build merge fetch check apply resolve update create".split(" ");
const NOUNS = "Order Invoice Account Session Payment Report Ticket Policy Bucket Channel Route".split(" ");
const FUNCTIONS_A_FILE = 8;

export const git = (folder, ...args) => execFileSync("git", args, { cwd: folder, encoding: "utf8" }).trim();

export const pathOf = (file) =>
  `packages/p${Math.floor(file / 1000)}/src/m${Math.floor(file / 25) % 40}/${NOUNS[file % NOUNS.length].toLowerCase()}-${file}.ts`;

/** Names share their first and last words, as real ones do, and no two are the same. */
export function symbolOf(file, index = 0) {
  const number = file * FUNCTIONS_A_FILE + index;
  const middle = number.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
  return `${VERBS[number % VERBS.length]}X${middle}${NOUNS[number % NOUNS.length]}`;
}

/** About 1.7 KB, with calls into an earlier file. */
export function sourceOf(file) {
  const other = Math.floor(file / 2);
  const functions = Array.from(
    { length: FUNCTIONS_A_FILE },
    (_, index) => `export function ${symbolOf(file, index)}(input, options = {}) {
  const entries = input.items.filter((item) => item.weight > ${index});
  return entries.map((entry) => ${symbolOf(other, index)}(entry, options.limit ?? ${file}));
}
`,
  );
  return `import "${pathOf(other)}";\n\n${functions.join("\n")}`;
}

/** A packed repository of `files` files on `main`, and a branch for each of `branches`, which adds its files. */
export async function buildRepository(parent, name, files, branches) {
  const folder = join(parent, name);
  if (existsSync(folder)) return folder;
  mkdirSync(folder, { recursive: true });
  git(folder, "init", "--quiet", "--template=", "--initial-branch=main");
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const entry = (path, text) => `M 100644 inline ${path}\n${data(text)}`;
  const commit = (branch) =>
    `commit refs/heads/${branch}\ncommitter bench <bench@localhost> 0 +0000\n${data("Change")}`;
  function* stream() {
    yield commit("main");
    yield entry("package.json", '{ "scripts": { "test": "node --test" } }\n');
    yield entry(".gitignore", "dist/\n");
    yield entry("plans/merged.md", `# Merged\n\n1. Modify \`${pathOf(0)}\`.\n`);
    for (let file = 0; file < files; file++) yield entry(pathOf(file), sourceOf(file));
    for (const [branch, added] of Object.entries(branches)) {
      yield `${commit(branch)}from refs/heads/main\n`;
      for (const [path, text] of Object.entries(added)) yield entry(path, text);
    }
  }
  const importer = spawn("git", ["fast-import", "--quiet", "--depth=0"], {
    cwd: folder,
    stdio: ["pipe", "inherit", "inherit"],
  });
  Readable.from(stream()).pipe(importer.stdin);
  const [code] = await once(importer, "exit");
  if (code !== 0) throw new Error(`git fast-import exited with ${code}`);
  return folder;
}
