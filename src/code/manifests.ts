import type { Tree } from "../repo/tree.ts";
import { flatMapAsync, memoize } from "../util/collections.ts";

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
      (it) => isManifest.test(it) && !/node_modules\/|testdata\//.test(it),
    );
    return flatMapAsync(paths, async (path) => {
      const lines = await tree.lines(path);
      return [{ path, ...(lines ? parse(lines) : { names: [], isIncomplete: true }) }];
    });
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

/** Captures the package's name in a `package.json`, `Cargo.toml` or `go.mod`. */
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
