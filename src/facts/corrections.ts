import { posix } from "node:path";
import { type Range, stepAt } from "../plan/plan.ts";
import { lastMoveOf } from "../repo/history.ts";
import { unique } from "../util/collections.ts";
import { extensionOf, isSource, isTest } from "../util/file-kinds.ts";
import { hasCommonName, nameOf, withoutExtension } from "../util/paths.ts";
import { QuotationFinder } from "../util/quotation.ts";
import { escapeRegExp } from "../util/text.ts";
import { findingId, isSerious } from "../verdict/finding.ts";
import type { Finding } from "../verdict/schema.ts";
import { citedFiles, earlierStepsOn } from "./cited-files.ts";
import type { RuleContext } from "./context.ts";
import type { PathIndex } from "./path-index.ts";
import { nearestName } from "./similar.ts";

const MAX_MOVES_FOLLOWED = 5;
const MANIFEST =
  /\/(?:package\.json|Cargo\.toml|go\.mod|pyproject\.toml|pom\.xml|build\.gradle(?:\.kts)?|Package\.swift|Gemfile|composer\.json|[^/]+\.csproj)$/;

/**
 * Makes the corrections that need no model. A merely similar path is left: the plan may mean to create it.
 * Returns the plan's lines, which keep their numbers, and what was done by finding id.
 */
export async function correct(findings: Finding[], context: RuleContext) {
  const lines = [...context.plan.lines];
  const done = new Map<string, string>();
  for (const finding of findings) {
    const note = await (finding.rule === "missing-file" ? correctPath : correctLines)(
      finding,
      lines,
      context,
    );
    if (note) done.set(finding.id, note);
  }
  return { lines, done };
}

/** Adds the corrected line to a serious finding. A person must accept that, so a single near miss counts too. */
export async function withSuggestion(finding: Finding, context: RuleContext): Promise<Finding> {
  if (!isSerious(finding)) return finding;
  const lines = [...context.plan.lines];
  if (finding.rule === "missing-file")
    (await correctPath(finding, lines, context)) ?? (await correctPath(finding, lines, context, nearMissOf));
  else (await correctLines(finding, lines, context)) ?? (await correctName(finding, lines, context));
  const [before, after] = [context.plan.lines, lines].map((version) => version[finding.line - 1]);
  return before && after && before !== after ? { ...finding, suggestion: { before, after } } : finding;
}

function onlyNearMiss(written: string, candidates: string[]): string | undefined {
  const nearest = nearestName(written, candidates);
  const others = candidates.filter((name) => name !== nearest?.name);
  return nearest?.isObvious && !nearestName(written, others)?.isObvious ? nearest.name : undefined;
}

/** The one file beside it that has nearly its name. */
async function nearMissOf(written: string, context: RuleContext): Promise<string | undefined> {
  if (context.mentionsOf(written).some(({ intent }) => intent === "deletes")) return undefined;
  const beside = context.index
    .childrenOf(posix.dirname(written))
    .filter((path) => extensionOf(path) === extensionOf(written) && isTest(path) === isTest(written));
  const name = onlyNearMiss(withoutExtension(written), beside.map(withoutExtension));
  return beside.find((path) => withoutExtension(path) === name);
}

async function correctName({ id, rule, line, fix }: Finding, lines: string[], context: RuleContext) {
  if (rule !== "missing-symbol" && rule !== "missing-import") return;
  const reference = context.plan.references.find(
    (other) => other.line === line && findingId(rule, other.subject) === id,
  );
  if (!reference || ("intent" in reference && reference.intent === "deletes")) return;
  const name = reference.kind === "symbol" ? reference.name : reference.subject;
  const meant = onlyNearMiss(name, await context.words.resembling(name));
  const text = lines[line - 1] ?? "";
  const whole = (word: string) => new RegExp(String.raw`(?<![\w$/-])${escapeRegExp(word)}(?![\w$/-])`, "g");
  // The suggestion must agree with the rule's own advice. A line that has both names may be about a renaming.
  if (meant && fix.includes(`\`${meant}\``) && !whole(meant).test(text))
    lines[line - 1] = text.replace(whole(name), () => meant);
}

async function correctPath(
  { subject = "" }: Finding,
  lines: string[],
  context: RuleContext,
  find = currentPathOf,
): Promise<string | undefined> {
  const moved = await find(subject, context);
  // A plan that names both may be about the move itself.
  if (!moved || lines.some((line) => line.includes(moved) && line.replaceAll(moved, "").includes(subject)))
    return undefined;
  const spelling = new RegExp(
    String.raw`(?<![\w./\\-])(\.\/)?${escapeRegExp(subject).replaceAll("/", String.raw`[/\\]`)}(?![\w/-]|\.\w)`,
    "g",
  );
  const before = lines.join("\n");
  lines.forEach((line, index) => {
    if (!context.plan.ignoredLines.has(index + 1))
      lines[index] = line.replace(spelling, (_, dot = "") => dot + moved);
  });
  return lines.join("\n") === before ? undefined : `The file is at \`${moved}\`.`;
}

/** Where git saw the file move, or else the only file of that name. A near miss may mean a new file, and stays. */
async function currentPathOf(written: string, context: RuleContext): Promise<string | undefined> {
  const { tree, index } = context;
  let path: string | undefined = written;
  for (let moves = 0; path && moves < MAX_MOVES_FOLLOWED; moves++) {
    path = await lastMoveOf(tree.store, tree.commit, path);
    if (path && index.files.has(path)) return path;
  }
  const [only, other] = index.withName(nameOf(written));
  // A common name such as `index.ts` is never corrected to a file elsewhere, unless git saw it move.
  if (!only || other || !index.files.has(only) || hasCommonName(written)) return undefined;
  // A file of the same name among the tests or in another package is a different file.
  // A path that the plan deletes is never guessed, lest the wrong file be deleted.
  const isDeleted = context.mentionsOf(written).some(({ intent }) => intent === "deletes");
  const isAlike = isSource(only) && isTest(only) === isTest(written);
  const root = packageOf(written, index);
  return isAlike && !isDeleted && (root === "." || root === packageOf(only, index)) ? only : undefined;
}

function packageOf(path: string, index: PathIndex): string {
  const folder = posix.dirname(path);
  const isPackage = index.childrenOf(folder).some((file) => MANIFEST.test(file));
  return isPackage || folder === posix.dirname(folder) ? folder : packageOf(folder, index);
}

/** Corrects cited lines only if a quotation follows the citation and occurs just once in the file. */
async function correctLines(
  { rule, subject, line }: Finding,
  lines: string[],
  context: RuleContext,
): Promise<string | undefined> {
  if (rule !== "stale-quote" && rule !== "line-out-of-range") return undefined;
  const places = context.plan.references.filter(
    (reference) => reference.kind === "lines" || reference.kind === "quote",
  );
  const note: string[] = [];
  for (const [index, quote] of places.entries()) {
    const citation = places[index - 1];
    if (quote.kind !== "quote" || citation?.kind !== "lines" || citation.ranges.length !== 1) continue;
    // Several findings on one file may differ only in their line, so each corrects only its own citation.
    if (
      ![quote.line, citation.line].includes(line) ||
      stepAt(context.plan, citation.line) !== stepAt(context.plan, quote.line)
    )
      continue;
    const [file, other] = (await citedFiles(citation, context)) ?? [];
    if (!file || other || file.path !== subject) continue;
    if (earlierStepsOn(file.path, quote.line, context).length > 0) continue;
    const found = onlyPlaceOf(quote.code.join("\n"), file.lines);
    const [cited] = citation.ranges;
    if (!found || !cited || (cited.start <= found.end && found.start <= cited.end)) continue;
    const text = lines[citation.line - 1] ?? "";
    const renumbered = withRange(text, cited, found, nameOf(file.path));
    lines[citation.line - 1] = renumbered;
    if (renumbered !== text) note.push(`The quoted code starts at line ${found.start}.`);
  }
  return unique(note).join(" ") || undefined;
}

function onlyPlaceOf(code: string, lines: string[]): Range | undefined {
  const finder = new QuotationFinder(lines);
  const first = finder.locate(code, 1);
  return first?.start === finder.locate(code, lines.length)?.start ? first : undefined;
}

/** If a line cites the same numbers twice, only those right after the file's name are replaced. */
function withRange(text: string, cited: Range, found: Range, name: string): string {
  const after = (lead: string) =>
    new RegExp(
      String.raw`(?<=${lead})${cited.start}(?:(\s*(?:[-–—~]|\.\.|to|through)\s*L?)${cited.end})?(?!\d)`,
      "gi",
    );
  const lead = String.raw`:\s?|\bL|lines?:?\s+~?|第\s*`;
  const spelling = [after(lead), after(String.raw`${escapeRegExp(name)}[^\d.]{0,12}(?:${lead})`)].find(
    (pattern) => text.match(pattern)?.length === 1,
  );
  const renumber = (_: string, dash: string | undefined) =>
    dash && found.end > found.start ? `${found.start}${dash}${found.end}` : `${found.start}`;
  return spelling ? text.replace(spelling, renumber) : text;
}
