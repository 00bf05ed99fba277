import type { SymbolReference } from "../plan/plan.ts";
import type { Hit } from "../repo/search.ts";
import { flatMapAsync, memoize, unique } from "../util/collections.ts";
import { isSource } from "../util/file-kinds.ts";
import { folded, stemOf } from "../util/paths.ts";
import { withoutProse } from "../util/source-text.ts";
import type { RuleContext } from "./context.ts";
import { confirmed, type RuleOutcome, refuted, searched, unchecked } from "./rule.ts";
import { blockAt, enclosingLines, namesDefinedIn } from "./syntax.ts";

// Tells whose member a name is, from the lines that enclose it.

const MAX_HITS = 300;
const MAX_ANCESTORS = 12;
const TYPE = /\b(?:class|struct|enum|trait|interface|protocol|type|module|object|extension|impl)\b/;
/** A mixin, a derived trait, or a type that a Go struct embeds. */
const MIXIN = /^\s*(?:(?:include|extend|prepend|use) [A-Z][\w:, ]*;?|\*?[\w.]*[A-Z]\w*)\s*$/;

const declarationOf = (type: string) =>
  String.raw`${TYPE.source}(?:<.*>)? (?:[\w:<>', ]+ for )?(?:\w+::)*${type}\b`;

interface Line extends Hit {
  lines: string[];
}

/** Holds `Cart.total` against the type `Cart`. Nothing if the owner is not one of the repository's types. */
export async function checkMember(
  reference: SymbolReference,
  context: RuleContext,
): Promise<RuleOutcome | undefined> {
  const { name, owner = "", subject, intent, certainty, isCall, existing } = reference;
  const uses = /^[A-Z]/.test(owner) ? await linesWith(name, context) : undefined;
  const useIn = (types: string[]) => uses?.find((use) => types.some((type) => isWithin(type, name, use)));
  // Each ancestor costs a search, so they are looked for last.
  const family = useIn([owner])
    ? { types: [owner], isOpen: false }
    : uses && (await familyOf(context)(owner));
  if (!family || !uses) return undefined;
  const own = useIn(family.types);
  if (own) return confirmed(`${owner} has it at ${own.path}:${own.line}`);
  if (family.isOpen) return unchecked(`${owner} may inherit it`);

  const { created } = context;
  const isAdded = created.defined.has(name) || created.creationsOfName(name).length > 0;
  const other = uses.find(({ text }) => namesDefinedIn(text).includes(name));
  const isClaimed = intent === "exists" && certainty !== "hedged" && (isCall || existing);
  if (!other || isAdded || !isClaimed) return unchecked(`the word is in the code, but not in ${owner}`);
  return refuted({
    severity: "MAJOR",
    title: `\`${subject}\` does not exist`,
    fix: `The \`${name}\` in \`${other.path}\` is not \`${owner}\`'s. Name the type that has it, or add a step that writes it.`,
    evidence: [
      searched(`The word ${name} is not in ${family.types.join(" or ")} in ${context.tree.label}.`),
      { kind: "quote", path: other.path, line: other.line, text: other.text },
    ],
  });
}

/** Whether a type has an ancestor outside the repository. */
export async function mayInherit(owner: string, context: RuleContext): Promise<boolean> {
  return (await familyOf(context)(owner))?.isOpen === true;
}

/** A type and all that it may inherit from. */
const familyOf = memoize((context: RuleContext) =>
  memoize(async (owner: string) => {
    const types = new Set([owner]);
    let isOpen = false;
    for (const type of types) {
      const parents = types.size > MAX_ANCESTORS ? undefined : await parentsOf(type, context);
      if (!parents && type === owner) return undefined;
      isOpen ||= !parents;
      for (const parent of parents ?? []) types.add(parent);
    }
    return { types: [...types], isOpen };
  }),
);

/** Undefined if the repository does not declare the type. */
async function parentsOf(type: string, context: RuleContext): Promise<string[] | undefined> {
  const declares = new RegExp(declarationOf(type));
  const headers = (await linesWith(type, context))?.filter(({ text }) =>
    declares.test(withoutProse([text]).join()),
  );
  if (!headers?.length) return undefined;
  const texts = headers.flatMap(({ lines, line, text }) => {
    const body = lines.slice(line, blockAt(lines, line - 1).end);
    // Kotlin names a class's parents after its constructor.
    const rest = body.filter((own) => MIXIN.test(own) || /^\s*(?:\) ?:|extends\b|implements\b)/.test(own));
    const above = lines[line - 2]?.match(/^\s*(?:#\[derive|@).*/) ?? [];
    return [text.replace(/\([^()]*:[^()]*\)|\{.*/g, ""), ...rest, ...above.map(() => "Derived")];
  });
  return unique(
    withoutProse(texts)
      .join(" ")
      .match(/\b[A-Z]\w+/g) ?? [],
  ).filter((parent) => parent !== type);
}

/** The lines of code that have a word; undefined if it is too common to tell. */
async function linesWith(word: string, context: RuleContext): Promise<Line[] | undefined> {
  const hits = (await context.words.occurrences(word)).filter(({ path }) => isSource(path));
  if (hits.length > MAX_HITS) return undefined;
  return flatMapAsync(hits, async (hit) => {
    const lines = (await context.lines(hit.path)) ?? [];
    return [{ ...hit, lines, text: lines[hit.line - 1] ?? "" }];
  });
}

function isWithin(type: string, name: string, { path, lines, line, text }: Line): boolean {
  if (new RegExp(String.raw`\b${type}(?:\.prototype|\.self)?(?:\.|::|#)${name}\b`).test(text)) return true;
  // `session.refresh()` is some other object's.
  if (!new RegExp(String.raw`(?:(?<![\w.])|\b(?:self|this|cls)\.)${name}\b`).test(text)) return false;
  const around = [text, ...enclosingLines(lines, line - 1)];
  const isOwner = new RegExp(String.raw`${declarationOf(type)}|\bfunc \(\w* ?\*?${type}\b`);
  if (around.some((other) => isOwner.test(other))) return true;
  // A file's own functions are often spoken of by the file's name.
  return (
    folded(stemOf(path)) === folded(type) &&
    !around.some((other) => TYPE.test(other) || other.startsWith("func ("))
  );
}
