import { posix } from "node:path";
import type { ImportReference } from "../plan/plan.ts";
import { unique } from "../util/collections.ts";
import { isGeneratedPath } from "../util/file-kinds.ts";
import { folderOf, isWithin, nameOf } from "../util/paths.ts";
import { wordList } from "../util/text.ts";
import { packagesIn } from "./manifests.ts";
import type { PlanInTree } from "./plan-in-tree.ts";

// Finds the repository's files behind an import, in each language's way, without a parser or a build.

type Module = Pick<ImportReference, "language" | "module" | "importers">;

const MAX_FILES = 400;
const SCRIPTS = wordList("ts tsx js jsx mts cts mjs cjs d.ts svelte.ts");
/**
 * Names from Go's and Rust's standard libraries. A repository often has a module of the same name, so they are skipped.
 */
const STANDARD = new Set(
  wordList(`
  bytes tree errors exec fmt fs hash http io json log math net os path rand regexp runtime signal slog sort sql
  strings sync syscall template testing time tls url user alloc any arch array cell cmp convert core env error ffi hint
  iter mem mpsc ops panic process ptr result slice std str task thread`),
);

/** Every file that an imported module may be. Empty if the module is not the repository's. */
export async function filesOfModule(wanted: Module, tree: PlanInTree): Promise<string[]> {
  const found = await RESOLVERS[wanted.language](wanted, tree);
  return found.length > MAX_FILES ? [] : unique(found).filter((path) => tree.code.index.files.has(path));
}

const RESOLVERS: Record<Module["language"], (wanted: Module, tree: PlanInTree) => Promise<string[]>> = {
  async javascript({ module, importers }, tree) {
    const stem = module.replace(/\.[cm]?[jt]sx?$/, "");
    const spellings = (path: string) =>
      SCRIPTS.flatMap((ending) => [`${path}.${ending}`, `${path}/index.${ending}`]);
    const beside = module.startsWith(".")
      ? placesOf(importers, tree).flatMap((path) => spellings(posix.join(folderOf(path), stem)))
      : [];
    const exact = beside.filter((path) => tree.code.index.files.has(path));
    if (exact.length > 0) return exact;
    // `@/`, `~/` and `$lib/` stand for a folder that only the build's config names.
    const tail = /^(?:(?:\.\.?\/)+|[@~#]\/|\$(?=lib\/))(.+)/.exec(stem)?.[1];
    if (!tail) return [];
    const own = spellings(tail);
    const isNew = own.some((path) => tree.planIndex.onPath(path).some((it) => !tree.resolve(it.subject)[0]));
    // A folder of that name may be the module, even with no index file.
    const { index } = tree.code;
    const found = own.flatMap((path) => index.endingIn(path)).filter((path) => !isGeneratedPath(path));
    const folders = index
      .endingIn(tail)
      .filter((it) => index.childrenOf(it).some((file) => /\.[jt]sx?$/.test(file)));
    const isOther = folders.some((folder) => !found.some((path) => path.startsWith(folder)));
    return isNew || isOther ? [] : found;
  },

  async python({ module, importers }, tree) {
    const { index } = tree.code;
    const [, dots = "", dotted = ""] = /^(\.*)(.*)/.exec(module) ?? [];
    const path = dotted.replaceAll(".", "/");
    const spellings = (stem: string) => [`${stem}.py`, posix.join(stem, "__init__.py")];
    const folders = placesOf(importers, tree).map(folderOf);
    if (dots)
      return folders.flatMap((folder) => spellings(posix.join(folder, "../".repeat(dots.length - 1), path)));
    return spellings(path).flatMap((tail) =>
      index.endingIn(tail).filter((file) => {
        const root = posix.join(file.slice(0, -tail.length), ".");
        // `shop/logging.py` is not what `from logging import` means.
        if (index.files.has(posix.join(root, "__init__.py"))) return false;
        return tail.includes("/") || root === "." || nameOf(root) === "src" || folders.includes(root);
      }),
    );
  },

  async go({ module, importers }, tree) {
    const own = (await packagesIn(tree.code.tree)).filter(({ path }) => nameOf(path) === "go.mod");
    const filesIn = (folder: string) =>
      tree.code.index.childrenOf(folder).filter((path) => path.endsWith(".go"));
    const byPath = (path: string) =>
      own.flatMap(({ name, path: manifest }) =>
        isWithin(path, name) ? filesIn(posix.join(folderOf(manifest), `.${path.slice(name.length)}`)) : [],
      );
    if (module.includes("/")) return byPath(module);
    // A pasted fragment has no imports. Use those of its target file, or else any package with that name.
    const namesakes = tree.code.index
      .withName(module)
      .flatMap(filesIn)
      .filter((path) => !path.includes("testdata/"));
    if (STANDARD.has(module) || namesakes.length === 0) return [];
    const places = placesOf(importers, tree);
    if (places.some((path) => nameOf(folderOf(path)) === module)) return [];
    const lines = await tree.code.linesOf(places);
    const imported = lines
      .flatMap((text) => /^\s*(?:import )?"(\S+)"$/.exec(text)?.[1] ?? [])
      .filter((path) => nameOf(path) === module);
    // A file that has the word and no such import has a variable of that name.
    if (lines.some((text) => text.includes(module))) return imported.flatMap(byPath);
    const manifests = await tree.code.linesOf(own.map(({ path }) => path));
    const required = new RegExp(`^(?!module).*/(?:go-)?${module}(?:/v\\d+)? v`);
    const isAlsoRequired = manifests.some((text) => required.test(text));
    return isAlsoRequired ? [] : namesakes;
  },

  async rust({ module, importers }, tree) {
    const [first = "", ...rest] = module.split("::");
    const crates = (await packagesIn(tree.code.tree)).filter(({ path }) => nameOf(path) === "Cargo.toml");
    const spellings = (stem: string) => [`${stem}.rs`, `${stem}/mod.rs`];
    const inSource = rest.length > 0 ? spellings(rest.join("/")) : ["lib.rs", "main.rs"];
    const inCrate = (root: string) => inSource.map((path) => posix.join(root, "src", path));
    const roots = (some: typeof crates) => some.map(({ path }) => folderOf(path));
    const named = crates.filter(({ name }) => name.replaceAll("-", "_") === first);
    if (named.length > 0) return roots(named).flatMap(inCrate);
    const places = placesOf(importers, tree);
    const around = roots(crates).filter(
      (it) => it === "." || places.some((path) => path.startsWith(`${it}/`)),
    );
    if (first === "crate") return (around.length > 0 ? around : roots(crates)).flatMap(inCrate);
    const segments = module.split("::").filter((segment) => segment !== "super" && segment !== "self");
    if (segments.length === 0 || STANDARD.has(segments[0] ?? "")) return [];
    // The name may be a dependency, or a module that the file imports from a dependency.
    const outside = new RegExp(String.raw`^${first}[ .=]|^\s*use (?!crate|super|self).*[:{ ]${first}[,;}]`);
    const lines = await tree.code.linesOf([...crates.map(({ path }) => path), ...places]);
    lines.push(...tree.planIndex.linesWith(first).map(({ text }) => text));
    if (lines.some((text) => outside.test(text.replaceAll("-", "_")))) return [];
    const files = spellings(segments.join("/")).flatMap((tail) => tree.code.index.endingIn(tail));
    const crateOf = (path: string) => path.split("src/")[0];
    const isNear = (path: string) =>
      places.length === 0 || places.some((it) => crateOf(it) === crateOf(path));
    return files.filter((path) => !places.includes(path) && isNear(path));
  },
};

/** The paths of the importing files: the real path if a file exists, or else the path as the plan writes it. */
function placesOf(importers: string[], tree: PlanInTree): string[] {
  return unique(importers.flatMap((path) => (tree.filesAt(path).length > 0 ? tree.filesAt(path) : path)));
}

/** Matches a re-export of all names, such as `export * from "./cart"`. An empty capture means an unknown source. */
const REEXPORTS_ALL: Partial<Record<Module["language"], RegExp>> = {
  javascript:
    /^\s*export (?:type )?\* from ["']([^"']+)|\bmodule\.exports ?=(?! ?\{)()|^\s*\.\.\.require\(["']([^"']+)/,
  python: /^\s*from ([\w.]+) import \*|^def __getattr__()/,
  rust: /^\s*pub\S* use ([\w:]+)::\*|^(?:include|\w*define\w*|\w*declare\w*)! ?[({]()/,
};

/** Adds the files that `given` re-export entirely. Undefined if any re-export cannot be followed. */
export async function withReexported(
  given: string[],
  language: Module["language"],
  tree: PlanInTree,
): Promise<string[] | undefined> {
  const files = new Set(given);
  for (const path of files) {
    const lines = await tree.code.lines(path);
    if (!lines || files.size > MAX_FILES) return undefined;
    for (const text of lines) {
      const match = REEXPORTS_ALL[language]?.exec(text);
      if (!match) continue;
      const module = match.slice(1).find(Boolean);
      const others = module ? await filesOfModule({ language, module, importers: [path] }, tree) : [];
      if (others.length === 0) return undefined;
      for (const other of others) files.add(other);
    }
  }
  return [...files];
}
