const COMMENT_OR_STRING =
  /(?<![^\s;,)])(?:\/\*.*?(?:\*\/|$)|<!--.*?(?:-->|$)|(?:#|--\s)[^\n]*)|(?<![:\\])\/\/[^\n]*|("""|''').*?\1|`(?:\\.|[^`\\])*`|(["'])(?:\\.|(?!\2)[^\\\n])*\2/gs;

/**
 * Blanks out comments, and strings that contain whitespace, while keeping the number of lines. The later lines of a
 * multi-line string are indented deeply, so that they do not seem to end the enclosing block.
 */
export function withoutProse(lines: string[]): string[] {
  const emptied = (found: string) => {
    const isString = /^["'`]/.test(found);
    if (isString && !/\s/.test(found)) return found;
    const parts = found.split("\n").map(() => (isString ? '""' : ""));
    return parts.join(isString ? "\n".padEnd(100) : "\n");
  };
  return lines.join("\n").replace(COMMENT_OR_STRING, emptied).split("\n");
}
