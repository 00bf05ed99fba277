const KEYWORD =
  "def|defp|fn|func|fun|function\\*?|class|struct|enum|trait|interface|protocol|type|typealias|module|mod|object|const|let|var|val|static|case|table|macro_rules!|#define";

const DEFINITION = new RegExp(
  [
    // func (c *Cart) Total, def self.total, let mut total
    String.raw`(?<!\w)(?:${KEYWORD})\s+(?!\w+(?:::|\.[A-Z]))(?:\([^()]*\)\s*|self\.|mut\s+|<[^<>]*>\s*)?(\w+)`,
    // total(items) {, public int total(
    String.raw`^\s*(?:[\w<>[\],*&?]+\s+){0,5}(?!if\b|for\b|while\b|switch\b|catch\b)(\w+)\s*\([^()]*\)\s*(?::[^={]{1,80})?\{`,
    // TOTAL = …
    String.raw`^(\w+)\s*(?::(?!:)[^=]{1,80})?=(?![=>])`,
  ].join("|"),
  "g",
);

/** The names that a line of code defines. A guess from keywords that most languages share. */
export function namesDefinedIn(line: string): string[] {
  if (line.length > 400) return [];
  return [...line.matchAll(DEFINITION)].flatMap(([, ...names]) => names.find(Boolean) ?? []);
}
