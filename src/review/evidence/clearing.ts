import type { Place } from "../../plan/plan.ts";
import type { Hit } from "../../repo/search.ts";
import { flatMapAsync, groupBy } from "../../util/collections.ts";
import { isSource } from "../../util/file-kinds.ts";
import { withoutProse } from "../../util/source-text.ts";
import { escapeRegExp } from "../../util/text.ts";
import { isSerious, worstFirst, worstPerId } from "../../verdict/finding.ts";
import type { Evidence, Finding } from "../../verdict/schema.ts";
import type { Sources } from "./sources.ts";

// A model withdraws a finding of the fact check only by quoting a line in which plangate itself finds the subject.

/** A ruling on each must fit in one answer. The others stand, and can be disputed. */
const MAX_FINDINGS = 20;
const MAX_FILES = 20;
/** These say that their subject is nowhere. The other rules' subjects are in the code even when the finding is true. */
const ABSENCE_RULES = ["missing-symbol", "missing-file", "missing-script"];

/** A quotation is of whole lines, so one that holds a comment may rest on it. */
const HIDES_TEXT = /<[!?]|-->|~~|<\/?(?:del|s|strike)>|\{ *\/\*/i;

export type Passages = (Place & { text: string })[];

export interface Clearable {
  finding: Finding;
  /** The lines of code that name its subject: a dependency's, or a generator's. */
  places: Hit[];
  /** The plan's other lines that name it, which may create or disown it. */
  passages: Passages;
}

/** The fact findings that a model could withdraw. No other is shown to triage. */
export async function clearableAmong(
  facts: Finding[],
  passagesOn: (finding: Finding) => Passages,
  sources: Sources,
): Promise<Clearable[]> {
  const serious = worstPerId(facts).filter(isSerious).sort(worstFirst);
  // Each costs a search of the code.
  const searched = serious.filter(({ rule }) => ABSENCE_RULES.includes(rule)).slice(0, MAX_FINDINGS);
  const found = await flatMapAsync(serious, async (finding) => {
    const places = searched.includes(finding) ? await codeNaming(finding, sources) : [];
    const passages = passagesOn(finding);
    return places.length + passages.length > 0 ? [{ finding, places, passages }] : [];
  });
  return found.slice(0, MAX_FINDINGS);
}

async function codeNaming({ rule, subject = "" }: Finding, { codebase, planPath }: Sources): Promise<Hit[]> {
  const isSymbol = rule === "missing-symbol";
  const name = isSymbol ? (subject.split(".").at(-1) ?? "") : subject;
  // The fact check has searched the repository for a symbol, and found at most the change's own calls of it.
  const scopes = [
    ...(isSymbol ? [] : [""]),
    ...(codebase.installed?.folders ?? []).map((folder) => folder.name),
  ];
  const hits = await flatMapAsync(
    name ? scopes : [],
    async (scope) => (await codebase.search({ patterns: [name], syntax: "literal" }, scope)).hits,
  );
  // A script's name is often a common word, so it counts only as a string of its own.
  const whole = new RegExp(
    rule === "missing-script"
      ? `["']${escapeRegExp(name)}["']`
      : String.raw`(?<![\w$-])${escapeRegExp(name)}(?![\w$-]|\.\w+["'\x60])`,
  );
  const byFile = groupBy(
    hits.filter(({ path, text }) => path !== planPath && isSource(path) && whole.test(text)),
    ({ path }) => path,
  );
  return flatMapAsync([...byFile].slice(0, MAX_FILES), async ([path, own]) => {
    const code = withoutProse((await codebase.lines(path)) ?? []);
    return own.filter(({ line }) => whole.test(code[line - 1] ?? ""));
  });
}

const covers = (item: { line: number; text: string }, line: number) =>
  item.line <= line && line < item.line + item.text.split("\n").length;

export function quotesCode(places: Hit[], evidence: Evidence[]): boolean {
  return evidence.some(
    (item) =>
      item.kind === "quote" && places.some(({ path, line }) => path === item.path && covers(item, line)),
  );
}

export function quotesPassage(passages: Passages, evidence: Evidence[]): boolean {
  return evidence.some(
    (item) =>
      item.kind === "plan" &&
      !HIDES_TEXT.test(item.text) &&
      passages.some(({ file, line }) => file === item.file && covers(item, line)),
  );
}
