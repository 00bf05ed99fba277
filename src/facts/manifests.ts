import type { Tree } from "../repo/tree.ts";
import { memoize } from "../util/collections.ts";
import { folderOf, nameOf } from "../util/paths.ts";

interface Manifest {
  path: string;
  /** Script names or make targets. */
  names: string[];
  /** There may be more names: some come from elsewhere, or the file could not be read. */
  isIncomplete: boolean;
}

function manifests(isManifest: RegExp, parse: (lines: string[]) => Omit<Manifest, "path">) {
  return memoize(async (tree: Tree): Promise<Manifest[]> => {
    const paths = (await tree.paths()).filter(
      (path) => isManifest.test(path) && !path.includes("node_modules/"),
    );
    return Promise.all(
      paths.map(async (path) => {
        const lines = await tree.lines(path);
        return { path, ...(lines ? parse(lines) : { names: [], isIncomplete: true }) };
      }),
    );
  });
}

export const packageScripts = manifests(/(?:^|\/)package\.json$/, (lines) => {
  try {
    return { names: Object.keys(JSON.parse(lines.join("\n")).scripts ?? {}), isIncomplete: false };
  } catch {
    return { names: [], isIncomplete: true };
  }
});

export const makeTargets = manifests(/(?:^|\/)(?:GNUm|[Mm])akefile$|\.mk$/, (lines) => {
  const targets = lines.flatMap(
    (line) => /^([^\s:=#][^:=#]*):(?![=:]=?\s|=)/.exec(line)?.[1]?.trim().split(/\s+/) ?? [],
  );
  return {
    names: targets.filter((target) => /^\w[\w:./-]*$/.test(target)),
    // Computed targets and included files may define any name.
    isIncomplete:
      targets.some((target) => /^\$|^[\w-]*%[\w-]*$/.test(target)) ||
      lines.some((line) => /^-?include\s(?!.*\.env)/.test(line)),
  };
});

const PACKAGE_NAME = /^(?:\{?\s{0,4}"name": ?"([^"]+)"|name ?= ?"([^"]+)"|module (\S+))/m;

/** The repository's own npm packages, Rust crates and Go modules. */
export const packagesIn = memoize(async (tree: Tree) => {
  const named = await packageNames(tree);
  return named.flatMap(({ path, names }) => names.map((name) => ({ path, name })));
});

const packageNames = manifests(/(?:^|\/)(?:package\.json|Cargo\.toml|go\.mod)$/, (lines) => ({
  names: PACKAGE_NAME.exec(lines.join("\n"))?.slice(1).filter(Boolean) ?? [],
  isIncomplete: false,
}));

/** `"zod": "^4"`, `httpx>=0.2`, `serde = "1"`, `gem "rails"`, `example.org/x/log v1`, `"io.ktor:ktor-core:3"` */
const REQUIREMENT =
  /^\s*(?!"?(?:version|edition|node|npm|python|go|[\w-]*-(?:version|python))\b)["']?([@\w./-]+)(?:": "[~^>]?\d|(?:\[\w+\])?[=<>~]=|\s+= (?:"\d|\{)| v\d|$)|\bgem ["']([\w-]+)|["'][\w.]+:([\w-]+):|\.package\(.*\/([\w-]+)|<artifactId>([\w-]+)/;

const requirements = manifests(
  /(?:^|\/)(?:package\.json|Cargo\.toml|go\.mod|pyproject\.toml|requirements[\w-]*\.txt|Gemfile|build\.gradle(?:\.kts)?|libs\.versions\.toml|pom\.xml|Package\.swift|composer\.json)$/,
  (lines) => ({
    names: lines
      .flatMap((line) => line.split(/[{[,] ?(?=")/))
      .flatMap((line) => REQUIREMENT.exec(line)?.slice(1).find(Boolean) ?? []),
    isIncomplete: false,
  }),
);

/** The libraries that the repository declares, as a plan would call them. */
export const dependenciesIn = memoize(async (tree: Tree) => {
  const names = (await requirements(tree)).flatMap((manifest) => manifest.names);
  return new Set(
    names.map((name) => (name.startsWith("@") ? folderOf(name).slice(1) : nameOf(name)).toLowerCase()),
  );
});
