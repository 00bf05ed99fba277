import type { SymbolReference } from "../../plan/plan.ts";
import { memoize } from "../../util/collections.ts";
import { isSource } from "../../util/file-kinds.ts";
import { wordList } from "../../util/text.ts";
import type { CapReasons } from "../../verdict/severity.ts";
import { MADE_BY_PLAN } from "../rule.ts";
import type { Scene } from "../scene.ts";
import { whyHidden } from "./path.ts";

/** Why a symbol may be absent from the tree although the plan is right. */
export async function excuseForSymbol(reference: SymbolReference, scene: Scene): Promise<string | undefined> {
  const { name, owner, home } = reference;
  if (BUILTINS.has(name)) return "the language provides it";
  if (scene.words.isPartial) return "this partial clone lacks some source files";
  if (isMadeByPlan(reference, scene)) return MADE_BY_PLAN;
  if (home) {
    const [file] = scene.resolve(home);
    return file && (await scene.lines(file)) ? undefined : `${home} cannot be read`;
  }
  const hidden = await hiddenSourceOf(scene);
  if (hidden) return `the plan also works on ${hidden}, which the tree does not show`;
  if (!owner) return undefined;
  const isOurs = scene.hasModule(owner) || (/^[A-Z]/.test(owner) && (await scene.definitionOf(owner)));
  if (!isOurs) return `${owner} may be a dependency's`;
  return !reference.existing && (await mayInherit(owner, scene)) ? `${owner} may inherit it` : undefined;
}

async function mayInherit(owner: string, scene: Scene): Promise<boolean> {
  const definition = await scene.definitionOf(owner);
  return /\bextends\b|\bclass \w+\s*(?:\(\w|[<:] \w)/.test(definition?.text ?? "");
}

/** A file that the plan edits in a submodule, or in a repository cloned into an ignored folder. */
const hiddenSourceOf = memoize(async (scene: Scene) => {
  const absent = scene
    .namedPaths()
    .filter(
      ({ subject, intent, edits }) =>
        edits && intent === "exists" && isSource(subject) && scene.resolve(subject).length === 0,
    );
  const reasons = await Promise.all(absent.map(({ subject }) => whyHidden(subject, scene)));
  return absent.find((_, index) => reasons[index])?.subject;
});

function isMadeByPlan(reference: SymbolReference, { products }: Scene): boolean {
  const { name, line, existing, certainty } = reference;
  if (products.makesFor(reference) || products.paths.some(({ subject }) => subject.includes(`/${name}.`)))
    return true;
  const pastedAt = products.pasted.get(name);
  // Code pasted further down does not exempt "modify x": it may rewrite a function that never existed.
  return pastedAt !== undefined && (pastedAt < line || (certainty !== "stated" && !existing));
}

/** The reasons to lower a missing symbol's severity. */
export async function capsOnSymbol(
  { name, owner, home, existing }: SymbolReference,
  scene: Scene,
): Promise<CapReasons> {
  // An overview may speak of changing what a later step writes.
  if (!existing && scene.products.defined.has(name)) return { explainedByPlan: true };
  return { mayBeInherited: !home && !!owner && (await mayInherit(owner, scene)) };
}

/** Globals of common languages that a plan may call "existing" although no code here has used them yet. */
export const BUILTINS = new Set(
  wordList(`
  structuredClone queueMicrotask setTimeout clearTimeout setInterval clearInterval setImmediate fetch parseInt
  parseFloat encodeURIComponent decodeURIComponent requestAnimationFrame requestIdleCallback addEventListener
  removeEventListener localStorage sessionStorage AbortController AbortSignal URLSearchParams FormData TextEncoder
  TextDecoder WeakMap WeakRef Promise ResizeObserver IntersectionObserver MutationObserver BroadcastChannel
  isinstance issubclass getattr setattr hasattr enumerate sorted reversed print len zip range open repr
  ValueError TypeError KeyError RuntimeError NotImplementedError FileNotFoundError
  append recover panic println HashMap HashSet BTreeMap VecDeque PathBuf ArrayList StringBuilder`),
);
