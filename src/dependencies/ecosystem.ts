import type { Installed } from "../repo/installed.ts";
import type { Tree } from "../repo/tree.ts";

/** One version of a package, as a lockfile has it. */
export interface Pin {
  name: string;
  version: string;
  /** Where the lockfile says that it comes from. Some formats do not say. */
  source?: string;
  /** The archive must have one of these, if there are any: `sha512-BASE64`, `sha256:HEX`, or Go's `h1:BASE64`. */
  hashes: string[];
}

/** The ecosystem's own program, in an empty folder. */
export interface Client {
  folder: string;
  /** What it gets of the user's environment. */
  env: Record<string, string>;
  /** Gives its output, and throws if it fails. */
  run(args: string[], env?: Record<string, string>): Promise<string>;
}

export interface Archive {
  path: string;
  format: "tar" | "zip";
  /** How many folders lie above the package's files. */
  depth: number;
  /** Set if the client has hashed it. */
  hash?: string;
}

/** All that plangate knows of a package manager. */
export interface Ecosystem {
  program: string;
  /** The variables that set its registry. None of them holds a credential of its own. */
  variables: RegExp;
  lockfiles: RegExp;
  pinsIn(text: string, path: string, tree: Tree): Pin[] | Promise<Pin[]>;
  /** Matches `NAME@VERSION` only if the client cannot take it for an option, a path or a URL. */
  spec: RegExp;
  /** The same for all spellings of one name, and of the same length. */
  normalise?(name: string): string;
  /** Where this very version lies in a folder of installed dependencies, if it does. */
  copyIn(folder: string, pin: Pin, installed: Installed): string | false;
  publicRegistry: RegExp;
  /** The registry that the client would ask, if that is its default and it asks no other. Throws if the user has marked the package private. */
  registryFor?(pin: Pin, client: Client): Promise<string | undefined>;
  /** For lockfiles that name no source: where a repository sets up private packages, and which ones a line covers. */
  privacy?: { files: string[]; pattern: string; covers(line: string, pin: Pin): boolean };
  download(pin: Pin, client: Client): Promise<Archive>;
}

/** Why a package's source cannot be had. `isNoted` marks a cause that the user can mend, which the report gives. */
export class Unavailable extends Error {
  constructor(
    message: string,
    readonly isNoted = false,
  ) {
    super(message);
  }
}

/** Where a project's builds are set up. */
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
