import { HOME, isDescribedAsCode, pathClaim, symbolClaim } from "./claims.ts";
import { referencesInCommand, referencesInFence } from "./commands.ts";
import { Focus } from "./focus.ts";
import { type Action, actionsIn, surroundingsOf, UNCLEAR, withDoubts } from "./intent.ts";
import { lineAt, type Mention, type Passage, type PlacedFence, type PlanDocument, SLOT } from "./passage.ts";
import type { Claim, LinesReference, Range, Reference } from "./plan.ts";
import { isExcluded } from "./prose.ts";
import { quoteIn } from "./quotes.ts";
import {
  LINES_IN_PROSE,
  type PathTarget,
  rangesIn,
  type SymbolTarget,
  type Target,
  targetOf,
} from "./targets.ts";
import { ADJECTIVES } from "./vocabulary.ts";

const STATED: Claim = { intent: "exists", certainty: "stated" };
const EXISTING = new RegExp(`${ADJECTIVES.existing}[a-z\\s]{0,20}$`, "i");
/** "React's `useId`", "`parse` from zod": the plan says that the symbol is someone else's. */
const FOREIGN_BEFORE =
  /(?:\w['’]s|\ufffc['’]s|built-?in|native|standard|stdlib|library|SDK|framework)(?:\s+(?:existing|own|library))?\s*$/i;
const FOREIGN_AFTER =
  /^\s*(?:\w+\s+)?\(?(?:from|provided by|of|in)\s+(?:the\s+)?(?:\ufffc|[\w.@/-]+)\s+(?:library|package|crate|gem|SDK|framework)|^\s*(?:\w+\s+)?\(?(?:from|provided by)\s+(?!the|an?\b)/i;
/** A name with one hump or none, such as `status`, is as likely a value or a word. */
const DISTINCTIVE = /[a-z\d]_[a-z\d]|[a-z\d][A-Z]|[A-Z\d]_[A-Z\d]|[A-Z]{2}[a-z]/;

interface Named {
  mention: Mention;
  target: Target | undefined;
  action: Action;
}

export function referencesIn({ passages, fences }: PlanDocument): Reference[] {
  const focus = new Focus();
  const lineOf = (block: Passage | PlacedFence) => ("code" in block ? block.start : block.line);
  return [...passages, ...fences]
    .sort((a, b) => lineOf(a) - lineOf(b))
    .flatMap((block) => ("code" in block ? fenceReferences(block, focus) : passageReferences(block, focus)));
}

function fenceReferences(fence: PlacedFence, focus: Focus): Reference[] {
  const quote = quoteIn(fence, focus.candidates);
  return quote ? [quote] : referencesInFence(fence, fence.lead && isExcluded(fence.lead) ? UNCLEAR : STATED);
}

function passageReferences(passage: Passage, focus: Focus): Reference[] {
  focus.enter(passage);
  const actions = actionsIn(passage);
  const named = passage.mentions.map(
    (mention, index): Named => ({
      mention,
      target: targetOf(mention.text),
      action: actions[index] ?? "mention",
    }),
  );
  const references = named.flatMap(({ mention, target, action }, index): Reference[] => {
    if (target?.kind === "path") {
      if (target.shape === "file") focus.add(target.path, passage);
      return pathReferences(passage, mention, target, action);
    }
    if (target?.kind === "symbol")
      return symbolReferences(passage, mention, target, action, named[index + 1]?.target);
    if (target?.kind === "lines") return linesReferences(focus.candidates, target.ranges, mention.line);
    const claim = withDoubts(STATED, passage, surroundingsOf(passage, mention.offset));
    return referencesInCommand(
      mention.text,
      mention.line,
      action === "add" || action === "create" ? { intent: "creates", certainty: "implied" } : claim,
    );
  });
  return [...references, ...citationsInProse(passage, named, focus)];
}

function pathReferences(passage: Passage, mention: Mention, target: PathTarget, action: Action): Reference[] {
  const { path, shape, ranges, member } = target;
  const { line } = mention;
  const around = surroundingsOf(passage, mention.offset);
  const citesLines = ranges.length > 0 || /^\s*[(,]?\s*(?:around |at )?~?lines? ~?\d/i.test(around.after);
  let claim = withDoubts(pathClaim(action, around, citesLines), passage, around);
  // Unquoted and with no folder, "Node.js" looks just like a file.
  if (mention.isBare && !path.includes("/") && claim.intent !== "creates" && /^[A-Z].*\.js$/.test(path))
    claim = UNCLEAR;

  const edits = ["edit", "replace", "touch", "delete", "move"].includes(action);
  const references: Reference[] = [{ kind: "path", subject: path, shape, line, edits, ...claim }];
  if (claim.intent !== "creates") references.push(...linesReferences([path], ranges, line));
  if (member) {
    const memberClaim = claim.intent === "creates" ? UNCLEAR : claim;
    references.push({
      kind: "symbol",
      subject: member,
      name: member,
      home: path,
      isCode: true,
      line,
      ...memberClaim,
    });
  }
  return references;
}

function symbolReferences(
  passage: Passage,
  mention: Mention,
  target: SymbolTarget,
  action: Action,
  next: Target | undefined,
): Reference[] {
  const { name, owner } = target;
  const around = surroundingsOf(passage, mention.offset);
  const isCode = target.isCall || isDescribedAsCode(around);
  const existing = action === "existing" || EXISTING.test(around.before);
  const home =
    HOME.test(around.after) && next?.kind === "path" && next.shape === "file" ? next.path : undefined;
  const isForeign = !home && (FOREIGN_BEFORE.test(around.before) || FOREIGN_AFTER.test(around.after));
  const claim = isForeign ? UNCLEAR : withDoubts(symbolClaim(action, around, isCode), passage, around);
  if (!isCode && !DISTINCTIVE.test(name) && claim.intent !== "creates" && !(existing && /^[A-Z]/.test(name)))
    return [];
  const subject = owner ? `${owner}.${name}` : name;
  return [{ kind: "symbol", subject, name, owner, isCode, existing, home, line: mention.line, ...claim }];
}

function citationsInProse(passage: Passage, named: Named[], focus: Focus): Reference[] {
  return [...passage.prose.matchAll(LINES_IN_PROSE)].flatMap(({ 0: text, index }) => {
    const end = index + text.length;
    const fileAt = (offset: number) => {
      const target = named.find(({ mention }) => mention.offset === offset)?.target;
      return target?.kind === "path" && target.shape === "file" ? target.path : undefined;
    };
    const following = new RegExp(String.raw`^\)?\s*(?:of|in|from)\s+${SLOT}`).exec(
      passage.prose.slice(end, end + 12),
    );
    const leading = passage.prose.slice(Math.max(0, index - 24), index);
    const preceding = new RegExp(
      String.raw`${SLOT}[\s(,:~—–-]*(?:(?:at|on|around|near|about|currently|approx\.?)\s+)*~?$`,
    ).exec(leading);
    const path =
      (following && fileAt(end + following[0].length - 1)) ||
      (preceding && fileAt(index - preceding[0].length));
    return linesReferences(
      path ? [path] : focus.candidates,
      rangesIn(text),
      lineAt(passage, index),
      path ? "stated" : "implied",
    );
  });
}

function linesReferences(
  paths: string[],
  ranges: Range[],
  line: number,
  certainty: Claim["certainty"] = "stated",
): LinesReference[] {
  if (paths.length === 0 || ranges.length === 0) return [];
  const spelled = ranges.map(({ start, end }) => (start === end ? `${start}` : `${start}-${end}`)).join(",");
  return [
    { kind: "lines", subject: `${paths[0]}:${spelled}`, paths, ranges, line, intent: "exists", certainty },
  ];
}
