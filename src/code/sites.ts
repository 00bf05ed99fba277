import type { Hit } from "../repo/search.ts";
import { namesDefinedIn } from "../util/definitions.ts";
import { isGeneratedPath, isProse, isTest } from "../util/file-kinds.ts";
import type { Code } from "./code.ts";
import { functionStart } from "./syntax.ts";

/** Also one name on a line of a long import or export list. */
export const IMPORT = /^(?:import|from|use|require)\b|^["']?\w+["']?,$/;
export const COMMENT = /^(?:\/\/|#(?!\[)|\/?\*|<!--|--)/;

/** A line on which a name occurs. */
export interface Site extends Hit {
  /** The function that it is in. */
  within?: string;
  inTest: boolean;
}

/** The lines of the project's own code and tests among the hits. */
export function sitesOf(hits: Hit[], code: Code): Promise<Site[]> {
  const byLine = new Map(
    hits
      .filter(({ path }) => !isProse(path) && !isGeneratedPath(path))
      .map((hit) => [`${hit.path}:${hit.line}`, hit]),
  );
  return Promise.all(
    [...byLine.values()].map(async ({ path, line }) => {
      const lines = (await code.lines(path)) ?? [];
      const opening = lines[functionStart(lines, line - 1, 400) ?? -1];
      return {
        path,
        line,
        text: lines[line - 1]?.trim() ?? "",
        within: opening && namesDefinedIn(opening)[0],
        inTest: isTest(path) || isInTestModule(lines, line),
      };
    }),
  );
}

/** Rust keeps tests in the file that they test. */
function isInTestModule(lines: string[], line: number): boolean {
  const start = lines.findLastIndex((text, index) => index < line && text.startsWith("#[cfg(test)]"));
  return start >= 0 && !lines.slice(start + 1, line - 1).some((text) => /^(?:\}|\w.*;)/.test(text));
}
