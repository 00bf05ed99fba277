import { posix } from "node:path";
import { parsePath } from "./mentions.ts";
import type { Fence, Markup } from "./passage.ts";
import type { Intent, Reference } from "./plan.ts";

/** Matches "npm run build", "yarn test:unit" or "make -C api lint". Captures the runner and the script. */
const SCRIPT =
  /^(?:(npm|pnpm|yarn|bun)\s+(?:(?:--filter|--prefix|--cwd|--dir|-C|-F|-w|workspace)\s+\S+\s+|-\S+\s+){0,5}(?:run(?:-script)?\s+(?:-s\s+|--silent\s+)?|(?=\w+:))|(make)\s+(?:-C\s+\S+\s+|-j\S*\s+|\w+=\S+\s+){0,5})([A-Za-z][\w:.-]*)(?=\s|$)/;
/** Captures the folder or package in "--prefix api", "-C api" or "--filter api". */
const FOLDER_OPTION = /\s(?:--prefix|--cwd|--dir|-C|--filter|-F|-w(?! run)|(?:--)?workspace)[\s=]+(\S+)/;
/** Matches an option that runs a script in several packages, such as "--workspaces" or "-r". */
const PICKS_PACKAGES = /\s(?:--workspaces|--recursive|-ws|-r|-f)\b/;
/** Matches the file in "> out.txt", "-o out.txt" or "tee out.txt". */
const OUTPUT = /(?<=(?:>|\s-o|\s--out(?:put)?|\btee)[\s=]{1,3})[^\s;&|]+/g;
/** Matches a command that creates the folders in its arguments, such as "mkdir" or "git clone". */
const CREATOR =
  /^(?:mkdir|gh repo clone|git (?:clone|init|worktree add|submodule add)|cargo (?:new|init)|(?:npm|pnpm|yarn) create|npx create-\S+)\s/;
/** Captures the name in a line of a file tree, such as "├── cart.ts". */
const TREE_BRANCH = /[├└+|`][─-]{1,3} ?(\S+)/;

/** Matches a command that writes files which the plan does not list, such as "rails generate" or "cargo new". */
const GENERATOR =
  /\b(?:rails|ng|nest|nx|artisan|mix|dotnet|cargo|manage\.py|django-admin|alembic|uv|poetry|npm|yarn|pnpm|(?:npx|bunx|dlx) \S{1,60}) (?:g|generate|\w*\.?gen\.\w+|make:\w+|new|init|create|startapp|startproject|makemigrations|revision)(?![\w:-])|\bshadcn\S{0,20} add\b|\bnpx create-/;

export function generatorLineIn({ passages, fences }: Markup): number | undefined {
  const inFences = fences.flatMap(({ start: line, code }) => code.map((text) => ({ line, text })));
  const spans = [...passages.flatMap(({ mentions }) => mentions), ...inFences].sort(
    (a, b) => a.line - b.line,
  );
  return spans.find(({ text }) => GENERATOR.test(text.slice(0, 300)))?.line;
}

export const isShell = ({ language }: Fence) => /^(?:(?:ba|z)?sh|(?:power)?shell|console)$/.test(language);

/** Finds the scripts that command lines run, and the paths that they touch. `isRun` means the plan says to run them. */
export function referencesInCommands(lines: string[], firstLine: number, isRun: boolean): Reference[] {
  let cwd = ".";
  return lines.flatMap((text, index) =>
    (text.length > 2000 ? [] : text.split(/&&|\|\||[;|]/)).flatMap((part): Reference[] => {
      const line = firstLine + index;
      const command = part
        .replace(/(?:^|\s)#.*|["']/g, "")
        .replace(/^[\s(]*(?:\$\s+)?(?:[A-Z_]+=\S*\s+)*|[\s)]*$/g, "");
      const [, packager, runner = packager, subject] = SCRIPT.exec(command) ?? [];
      const here = cwd;
      if (/^(?:cd|pushd) /.test(command)) cwd = posix.join(cwd, command.replace(/^\w+ +/, ""));
      else if (command === "popd" || (text.trim().startsWith("(") && part.trim().endsWith(")"))) cwd = ".";
      const defined = /\bpkg set scripts\.([\w:.-]+)/.exec(command)?.[1];
      if (defined) return [{ kind: "script", runner: "npm", subject: defined, line, intent: "mentions" }];
      if (!runner || !subject)
        return pathsIn(command, isRun).flatMap(([path, intent]) => pathReference(path, line, intent));
      const own = posix.join(here, FOLDER_OPTION.exec(command)?.[1] ?? ".").replace(/\/$/, "");
      const folder = PICKS_PACKAGES.test(command) ? undefined : own;
      const isRequired = isRun && !/--if-present|# *if\b/.test(part);
      return [{ kind: "script", runner, subject, line, intent: isRequired ? "uses" : "mentions", folder }];
    }),
  );
}

function pathsIn(command: string, isRun: boolean): [string, Intent][] {
  const [program, ...words] = command
    .replace(/^git /, "")
    .split(/\s+/)
    .filter((word) => !word.startsWith("-"));
  const as = (intent: Intent, paths: string[]) => paths.map((path): [string, Intent] => [path, intent]);
  // A clone with no destination takes its name from the address.
  const folders = words.map((word) => word.replace(/^.*[:@].*\/|\.git$/g, "").replace(/\/?$/, "/"));
  if (program === "cd") return as("mentions", folders);
  if (program === "touch" || CREATOR.test(command))
    return as("writes", program === "touch" ? words : folders);
  if (isRun && /^git rm (?!.*--cached)/.test(command)) return as("deletes", words);
  if (!/^(?:mv|cp|rsync|ln)$/.test(program ?? ""))
    return as("mentions", program === "add" ? words : (command.match(OUTPUT) ?? []));
  const [sources, target = ""] = [words.slice(0, -1), words.at(-1)];
  const inside = [
    folders.at(-1) ?? "",
    ...sources.map((source) => posix.join(target, posix.basename(source))),
  ];
  const moved = as(isRun ? "replaces" : "mentions", program === "mv" ? sources : []);
  return [...moved, ...as("writes", parsePath(target)?.shape === "file" ? [target] : inside)];
}

/** The file that a comment on a block's first line names, as in "// src/cart.ts". */
export const pathInHeader = ({ code }: Fence) =>
  parsePath(/^\s*(?:\/\/|#|--|\/\*|<!--)\s*(?:file:\s*)?(\S{1,200})/i.exec(code[0] ?? "")?.[1] ?? "");

/** A fenced block is mostly future code, so only commands, file trees and a leading path comment are read. */
export function referencesInFence(fence: Fence): Reference[] {
  const { code, language, start } = fence;
  // In a block with no language, "make sure that…" may be prose.
  const isCommand = (text: string) => isShell(fence) || !(language || /^\s*make(?: \S+){2}/.test(text));
  const named = code.map(
    (text, row) => (row === 0 && pathInHeader(fence)?.path) || TREE_BRANCH.exec(text.slice(0, 300))?.[1],
  );
  return [
    ...named.flatMap((path = "", row) => pathReference(path, start + 1 + row, "mentions")),
    ...referencesInCommands(
      code.map((text) => (isCommand(text) ? text : "")),
      start + 1,
      true,
    ),
  ].sort((a, b) => a.line - b.line);
}

export function pathReference(text: string, line: number, intent: Intent): Reference[] {
  const target = text && text.length < 300 ? parsePath(text) : undefined;
  return target ? [{ kind: "path", subject: target.path, shape: target.shape, line, intent }] : [];
}
