import { posix } from "node:path";
import DataLoader from "dataloader";
import type { Plan } from "../plan/plan.ts";
import { planIn } from "../plan/read.ts";
import { search } from "../repo/search.ts";
import type { Tree } from "../repo/tree.ts";
import { flatMapAsync, groupBy, memoize, unique } from "../util/collections.ts";
import { isProse } from "../util/file-kinds.ts";

interface Sibling {
  path: string;
  plan: Plan;
}

const MAX_READ = 25;

const parsed = memoize((tree: Tree) =>
  memoize(async (path: string): Promise<Sibling[]> => {
    const plan = planIn(await tree.bytesIfAny(path));
    return plan ? [{ path, plan }] : [];
  }),
);

/** The other plans and the design documents around a plan, which may create what it builds on. */
export class Siblings {
  readonly includes: (path: string) => boolean;
  private readonly mentions: DataLoader<string, string[]>;

  constructor(
    private readonly tree: Tree,
    planPath: string,
    isPlan: (path: string) => boolean,
  ) {
    const folder = posix.dirname(planPath);
    // Phases and changes usually have a folder each, side by side.
    const parent = posix.dirname(folder);
    const isNear = (path: string) =>
      posix.dirname(path) === folder || (parent !== "." && posix.dirname(posix.dirname(path)) === parent);
    this.includes = (path) => path !== planPath && isProse(path) && (isNear(path) || isPlan(path));
    const closeness = (path: string) => Number(posix.dirname(path) === folder);

    this.mentions = new DataLoader(async (names) => {
      const within = ["*.md", "*.mdx", "*.markdown"];
      const { hits } = await search(tree, { patterns: names, syntax: "literal", onlyMatch: true, within });
      const byName = groupBy(
        hits.filter(({ path }) => this.includes(path)),
        ({ text }) => text,
      );
      return names.map((name) => {
        // Of two names that overlap, grep reports only the longer.
        const paths = [...byName]
          .flatMap(([text, found]) => (text.includes(name) ? found : []))
          .map(({ path }) => path);
        return unique(paths)
          .reverse()
          .sort((a, b) => closeness(b) - closeness(a));
      });
    });
  }

  async mentioning(name: string): Promise<Sibling[]> {
    const paths = (await this.mentions.load(name)).slice(0, MAX_READ);
    return flatMapAsync(paths, parsed(this.tree));
  }
}
