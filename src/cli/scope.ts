import { Checkout } from "../repo/checkout.ts";
import { Store } from "../repo/store.ts";
import { InputError } from "../util/errors.ts";

/** The repository and the commits that a command is about. */
export interface Scope {
  checkout: Checkout;
  store: Store;
  base: string | undefined;
  head: string;
}

export async function openScope(flags: { repo: string; base?: string; head?: string }): Promise<Scope> {
  const checkout = await Checkout.open(flags.repo);
  const commitOf = async (flag: string, revision: string | undefined) => {
    if (revision === undefined) return undefined;
    const commit = await checkout.commitOf(revision);
    if (commit) return commit;
    throw new InputError(
      `${flag} "${revision}" is not a commit of this repository. Check the name, or fetch it first.`,
    );
  };
  const [store, base, head] = await Promise.all([
    Store.create(checkout),
    commitOf("--base", flags.base),
    commitOf("--head", flags.head ?? (checkout.workTree ? undefined : "HEAD")),
    // Asked for now, it shares their process.
    checkout.commitOf("HEAD"),
  ]);
  return { checkout, store, base, head: head ?? (await checkout.snapshot(store)) };
}

/** As in a pull request, a change cannot rewrite the rules that it is judged by. */
export function rulesTree({ store, base, head }: Scope) {
  return store.tree(base ?? head);
}
