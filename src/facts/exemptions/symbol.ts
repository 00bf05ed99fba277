import { type PathReference, type SymbolReference, stepAt } from "../../plan/plan.ts";
import { groupBy, memoize } from "../../util/collections.ts";
import { folderOf } from "../../util/paths.ts";
import { wordList } from "../../util/text.ts";
import type { CapReasons } from "../../verdict/severity.ts";
import { areRemovalsDone, wasRemovedLately } from "../carried-out.ts";
import type { RuleContext } from "../context.ts";
import { mayInherit } from "../members.ts";
import { CREATED_BY_PLAN } from "../rule.ts";
import { whyHidden } from "./path.ts";

/** Names from common languages and libraries that a plan may call "existing" although no code here has used them yet. */
const BUILTINS = new Set(
  wordList(`
  structuredClone queueMicrotask setTimeout clearTimeout setInterval clearInterval setImmediate fetch parseInt
  parseFloat encodeURIComponent decodeURIComponent requestAnimationFrame requestIdleCallback addEventListener
  removeEventListener localStorage sessionStorage AbortController AbortSignal URLSearchParams FormData TextEncoder
  TextDecoder WeakMap WeakRef Promise ResizeObserver IntersectionObserver MutationObserver BroadcastChannel
  isinstance issubclass getattr setattr hasattr enumerate sorted reversed print len zip range open repr
  ValueError TypeError KeyError RuntimeError NotImplementedError FileNotFoundError
  clearImmediate cancelAnimationFrame getComputedStyle matchMedia querySelector querySelectorAll getElementById
  getBoundingClientRect preventDefault stopPropagation dispatchEvent scrollIntoView isNaN isFinite isArray toString
  toFixed toISOString toLocaleString toLowerCase toUpperCase toSorted flatMap forEach findIndex findLast indexOf
  startsWith endsWith padStart padEnd replaceAll matchAll localeCompare allSettled fromEntries groupBy randomUUID
  createHash createHmac timingSafeEqual readFile readFileSync writeFile writeFileSync existsSync mkdirSync execFile
  execSync spawnSync createReadStream createWriteStream useState useEffect useLayoutEffect useMemo useCallback useRef
  useContext useReducer useId useTransition useDeferredValue useSyncExternalStore beforeEach afterEach beforeAll
  afterAll toBe toEqual toThrow lru_cache cached_property unwrap_or unwrap_or_else map_err and_then to_string
  filter_map flat_map ok_or ok_or_else as_ref as_str to_owned to_string_lossy into_iter saturating_sub saturating_add
  checked_add checked_sub RLock RUnlock MustCompile WithTimeout WithCancel Errorf Sprintf
  append recover panic println HashMap HashSet BTreeMap VecDeque PathBuf ArrayList StringBuilder`),
);

/** Why a symbol may be absent from the tree although the plan is right. */
export async function symbolExemption(
  reference: SymbolReference,
  context: RuleContext,
): Promise<string | undefined> {
  const { name, file } = reference;
  if (BUILTINS.has(name)) return "the language provides it";
  if (context.words.isPartial) return "this partial clone lacks some source files";
  if (isCreatedByPlan(reference, context)) return CREATED_BY_PLAN;
  if (file) {
    const [path] = context.resolve(file);
    return path && (await context.lines(path)) ? undefined : `${file} cannot be read`;
  }
  const hidden = await hiddenSourceOf(context);
  return hidden && `the plan also works on ${hidden}, which the tree does not show`;
}

/** Why the name's owner may have it from outside the repository. Such a name is reported only as a misspelling. */
export async function foreignOwnerOf({ owner, file, existing }: SymbolReference, context: RuleContext) {
  if (!owner || file) return undefined;
  if (!(await context.owns(owner))) return `${owner} may be a dependency's`;
  return !existing && (await mayInherit(owner, context)) ? `${owner} may inherit it` : undefined;
}

/** A file that the plan edits in a submodule, or in a repository cloned into an ignored folder. */
const hiddenSourceOf = memoize(async (context: RuleContext) => {
  const absent = context.missingEditedSources();
  const reasons = await Promise.all(absent.map(({ subject }) => whyHidden(subject, context)));
  return absent.find((_, index) => reasons[index])?.subject;
});

function isCreatedByPlan(reference: SymbolReference, { created }: RuleContext): boolean {
  const { name, line, existing, certainty } = reference;
  if (created.paths.some(({ subject }) => subject.includes(`/${name}.`))) return true;
  if (certainty !== "stated" && !existing) {
    const isSaidNew = created.creationsOfName(name).some((creation) => creation.certainty !== "hedged");
    return isSaidNew || created.defined.has(name) || created.declared.has(name);
  }
  // Code pasted further down does not exempt "modify x": it may rewrite a function that never existed.
  return created.provides(reference) || (created.pasted.get(name) ?? line) < line;
}

/** The reasons to lower a missing symbol's severity. */
export async function capsOnSymbol(
  { name, owner, file, existing, line, intent, isChanged, isCalled }: SymbolReference,
  context: RuleContext,
): Promise<CapReasons> {
  // An overview may speak of changing what a later step writes.
  if (!existing && context.created.defined.has(name)) return { explainedByPlan: true };
  const isRemoved = context.mentionsOfName(name).some(({ intent }) => intent === "deletes");
  if (isRemoved && (await areRemovalsDone(context))) return { explainedByPlan: true };
  if (isRemoved && (await wasRemovedLately(name, context)))
    return {
      removedSince: true,
      explainedByPlan: intent === "deletes" || !(existing || isChanged || isCalled),
    };
  const step = stepAt(context.plan, line);
  return {
    mayBeInherited: !file && !!owner && (await mayInherit(owner, context)),
    inMissingScript: !file && !!step && stepsEditingMissingScript(context).has(step),
  };
}

/** The steps whose only file is not there, and has no extension. */
const stepsEditingMissingScript = memoize((context: RuleContext) => {
  const isMissingScript = ({ shape, certainty, subject }: PathReference) =>
    shape === "unknown" &&
    certainty === "stated" &&
    /(?:^|\/)(?:bin|scripts?|tools|exe)$/.test(folderOf(subject)) &&
    context.resolve(subject).length === 0;
  const edited = context.namedPaths().filter(({ edits, intent }) => edits && intent === "exists");
  const byStep = groupBy(edited, ({ line }) => stepAt(context.plan, line));
  return new Set([...byStep].flatMap(([step, paths]) => (step && paths.every(isMissingScript) ? step : [])));
});
