import type { Installed } from "../repo/installed.ts";
import type { Tree } from "../repo/tree.ts";

/** One version of a package, as a lockfile has it. */
export interface Pin {
  name: string;
  version: string;
  /** The registry or URL that the lockfile gives for the package. Some formats give none. */
  source?: string;
  /** If there are any, the archive must match one. The forms are `sha512-BASE64`, `sha256:HEX` and Go's `h1:BASE64`. */
  hashes: string[];
}

/** A package manager's own program, set up to run in an empty folder. */
export interface Client {
  folder: string;
  /** The part of the user's environment that the program gets. */
  env: Record<string, string>;
  /** Runs the program and returns its stdout. Throws if the program fails. */
  run(args: string[], env?: Record<string, string>): Promise<string>;
}

export interface Archive {
  path: string;
  format: "tar" | "zip";
  /** How many leading folders to strip from the archive's paths. */
  depth: number;
  /** The archive's hash, if the client has computed it. */
  hash?: string;
}

/** Describes a package manager. */
export interface Ecosystem {
  program: string;
  /** Matches the environment variables that configure the registry. None of them is meant for a credential. */
  variables: RegExp;
  lockfiles: RegExp;
  pinsIn(text: string, path: string, tree: Tree): Pin[] | Promise<Pin[]>;
  /** Matches `NAME@VERSION` only if the client cannot take it for an option, a path or a URL. */
  spec: RegExp;
  /** Maps all spellings of a package's name to one. It must keep the name's length. */
  normalise?(name: string): string;
  /** The path of exactly this version in a folder of installed dependencies, or false if it is not there. */
  copyIn(folder: string, pin: Pin, installed: Installed): string | false;
  publicRegistry: RegExp;
  /**
   * The one registry that the client would ask, or undefined if that is not known. Throws if the user's settings mark
   * the package as private.
   */
  registryFor?(pin: Pin, client: Client): Promise<string | undefined>;
  /**
   * Detects private packages when a lockfile names no source. `pattern` finds the lines in `files` that configure a
   * private registry, and `covers` says whether such a line applies to a package.
   */
  privacy?: { files: string[]; pattern: string; covers(line: string, pin: Pin): boolean };
  download(pin: Pin, client: Client): Promise<Archive>;
}

/** Why a package cannot be fetched. With `isReported`, the user can fix the cause, so the report shows it. */
export class Unavailable extends Error {
  constructor(
    message: string,
    readonly isReported = false,
  ) {
    super(message);
  }
}

/** The files in which a project's builds may configure a registry. */
export const BUILD_FILES = [
  ".github",
  ".circleci",
  ".buildkite",
  "*-ci.yml",
  "*pipelines.yml",
  "*Jenkinsfile",
  "*Dockerfile*",
  "*Makefile",
  "*.envrc",
  "*.sh",
];
