import { posix } from "node:path";
import type { Tree } from "../repo/tree.ts";
import { unique } from "../util/collections.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { type Definition, parseDefinition } from "./definition.ts";
import type { Settings } from "./schema.ts";

export const DEFAULT_DEFINITION = ".agents/agents/plan-reviewer.md";

/** The definitions that the config lists, or else the usual file if there is one. */
export function definitionPaths({ reviewers }: Settings): string[] {
  return unique((reviewers ?? [DEFAULT_DEFINITION]).map((path) => posix.join(".", path)));
}

export interface Definitions {
  definitions: Definition[];
  notes: string[];
}

export async function definitionsIn(tree: Tree, settings: Settings): Promise<Definitions> {
  const found: Definitions = { definitions: [], notes: [] };
  for (const path of definitionPaths(settings)) {
    // One file is often linked into the folders of several agent tools.
    const bytes = await tree.bytesThroughLinks(path);
    if (!bytes && settings.reviewers) {
      throw new InputError(
        `The reviewer ${path} is not a file in ${tree.label}. Add it there, or correct "reviewers" in the config.`,
      );
    }
    try {
      const definition = bytes && parseDefinition({ path, bytes });
      if (definition && !definition.isCaller) found.definitions.push(definition);
    } catch (error) {
      // A file that the config does not list may be another tool's, and must not stop the review.
      if (settings.reviewers) throw error;
      found.notes.push(`${messageOf(error)} It was not used.`);
    }
  }
  return found;
}
