// Like plant.js, it finds its targets with patterns of its own, and in whatever sentence they stand.
import { posix } from "node:path";
import { corrupted, proseLines } from "./plant.js";

const NAMED = /`(?:[\w.]+(?:\.|#|::))?([A-Za-z_]\w{5,})(\([^`]*\))?`/g;
const COMPOUND = /[a-z][A-Z]|[a-z]_[a-z]/;
const CODE = "ts tsx js jsx mjs cjs py rb go rs swift kt java".split(" ").map((ending) => `*.${ending}`);
const FUNCTION = String.raw`\b(?:def|fn|func|fun|function) (?:\([^()]*\) |self\.)?\K\w+`;
const KEYWORDS = "def|fn|func|function|class|struct|enum|trait|type|interface|const|var";

const MEMBER = /(?<![\w.:])([a-z]\w*)(?:\.([A-Z]\w{3,})|::(\w{4,})\b(?!::[a-z{]))/g;
const IMPORTS = [
  /^\s*import (?:type )?\{([^{}]*)\} from ["'](?:\.|[@~$]\w*)[./]*\/([\w./-]+?)(?:\.[jt]sx?)?["']/gm,
  /^\s*from (?=\.*([\w.]+) import \(?([\w ,]+|(?<=\()[\w\s,]+))/gm,
  /^\s*use (?=(?:\w+::)*(\w+)::\{([\w\s,]+)\})/gm,
];

/** Corrupts every function of the repository that the prose names, and every name that pasted code imports from it. */
export async function plantNames(clone, row, { pick, everywhere }) {
  const original = (await clone.git("show", `${row.commit}:${row.path}`)).split("\n");
  const prose = proseLines(original);
  const code = original.filter((_, at) => !prose.some(({ index }) => index === at)).join("\n");
  const grep = (...args) => clone.git("grep", ...args).catch(() => "");

  const defined = new Set((await grep("-h", "-o", "-P", FUNCTION, row.parent, "--", ...CODE)).split("\n"));
  const named = prose.flatMap(({ text }) => [...text.matchAll(NAMED)]);
  const calls = new Set(named.filter(([, , call]) => call).map(([, name]) => name));
  const functions = [...new Set(named.map(([, name]) => name))]
    .filter((name) => defined.has(name) && COMPOUND.test(name))
    .map((name) => ({ name, kind: calls.has(name) ? "function, as a call" : "function, by name alone" }));

  const files = (await clone.git("ls-tree", "-r", "-z", "--name-only", row.parent)).split("\0");
  const imported = new Map();
  for (const { name, module } of importsIn(code)) {
    const isModule = (path) =>
      `/${path}`.replace(/(?:\/(?:index|__init__|mod))?\.\w+$/, "").endsWith(`/${module}`);
    const isPackage = (path) => path.endsWith(".go") && posix.basename(posix.dirname(path)) === module;
    const own = files.filter((path) => isModule(path) || isPackage(path)).slice(0, 200);
    // Where the plan's code defines the name too, the corrupted plan would be right.
    const isPasted = new RegExp(String.raw`\b(?:${KEYWORDS}) ${name}\b`).test(code);
    if (own.length === 0 || isPasted || imported.has(name)) continue;
    const definition = String.raw`^(?:export |pub\S* |async )*(?:(?:${KEYWORDS}) )?${name}\b`;
    if (await grep("-l", "-P", definition, row.parent, "--", ...own.map((path) => `:(literal)${path}`)))
      imported.set(name, { name, kind: "imported name" });
  }

  const rewritten = (targets, isRewritten) => {
    const plants = targets.map(({ name, kind }, number) => {
      const { style, wrong } = corrupted(name, number, (styles) => pick(styles, name));
      return { kind, style, name, trace: wrong };
    });
    const wrongOf = new Map(plants.map(({ name, trace }) => [name, trace]));
    const lines = original.map((line, index) =>
      isRewritten(prose.some((other) => other.index === index))
        ? line.replace(
            /(?<![\w/-])\w+(?![\w/-]|::[a-z{]\w*::|\.(?:[jt]sx?|py|rb|go|rs)\b)/g,
            (word) => wrongOf.get(word) ?? word,
          )
        : line,
    );
    return { text: lines.join("\n"), plants: plants.filter(({ name, trace }) => name !== trace) };
  };
  return [
    rewritten(functions, (isProse) => isProse || everywhere),
    rewritten([...imported.values()], (isProse) => !isProse || everywhere),
  ];
}

function importsIn(code) {
  const listed = IMPORTS.flatMap((pattern, index) =>
    [...code.matchAll(pattern)].flatMap(([, first, second]) => {
      const [names, module] = index === 0 ? [first, second] : [second, first.replaceAll(".", "/")];
      return names.split(",").map((name) => ({
        name: /\w*(?=\s*(?:\bas\b.*)?$)/.exec(name.trim().replace(/^type /, ""))[0],
        module,
      }));
    }),
  );
  const members = [...code.replace(/(?:\/\/|# ).*/g, "").matchAll(MEMBER)].map(([, module, go, rust]) => ({
    module,
    name: go ?? rust,
  }));
  return [...listed, ...members].filter(({ name }) => name.length >= 4);
}
