import { extensionOf } from "../util/file-kinds.ts";
import { withoutProse } from "../util/source-text.ts";
import { wordList } from "../util/text.ts";
import { pathInHeader } from "./commands.ts";
import type { Fence } from "./passage.ts";
import type { ImportReference } from "./plan.ts";
import { isSketch } from "./quotes.ts";

// Imports are found with patterns, because a real parser finds too few more to be worth its size. Third-party imports,
// JSON keys and argument counts are not checked, because they give mostly false findings.

type Language = ImportReference["language"];
/** `index` is the name's offset in the code. */
type Import = { module: string; name: string; index: number };

const LANGUAGES: [Language, string[]][] = [
  ["javascript", wordList("js jsx mjs cjs javascript ts tsx mts cts typescript vue svelte")],
  ["python", wordList("py python python3")],
  ["go", wordList("go golang")],
  ["rust", wordList("rs rust")],
];

/** Matches `import { a, b } from "./m"` and `const { a } = require("./m")`. */
const JAVASCRIPT =
  /\b(?:import|export|const|let|var) (?:type |\w+, ?)?\{(?<names>[^{}]{1,2000})\} ?(?:from |= (?:await import|require)\()["'](?<module>[^"'\n]+)["']/dg;
/** Matches `from shop.cart import a, b`. */
const PYTHON = /^[ \t>]*from (?<module>[\w.]+) import (?<names>\([^()]{1,2000}\)|[\w ,]+)/dgm;
/** Matches `use crate::cart::{a, b}`. */
const RUST_LIST = /\buse (?<module>[\w:]{1,200})::\{(?<names>[^{}]{1,2000})\}/dg;
/** Matches `cart::total` or `cart::Cart`. It stops at the first type, whose members may come from a trait. */
const RUST_PATH = /(?<![\w:."])(?<module>[a-z_]\w*(?:::[a-z_]\w*){0,9})::(?<names>\w+)\b(?!::[a-z_{*]|!)/dg;
/** Matches `cart.Total`. */
const GO_MEMBER = /(?<![\w.)\]])(?<module>[a-z][a-z\d]*)\.(?<names>[A-Z]\w*)/dg;
/** Matches a line of an import list, such as `alias "example.com/shop/cart"`. */
const GO_IMPORT = /^[ \t]*(?:import )?(?:(\w+) )?"((?:[\w.-]+\/)*([\w.-]+))"[ \t]*$/gm;

/** Matches each imported name in a list: the `a` of `a as b`, `a: b` or `type a`. */
const LISTED_NAME = /(?<=(?:^|[,(])\s{0,99}(?:type )?)(?!type |default\b|self\b)[A-Za-z_]\w*\b(?!::)/g;

const READERS: Record<Language, (code: string) => Import[]> = {
  javascript: (code) => listed(code, JAVASCRIPT),
  python: (code) => listed(code, PYTHON),
  rust: (code) => [...listed(code, RUST_LIST), ...listed(code, RUST_PATH)],
  go(code) {
    const paths = new Map(
      [...code.matchAll(GO_IMPORT)].map(([, alias, path, name]) => [alias ?? name, path]),
    );
    // A variable often has the name of its package.
    const variables = new Set(
      code.match(/\b[a-z]\w*(?=(?:, \w+){0,3} :=| \*?(?:\[\])?\w+(?:\.\w+)?[,)])|(?<=\bvar )\w+/g),
    );
    return listed(code, GO_MEMBER)
      .filter(({ module }) => !variables.has(module))
      .map((item) => ({ ...item, module: paths.get(item.module) ?? item.module }));
  },
};

/** The names that a block of pasted code imports. `currentFiles` are the files that the text is about. */
export function importsIn(fence: Fence, currentFiles: string[]): ImportReference[] {
  const { code, language: label, start } = fence;
  const header = pathInHeader(fence);
  const files = header?.shape === "file" ? [header.path] : currentFiles;
  const isUnlabelled = label === "" || label === "diff";
  const language = languageOf(isUnlabelled ? extensionOf(files[0] ?? "") : label);
  if (!language) return [];
  const added = label === "diff" ? code.map((text) => (text.startsWith("+") ? text.slice(1) : "")) : code;
  const text = withoutProse(added).join("\n");
  const importers = files.filter((path) => languageOf(extensionOf(path)) === language);
  const seen = new Set<string>();
  let [line, counted] = [start + 1, 0];
  return READERS[language](text)
    .sort((a, b) => a.index - b.index)
    .flatMap(({ module, name, index }): ImportReference | [] => {
      if (seen.has(`${module} ${name}`)) return [];
      seen.add(`${module} ${name}`);
      line += text.slice(counted, index).split("\n").length - 1;
      counted = index;
      // A comment on the line often says to look up the real name, so such an import is not checked.
      const intent =
        isSketch(fence) || / (?:#|\/\/) \w+ \w/.test(code[line - start - 1] ?? "") ? "mentions" : "uses";
      return { kind: "import", subject: name, module, language, importers, line, intent };
    });
}

const languageOf = (label: string) => LANGUAGES.find(([, labels]) => labels.includes(label))?.[0];

function listed(code: string, statement: RegExp): Import[] {
  return [...code.matchAll(statement)].flatMap(({ groups: { module = "", names = "" } = {}, indices }) => {
    const start = indices?.groups?.names?.[0] ?? 0;
    const matches = [...names.matchAll(LISTED_NAME)];
    return matches.map(({ 0: name, index }) => ({ module, name, index: start + index }));
  });
}
