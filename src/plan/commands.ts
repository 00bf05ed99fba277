import { posix } from "node:path";
import { citation } from "./citations.ts";
import { DELETED, MAY_BE_NEW, SEEMS_NEW, UNCLEAR } from "./claims.ts";
import { parsePath } from "./mentions.ts";
import type { PlacedFence } from "./passage.ts";
import type { Claim, PathReference, Reference } from "./plan.ts";

const SHELLS = new Set(["", "bash", "sh", "shell", "zsh", "console", "powershell"]);
const SCRIPT =
  /^(?:(npm|pnpm|yarn|bun)\s+(?:(?:--filter|--prefix|--cwd|-C|-F|-w)\s+\S+\s+|-\S+\s+){0,5}(?:run(?:-script)?\s+(?:-s\s+|--silent\s+)?|(?=\w+:))|(make)\s+(?:-C\s+\S+\s+|-j\S*\s+|\w+=\S+\s+){0,5})([A-Za-z][\w:.-]*)(?=\s|$)/;
const OUTPUT = /(?:>>?|\s-o|\s--out(?:put)?|\btee)[\s=]+([^\s;&|]+)/g;
/** Commands that create the folders given as their arguments. */
const CREATORS =
  /^(?:mkdir|gh repo clone|(?:git )?(?:clone|init|worktree add|submodule add)|cargo (?:new|init)|(?:npm|pnpm|yarn) create|npx create-\S+)\s/;
const MOVERS = /^(?:git )?(?:mv|cp|rsync|ln)\s/;
const LEAVES_REPOSITORY = /\bcd (?:\.\.\/|\/tmp|~)/;
const TREE_BRANCH = /^(.*?)[├└+|`][─-]{1,3} ?(\S+)(.*)$/;

/** The scripts that a command line runs, and the paths that it creates, deletes or enters. */
export function referencesInCommand(text: string, line: number, scriptClaim: Claim): Reference[] {
  if (text.length > 2000) return [];
  const claimOnScript = LEAVES_REPOSITORY.test(text) ? UNCLEAR : scriptClaim;
  return text.split(/&&|\|\||[;|]/).flatMap((part): Reference[] => {
    const command = part
      .replace(/(?:^|\s)#.*/, "")
      .trim()
      .replace(/^(?:\$\s+)?(?:[A-Z_]+=\S*\s+)*/, "");
    const [, packager, make, script] = SCRIPT.exec(command) ?? [];
    const runner = packager ?? make;
    if (runner && script) return [{ kind: "script", runner, subject: script, line, ...claimOnScript }];

    const words = command
      .replace(/["']/g, "")
      .split(/\s+/)
      .slice(1)
      .filter((word) => !word.startsWith("-"));
    const paths = (names: string[], claim: Claim) =>
      names.flatMap((name) => pathReference(name, line, claim));
    const cited = words.map(parsePath).find((target) => target && target.ranges.length > 0);
    if (cited && scriptClaim.intent === "exists") return citation([cited.path], cited.ranges, line, "hedged");
    if (command.startsWith("touch ")) return paths(words, SEEMS_NEW);
    if (CREATORS.test(command))
      return paths(words.slice(1 - Number(command.startsWith("mkdir"))).map(folderNamedBy), SEEMS_NEW);
    if (MOVERS.test(command))
      return paths(destinationsOf(words.slice(command.startsWith("git") ? 1 : 0)), SEEMS_NEW);
    if (command.startsWith("git rm ") && !command.includes("--cached")) return paths(words.slice(1), DELETED);
    if (command.startsWith("git add ")) return paths(words, MAY_BE_NEW);
    if (command.startsWith("cd ")) return paths(words.map(asFolder), UNCLEAR);
    const outputs = [...command.matchAll(OUTPUT)].map(([, name = ""]) => name.replace(/["']/g, ""));
    return paths(outputs, SEEMS_NEW);
  });
}

const asFolder = (path: string) => path.replace(/\/?$/, "/");
/** A clone with no destination takes its name from the address. */
const folderNamedBy = (word: string) => asFolder(word.replace(/^.*[:@].*\/|\.git$/g, ""));

function destinationsOf(words: string[]): string[] {
  const target = words.at(-1) ?? "";
  if (parsePath(target)?.shape === "file") return [target];
  return [
    asFolder(target),
    ...words.slice(0, -1).map((source) => posix.join(target, posix.basename(source))),
  ];
}

/** A fence mostly holds future code, so only commands, file trees and a leading path comment are read. */
export function referencesInFence({ code, language, start }: PlacedFence, scriptClaim: Claim): Reference[] {
  const header = /^\s*(?:\/\/|#|--|\/\*|<!--)\s*(?:[Ff]ile:\s*)?(\S+)/.exec(code[0] ?? "")?.[1];
  const references: Reference[] = header ? pathReference(header, start + 1, MAY_BE_NEW) : [];
  const claim = code.some((text) => LEAVES_REPOSITORY.test(text)) ? UNCLEAR : scriptClaim;
  code.forEach((text, index) => {
    const line = start + 1 + index;
    const [, , entry, note = ""] = (text.length < 300 && TREE_BRANCH.exec(text)) || [];
    if (entry)
      references.push(...pathReference(entry, line, /\bnew\b|新/i.test(note) ? SEEMS_NEW : MAY_BE_NEW));
    // In a block with no language, "make sure…" may be prose.
    else if (SHELLS.has(language) && (language || !/^\s*make(?: \S+){2}/.test(text))) {
      // A line number in a block is usually in pasted output.
      references.push(...referencesInCommand(text, line, claim).filter(({ kind }) => kind !== "lines"));
    }
  });
  return references;
}

function pathReference(text: string, line: number, claim: Claim): PathReference[] {
  const target = text.length < 300 ? parsePath(text) : undefined;
  return target ? [{ kind: "path", subject: target.path, shape: target.shape, line, ...claim }] : [];
}
