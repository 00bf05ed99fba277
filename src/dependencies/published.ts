import { Installed } from "../repo/installed.ts";
import type { Tree } from "../repo/tree.ts";
import { flatMapAsync, groupBy, memoize, unique } from "../util/collections.ts";
import { closestChoice } from "../util/did-you-mean.ts";
import { isGeneratedPath } from "../util/file-kinds.ts";
import { folderOf } from "../util/paths.ts";
import { clip, decode } from "../util/text.ts";
import type { Downloads } from "./download.ts";
import { type Ecosystem, type Pin, Unavailable } from "./ecosystem.ts";
import { cargo } from "./ecosystems/cargo.ts";
import { go } from "./ecosystems/go.ts";
import { npm } from "./ecosystems/npm.ts";
import { pypi } from "./ecosystems/pypi.ts";

const MAX_LOCKFILES = 50;

/** The ecosystems, by the virtual folder under which a model finds their packages. */
const ECOSYSTEMS = new Map([
  ["~npm", npm],
  ["~pypi", pypi],
  ["~cargo", cargo],
  ["~go", go],
]);

const rootOf = (path: string) => path.split("/")[0] ?? "";

export const isInPackage = (path: string) => ECOSYSTEMS.has(rootOf(path));

interface Located {
  ecosystem: Ecosystem;
  pin: Pin;
  /** The package's part of the path. `written` is the model's spelling, and `exact` adds the version. */
  written: string;
  exact: string;
  /** The other pinned versions that the path could mean. */
  others: string[];
}

/** The packages that a tree's lockfiles pin, as folders such as `~npm/zod`. Each is fetched when it is first read. */
export class PinnedPackages {
  private readonly failures = new Map<string, string>();

  private constructor(
    private readonly tree: Tree,
    private readonly downloads: Downloads,
    private readonly installed: Installed,
    /** The paths of the lockfiles, by their ecosystem's folder. An ecosystem with no lockfile is left out. */
    readonly lockfiles: Map<string, string[]>,
  ) {}

  static async open(tree: Tree, downloads: Downloads, installed: Installed): Promise<PinnedPackages> {
    const paths = await tree.paths();
    const lockfiles = [...ECOSYSTEMS].flatMap(([root, ecosystem]) => {
      const own = paths.filter(
        (path) => ecosystem.lockfiles.test(path) && !isGeneratedPath(`${folderOf(path)}/`),
      );
      const nearest = own.sort((a, b) => a.length - b.length).slice(0, MAX_LOCKFILES);
      return own.length > 0 ? [[root, nearest] as const] : [];
    });
    return new PinnedPackages(tree, downloads, installed, new Map(lockfiles));
  }

  /** Notes for the report on the packages that a model asked for and that could not be fetched. */
  get notes(): string[] {
    return [...groupBy([...this.failures].sort(), ([, cause]) => cause)].map(
      ([cause, same]) =>
        `The source of ${clip(same.map(([name]) => name).join(", "), 300)} was not read: ${cause}.`,
    );
  }

  /** Adds the pinned version to a package's path, without fetching anything. Undefined if the package is not pinned. */
  async exactPathOf(path: string): Promise<string | undefined> {
    const found = await this.locate(path);
    return "pin" in found ? found.exact + path.slice(found.written.length) : undefined;
  }

  /** A path with no version means the newest pinned one. If others are pinned too, this gives a note for the model. */
  async noteOnVersions(path: string): Promise<string> {
    const found = await this.locate(path);
    if (!("pin" in found) || found.others.length === 0) return "";
    return `\n(This is ${found.exact}. The lockfiles also pin ${found.others.join(", ")}, so check which one the code uses.)`;
  }

  /** The path under which a model can read the package of this name, if there is one. */
  async sourceOf(name: string): Promise<string | undefined> {
    for (const root of this.lockfiles.keys()) {
      const found = await this.locate(`${root}/${name}`);
      if (!("pin" in found)) continue;
      const copy = this.copyOf(found);
      if (copy || (await this.open(found.exact)) instanceof Installed) return copy ?? found.exact;
    }
    return undefined;
  }

  /** Opens the package in which a path or a glob starts, and fetches it if needed. */
  async open(path: string): Promise<Installed | { unreadable: string }> {
    const found = await this.locate(path);
    if (!("pin" in found)) return found;
    const { ecosystem, pin, written } = found;
    const copy = this.copyOf(found);
    if (copy) return { unreadable: `is installed. Read it under ${copy}` };
    try {
      const real = await this.downloads.folderOf(ecosystem, pin, this.tree);
      return new Installed(this.tree.store, [{ name: written, real }]);
    } catch (error) {
      const cause = error instanceof Unavailable ? error.message : "its archive could not be unpacked";
      if (!(error instanceof Unavailable) || error.isReported)
        this.failures.set(`${pin.name} ${pin.version}`, cause);
      return { unreadable: `cannot be had (${cause}). Rely on what you know of it, and say so` };
    }
  }

  private copyOf({ ecosystem, pin }: Located): string | undefined {
    const { installed } = this;
    return installed.folders.flatMap(({ name }) => ecosystem.copyIn(name, pin, installed) || [])[0];
  }

  private async locate(path: string): Promise<Located | { unreadable: string }> {
    const root = rootOf(path);
    const [ecosystem, rest] = [ECOSYSTEMS.get(root), path.slice(root.length + 1)];
    const normalise = ecosystem?.normalise ?? String;
    const pins = await this.pinsUnder(root);
    const matches = pins.flatMap((pin) => {
      const name = [`${pin.name}@${pin.version}`, pin.name].find((it) =>
        normalise(`${rest}/`).startsWith(normalise(`${it}/`)),
      );
      return name ? { pin, length: name.length } : [];
    });
    // The longest match wins, because one Go module's path can start with another's.
    const longest = Math.max(...matches.map(({ length }) => length));
    const best = matches.filter(({ length }) => length === longest).map(({ pin }) => pin);
    best.sort((a, b) => b.version.localeCompare(a.version, "en", { numeric: true }));
    const exact = unique(best.map(({ name, version }) => `${root}/${name}@${version}`));
    const pin = best.find(({ source, version }) => source && version === best[0]?.version) ?? best[0];
    if (!ecosystem || !pin || !exact[0]) {
      const meant = closestChoice(
        /^(?:@[^/]*\/)?[^/@]*/.exec(rest)?.[0] ?? "",
        unique(pins.map(({ name }) => name)),
      );
      return {
        unreadable: `is in no package that the base branch's lockfiles pin${meant ? `, though they pin ${meant}` : ""}`,
      };
    }
    return {
      ecosystem,
      pin,
      written: path.slice(0, root.length + 1 + longest),
      exact: exact[0],
      others: exact.slice(1),
    };
  }

  private readonly pinsUnder = memoize((root: string) =>
    flatMapAsync(this.lockfiles.get(root) ?? [], async (path) => {
      const bytes = await this.tree.bytesIfAny(path);
      try {
        return (bytes && (await ECOSYSTEMS.get(root)?.pinsIn(decode(bytes), path, this.tree))) || [];
      } catch {
        this.failures.set(
          `what ${path} pins`,
          "the lockfile is damaged, or in a format that plangate does not know",
        );
        return [];
      }
    }),
  );
}
