import { posix } from "node:path";
import type { Tree } from "../repo/tree.ts";
import { unique } from "../util/collections.ts";
import { InputError, messageOf } from "../util/errors.ts";
import { type Definition, parseDefinition } from "./definition.ts";
import type { Settings } from "./schema.ts";
import { labelOf, type SharedReader, type Source } from "./shared.ts";

export const DEFAULT_DEFINITION = ".agents/agents/plan-reviewer.md";

const normalized = (paths: string[]) => unique(paths.map((path) => posix.join(".", path)));

/** The paths in this repository that may be definitions: those that its config lists, or else the default one. */
export function definitionPaths({ reviewers, reviewersFrom }: Settings): string[] {
  return reviewersFrom ? [] : normalized(reviewers ?? [DEFAULT_DEFINITION]);
}

export interface Definitions {
  definitions: Definition[];
  notes: string[];
  /** Whether the definitions were read from another repository. */
  areShared?: boolean;
}

/** A repository from which definitions are read. */
interface Place {
  label: string;
  read(path: string): Promise<Uint8Array | undefined>;
  parse(path: string, bytes: Uint8Array): Definition;
  isShared: boolean;
}

/**
 * Reads the definitions that the nearest config lists, from that config's repository. If no config lists any, this
 * reads the default file from the nearest repository that has it.
 */
export async function definitionsIn(
  tree: Tree,
  { reviewers, reviewersFrom, shared = [] }: Settings,
  reader: SharedReader,
): Promise<Definitions> {
  if (reviewers)
    return listedIn(reviewersFrom ? sharedPlace(reviewersFrom, reader) : ownPlace(tree), reviewers);
  const notes: string[] = [];
  for (const place of [ownPlace(tree), ...shared.map((source) => sharedPlace(source, reader))]) {
    const bytes = await place.read(DEFAULT_DEFINITION);
    try {
      const definition = bytes && place.parse(DEFAULT_DEFINITION, bytes);
      if (definition && !definition.isCaller)
        return { definitions: [definition], notes, areShared: place.isShared };
    } catch (error) {
      // A file that the config does not list may be another tool's, and must not stop the review.
      notes.push(`${messageOf(error)} It was not used.`);
    }
  }
  return { definitions: [], notes };
}

async function listedIn(place: Place, paths: string[]): Promise<Definitions> {
  const definitions: Definition[] = [];
  for (const path of normalized(paths)) {
    const bytes = await place.read(path);
    if (!bytes)
      throw new InputError(
        `The reviewer ${path} is not a file in ${place.label}. Add it there, or correct "reviewers" in ${place.isShared ? "that repository's" : "the"} config.`,
      );
    const definition = place.parse(path, bytes);
    if (!definition.isCaller) definitions.push(definition);
  }
  return { definitions, notes: [], areShared: place.isShared && definitions.length > 0 };
}

const ownPlace = (tree: Tree): Place => ({
  label: tree.label,
  // One file is often linked into the folders of several agent tools.
  read: (path) => tree.bytesThroughLinks(path),
  parse: (path, bytes) => parseDefinition({ path, bytes }),
  isShared: false,
});

function sharedPlace({ owner, repo, ref }: Source, reader: SharedReader): Place {
  return {
    label: labelOf({ owner, repo, ref }),
    read: (path) => reader.read({ owner, repo, ref, path }),
    // The path has no ref, so that a review is reused where a new tag leaves the definition as it was.
    parse: (path, bytes) =>
      parseDefinition({ path: `${owner}/${repo}/${path}`, bytes }, labelOf({ owner, repo, ref, path })),
    isShared: true,
  };
}
