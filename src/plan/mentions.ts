import { hasKnownExtension } from "../util/file-kinds.ts";
import { nameOf } from "../util/paths.ts";
import type { PathReference, Range } from "./plan.ts";
import { OTHER_LETTERS } from "./vocabulary.ts";

export interface ParsedPath {
  kind: "path";
  path: string;
  shape: PathReference["shape"];
  ranges: Range[];
  /** The `test_total` of `test_cart.py::test_total`. */
  member?: string;
}

export interface ParsedSymbol {
  kind: "symbol";
  name: string;
  owner?: string;
  isCall: boolean;
  isSignature: boolean;
}

const MAX_LENGTH = 300;
/** Matches "20", "20-31", "L20 to L31" or "~20". */
const RANGE = String.raw`~?L?(\d{1,7})(?:\s*(?:[-–—~]|\.\.|to|through|到|至)\s*~?L?(\d{1,7}))?`;
/** Matches the ":20-31" or "#L20" at the end of a path. */
const LINE_SUFFIX = /(?::\s?~?L?|#L)(\d[\d\s,/:L~–—-]*)\+?$/;
/** Matches text that has only characters which are usual in paths. */
const PATH = new RegExp(String.raw`^[\w${OTHER_LETTERS}\-./@+()[\]$=]+$`);
/** Matches well-known file names that have no extension. */
const PLAIN_NAMES =
  /^(?:Makefile|Dockerfile|Gemfile|Rakefile|Procfile|Justfile|LICENSE|CODEOWNERS|\.[a-z]+(?:ignore|rc|attributes|config))$/;
/** Matches a path that is a template, such as "path/to/x.ts", "YYYY-MM-DD.md" or "src/.../a.ts". */
const PLACEHOLDER =
  /\.\.\.|^\$|(?:^|\/)path\/to\/|YYYY|X{2,}|N{3,}|(?:^|[/_-])[NX][/_.-]|\[[^\]]*\][^/.\]]|[^/[]\[/;
/** Matches a template for several names, such as `getXxxTemplate`. */
const NAME_PATTERN = /(?:[a-z]Xxx|(?:^|_)xxx)(?![a-z\d])/;
/** Matches the keywords before a declared name, such as "export async function " or "func (c *Cart) ". */
const KEYWORDS =
  /^(?:(?:export|pub\S*|private|public|static|async|def|fn|func|fun|function|class) )+(?:\([^()]*\) )?/;
/** Splits `Cart.total(items): number` into the owner, the name, the parameters and what follows them. */
const SYMBOL =
  /^(?:([A-Za-z_][\w.:]*?)(?:\.|#|::|->))?([A-Za-z_]\w*)[?!]?(?:(?:<[^()]*>)?\((.*?)\)((?::| ).*)?)?$/;

/** What a mention names, judged by its spelling alone. */
export function parseMention(mention: string): ParsedPath | ParsedSymbol | undefined {
  if (mention.length > MAX_LENGTH) return undefined;
  const text = /^\[[^\]]*\]\((.+)\)$/.exec(mention)?.[1] ?? mention;
  return parsePath(text) ?? parseSymbol(text);
}

export function rangesIn(text: string): Range[] {
  // In `cart.ts:42:7` the second number is a column.
  const matches = [...text.replace(/(\d):\d+/g, "$1").matchAll(new RegExp(RANGE, "g"))];
  return matches.map(([, from, to = from]) => ({
    start: Number(from),
    end: Math.max(Number(from), Number(to)),
  }));
}

/** Matches a citation in prose: "lines 20-31", "around line 40", "L42" or "第 5 行". */
export const LINES_IN_PROSE = new RegExp(
  String.raw`(?:(?<![\w-])lines?:?\s{0,3}|(?<![\w-])(?<!\ban? )(?=L\d{2,}|L\d-L?\d))${RANGE}(?:(?:\s*,|,?\s+and)\s*${RANGE}){0,20}(?![\w%]|\.\d)|第\s*${RANGE}\s*行`,
  "gi",
);

export function parsePath(text: string): ParsedPath | undefined {
  const lines = LINE_SUFFIX.exec(text);
  const [, written = "", member] =
    /^(.*?)(?:(?:::?|#)([A-Za-z_][\w:.-]*)(?:\(\))?)?$/s.exec(text.slice(0, lines?.index)) ?? [];
  const path = written
    .replace(/\\+/g, "/")
    .replace(/^(?:file:\/\/)?\/?(?:[A-Za-z]:)?\//, "/")
    // "@path" pulls a file into an agent's context; "@scope/name" is a package.
    .replace(/^@(?=\.|.*\.\w+$)(?!\/)/, "")
    .replace(/^(?:\.\/)+|(?<=\/)\*\*?$/g, "");
  if (!PATH.test(path) || PLACEHOLDER.test(path) || path.startsWith("@") || path.includes("//"))
    return undefined;
  const shape = shapeOf(path);
  if (!shape || (member && shape !== "file")) return undefined;
  const name = member && /^[\w:]+$/.test(member) ? member.split(":").at(-1) : undefined;
  const ranges = rangesIn(lines?.[1] ?? "");
  return { kind: "path", path: path.replace(/\/$/, ""), shape, ranges, member: name };
}

function shapeOf(path: string): ParsedPath["shape"] | undefined {
  if (!/[a-z\u00c0-\uffff]/i.test(path) || path.endsWith(")")) return undefined;
  if (path.endsWith("/")) return "folder";
  const name = nameOf(path);
  // A bare suffix, such as `.d.ts` or `_test.go`, names a kind of file.
  if (/^(?:\.(?:d|test|spec|module)|[_-](?:test|spec))\.\w+$/.test(path)) return undefined;
  if (hasKnownExtension(name) || PLAIN_NAMES.test(name)) return "file";
  return path.includes("/") ? "unknown" : undefined;
}

function parseSymbol(text: string): ParsedSymbol | undefined {
  const bare = text.replace(KEYWORDS, "").replace(/^\(\*?(\w+)\)\./, "$1.");
  const [, qualifier, name, parameters, result] = SYMBOL.exec(bare) ?? [];
  // The last pattern rejects a commit message such as `feat(cart): add tax (EU)`.
  if (!name || name.length < 3 || NAME_PATTERN.test(name) || /^[a-z]+\([\w-]+\)!?: \w+ \w/.test(bare))
    return undefined;
  const owner =
    qualifier
      ?.split(/[.:]+/)
      .at(-1)
      ?.replace(/^(?:self|this)$/, "") || undefined;
  const isSignature =
    KEYWORDS.test(text) || result !== undefined || /\w(?:\??:| [\w*[&])/.test(parameters ?? "");
  return { kind: "symbol", name, owner, isSignature, isCall: isSignature || parameters !== undefined };
}
