import type { Hit } from "../repo/search.ts";
import { flatMapAsync } from "../util/collections.ts";
import { namesDefinedIn } from "../util/definitions.ts";
import { isGeneratedPath, isProse, isTest } from "../util/file-kinds.ts";
import type { Code } from "./code.ts";
import { functionStart } from "./syntax.ts";

/** Matches an import, or a line such as `total,` in a long import or export list. */
export const IMPORT = /^(?:import|from|use|require)\b|^["']?\w+["']?,$/;
export const COMMENT = /^(?:\/\/|#(?!\[)|\/?\*|<!--|--)/;

/** A line on which a name occurs. */
export interface Site extends Hit {
  /** The name of the function that contains the line. */
  within?: string;
  inTest: boolean;
}

/** The lines of the project's own code and tests among the hits. */
export function sitesOf(hits: Hit[], code: Code): Promise<Site[]> {
  const own = hits.filter(({ path }) => !isProse(path) && !isGeneratedPath(path));
  const byLine = new Map(own.map((hit) => [`${hit.path}:${hit.line}`, hit]));
  return flatMapAsync(byLine.values(), async ({ path, line }) => {
    const lines = (await code.lines(path)) ?? [];
    const [within] = namesDefinedIn(lines[functionStart(lines, line - 1, 400) ?? -1] ?? "");
    const inTest = isTest(path) || isInTestModule(lines, line);
    return [{ path, line, text: lines[line - 1]?.trim() ?? "", within, inTest }];
  });
}

/** Rust keeps tests in the file that they test. */
function isInTestModule(lines: string[], line: number): boolean {
  const start = lines.findLastIndex((text, index) => index < line && text.startsWith("#[cfg(test)]"));
  return start >= 0 && !lines.slice(start + 1, line - 1).some((text) => /^(?:\}|\w.*;)/.test(text));
}
