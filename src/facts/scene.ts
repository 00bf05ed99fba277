import { posix } from "node:path";
import DataLoader from "dataloader";
import { memoize, once } from "../collections.ts";
import type { Plan, Reference } from "../plan/plan.ts";
import { ignoredAmong } from "../repo/ignored.ts";
import type { Tree } from "../repo/tree.ts";
import { PathIndex } from "./path-index.ts";
import { Products } from "./products.ts";
import type { Siblings } from "./siblings.ts";
import { Words } from "./words.ts";

export interface Subject {
  plan: Plan;
  planPath: string;
  siblings: Siblings;
}

/** A plan held against one tree: all that a rule may ask about. */
export class Scene {
  readonly plan: Plan;
  readonly planPath: string;
  readonly siblings: Siblings;
  readonly products: Products;
  readonly words: Words;

  private constructor(
    { plan, planPath, siblings }: Subject,
    readonly tree: Tree,
    readonly index: PathIndex,
  ) {
    this.plan = plan;
    this.planPath = planPath;
    this.siblings = siblings;
    this.products = Products.of(plan);
    this.words = new Words(tree);
  }

  /** Looks up the symbols among `references` in one search, before the rules ask for them one by one. */
  static async open(subject: Subject, tree: Tree, references: Reference[]): Promise<Scene> {
    const scene = new Scene(subject, tree, await PathIndex.of(tree));
    const names = references.flatMap((reference) =>
      reference.kind === "symbol" && reference.intent !== "creates" ? [reference.name] : [],
    );
    await Promise.all(names.map((name) => scene.words.occurrences(name)));
    return scene;
  }

  readonly resolve = memoize((written: string) => this.index.resolve(written, posix.dirname(this.planPath)));

  filesAt(written: string): string[] {
    return this.resolve(written).filter((path) => this.index.files.has(path));
  }

  readonly lines = memoize((path: string) => this.tree.lines(path));

  isIgnored(path: string): Promise<boolean> {
    return this.ignored.load(path);
  }

  private readonly ignored = new DataLoader(async (paths: readonly string[]) => {
    // Git refuses the whole batch over one path that leaves the tree or enters a submodule.
    const askable = paths.filter(
      (path) => !/^(?:\/|\.\.|$)/.test(posix.normalize(path)) && !this.opaqueParentOf(path),
    );
    const ignored = await ignoredAmong(this.tree, askable);
    return paths.map((path) => ignored.has(path));
  });

  opaqueParentOf(path: string): string | undefined {
    return this.index.opaque.find((parent) => `${path}/`.startsWith(`${parent}/`));
  }

  /** The files that `plan` says it creates, and that are there already. */
  progressOf(plan: Plan): { promised: number; present: number } {
    const files = Products.of(plan).paths.filter(
      ({ certainty, shape, subject }) => certainty === "stated" && shape === "file" && subject.includes("/"),
    );
    const promised = new Set(files.map(({ subject }) => subject));
    return {
      promised: promised.size,
      present: [...promised].filter((path) => this.resolve(path).length > 0).length,
    };
  }

  /** Whether the tree seems to hold the plan's own implementation, as when the plan is committed late. */
  readonly isImplemented = once(() => {
    const { promised, present } = this.progressOf(this.plan);
    return present >= 2 && present / promised > 0.5;
  });
}
