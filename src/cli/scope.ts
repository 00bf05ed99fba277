import { Checkout } from "../repo/checkout.ts";
import { Store } from "../repo/store.ts";
import type { Tree } from "../repo/tree.ts";
import { InputError } from "../util/errors.ts";
import type { Runtime } from "./runtime.ts";

/** The repository and the commits that a command works on. */
export interface Scope {
  runtime: Runtime;
  checkout: Checkout;
  store: Store;
  base: string | undefined;
  head: string;
  /** The tree from which the config is read. With `--base` it is the base, so a change cannot edit its own rules. */
  configTree: Tree;
}

export async function openScope(
  flags: { repo: string; base?: string; head?: string },
  runtime: Runtime,
): Promise<Scope> {
  const checkout = await Checkout.open(runtime.fromCwd(flags.repo));
  const commitOf = async (flag: string, revision: string | undefined) => {
    if (revision === undefined) return undefined;
    const commit = await checkout.commitOf(revision);
    if (commit) return commit;
    throw new InputError(
      `${flag} "${revision}" is not a commit of this repository. Check the name, or fetch it first.`,
    );
  };
  const [store, base, named] = await Promise.all([
    Store.create(checkout),
    commitOf("--base", flags.base),
    commitOf("--head", flags.head ?? (checkout.workTree ? undefined : "HEAD")),
    // HEAD is needed later. Asking for it here shares one git process with the two lookups above.
    checkout.commitOf("HEAD"),
  ]);
  const head = named ?? (await checkout.snapshot(store));
  return { runtime, checkout, store, base, head, configTree: store.tree(base ?? head) };
}
