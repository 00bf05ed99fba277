import { escapeRegExp } from "./text.ts";

// Tells definitions from uses by what a line looks like, in any programming language.

const KEYWORD =
  "def|defp|fn|func|fun|function\\*?|class|struct|enum|trait|interface|protocol|type|typealias|module|mod|object|const|let|var|val|static|case|table|macro_rules!|#define";

const DEFINITION = new RegExp(
  [
    // func (c *Cart) Total, def self.total, let mut total
    String.raw`(?<!\w)(?:${KEYWORD})\s+(?!\w+(?:::|\.[A-Z]))(?:\([^()]*\)\s*|self\.|mut\s+|<[^<>]*>\s*)?(\w+)`,
    // total(items) {, public int total(
    String.raw`^(?!\s*(?:match|if|while|for)\b)\s*(?:[\w<>[\],*&?]+\s+){0,5}(?!if\b|for\b|while\b|switch\b|catch\b)(\w+)\s*\([^()]*\)\s*(?::[^={]{1,80})?\{`,
    // TOTAL = …
    String.raw`^(\w+)\s*(?::(?!:)[^=]{1,80})?=(?![=>])`,
  ].join("|"),
  "g",
);

export function namesDefinedIn(line: string): string[] {
  if (line.length > 400) return [];
  return [...line.matchAll(DEFINITION)].flatMap(([, ...names]) => names.find(Boolean) ?? []);
}

/** A name after one of these words is being used. After any other word, such as a type, it may be a definition. */
const USES =
  "await|return|new|yield|throw|raise|else|(?:el)?if|not|and|or|in|go|defer|try|do|then|with|assert|for|while|match";

/** Each pattern is tested on a line in which `§` has replaced the name. */
const POSSIBLE_DEFINITIONS = [
  // total: number, "total": …, int total = 0
  /(?<!(?:->|[:?]|\b(?:if|in|is|as|case))\s+)§["']?\??\s*(?::(?!:)|=(?![=>])|<-)/,
  // A constant in a Go block
  /^\s*§\s+[\w.*[\]]+\s*=/,
  // export { total }, attr_reader :total
  /\b(?:export|exports|as|attr_\w+|scope)\b[^()]*§/,
  // Money total(, List<Item> *total(
  new RegExp(String.raw`^[^=]*[\w>\]*&](?<!\b(?:${USES}))\s+[*&]?(?:\w+::)*§\s*[(<]`),
  // fun Cart.total(, (defn total, and in C a name whose type is on the line above
  /\b(?:def\w*|fn|fun|func|function|sub|proc)\s[^(=]*§|^§\(\s*(?:\w+\s+[*\w]|void\b)/,
  // A method of a class or an interface, which opens its line
  /^[\s+]*§(?:[(<].*(?:\)[^()]*\{|\()|\(.*\):.*|\(.*\) ?[\w*([].*|\()\s*$/,
];

/** Accepts more forms than `namesDefinedIn`. Use it where a missed definition would cause a false finding. */
export function mayDefine(line: string, name: string): boolean {
  if (/^\s*(?:(?:import|from|use)\b|\/\/|# )/.test(line)) return false;
  const marked = line.slice(0, 400).replace(new RegExp(String.raw`\b${escapeRegExp(name)}\b`), "§");
  const isEnumMember = /^[A-Z]/.test(name) && /^\s*§,?\s*$/.test(marked);
  return (
    isEnumMember || namesDefinedIn(line).includes(name) || POSSIBLE_DEFINITIONS.some((it) => it.test(marked))
  );
}
