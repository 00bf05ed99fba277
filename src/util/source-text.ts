const COMMENT_OR_STRING =
  /(?<![^\s;,)])(?:\/\*.*?(?:\*\/|$)|<!--.*?(?:-->|$)|(?:#|--\s)[^\n]*)|(?<![:\\])\/\/[^\n]*|("""|''').*?\1|`(?:\\.|[^`\\])*`|(["'])(?:\\.|(?!\2)[^\\\n])*\2/gs;

/** The same lines without comments, or strings of several words. Each further line of such a string is indented. */
export function withoutProse(lines: string[]): string[] {
  const emptied = (found: string) => {
    const isString = /^["'`]/.test(found);
    if (isString && !/\s/.test(found)) return found;
    const parts = found.split("\n").map(() => (isString ? '""' : ""));
    return parts.join(isString ? "\n".padEnd(100) : "\n");
  };
  return lines.join("\n").replace(COMMENT_OR_STRING, emptied).split("\n");
}
