import type { Definition } from "../../config/definition.ts";
import type { Codebase } from "../evidence/codebase.ts";
import { readTool } from "./read.ts";
import { globTool, grepTool } from "./search.ts";
import type { Tool } from "./tool.ts";

/** Each tool, and its names in other agents' definitions, such as `Read`, `read_file` or `search/codebase`. */
const TOOLS = [
  { create: readTool, names: /(?:^|\/)(?:read|read_?file|read_many_files|view|codebase)$/i },
  {
    create: grepTool,
    names:
      /(?:^|\/)(?:grep|(?:grep|code|text)_?search|search|search_files|search_file_content|codebase|(?:find[_-]?)?references|usages)$/i,
  },
  {
    create: globTool,
    names: /(?:^|\/)(?:glob|ls|list|list_?(?:dir|directory|files)|file_?search|find_files|search|codebase)$/i,
  },
];

const isOffered = (name: string) => TOOLS.some(({ names }) => names.test(name));

/**
 * The read-only tools that a definition allows. A list of only unknown tools is ignored. `opened` collects the files
 * that the tools show.
 */
export function toolsFor(codebase: Codebase, definition?: Definition, opened?: Set<string>): Tool[] {
  const { tools, withoutTools = [] } = definition ?? {};
  const wanted = tools?.length === 0 || tools?.some(isOffered) ? tools : undefined;
  return TOOLS.filter(({ names }) => {
    const isIn = (list: string[]) => list.some((name) => names.test(name));
    return (!wanted || isIn(wanted)) && !isIn(withoutTools);
  }).map(({ create }) => create(codebase, opened));
}

export function toolsNotOffered({ tools = [] }: Definition): string[] {
  return tools.filter((name) => !isOffered(name));
}
