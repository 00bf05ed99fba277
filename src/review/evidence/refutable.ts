import type { Place } from "../../plan/plan.ts";
import type { Hit } from "../../repo/search.ts";
import { flatMapAsync, groupBy } from "../../util/collections.ts";
import { isSource } from "../../util/file-kinds.ts";
import { withoutProse } from "../../util/source-text.ts";
import { escapeRegExp } from "../../util/text.ts";
import { isSerious, worstFirst, worstPerId } from "../../verdict/finding.ts";
import type { Evidence, Finding } from "../../verdict/schema.ts";
import type { Sources } from "./sources.ts";

// Triage can refute a finding of the fact check only by quoting a line in which plangate itself finds the subject.

/** All the rulings must fit in one answer. Further findings stay open, and can be disputed. */
const MAX_FINDINGS = 20;
const MAX_FILES = 20;
/** Only these rules say that the subject is nowhere, so only their findings are refuted by finding it in code. */
const ABSENCE_RULES = ["missing-symbol", "missing-file", "missing-script"];

/** Matches markup that hides or strikes text, such as `<!--` or `~~`. Hidden text must not refute a finding. */
const HIDES_TEXT = /<[!?]|-->|~~|<\/?(?:del|s|strike)>|\{ *\/\*/i;

export type Passages = (Place & { text: string })[];

export interface RefutableFact {
  finding: Finding;
  /** The lines of code that name the finding's subject, for example in a dependency or a code generator. */
  places: Hit[];
  /** The other lines of the plan that name the subject. They may create it, or say that it comes from elsewhere. */
  passages: Passages;
}

/** The fact findings that triage could refute. Triage is shown no others. */
export async function refutableAmong(
  facts: Finding[],
  passagesOn: (finding: Finding) => Passages,
  sources: Sources,
): Promise<RefutableFact[]> {
  const serious = worstPerId(facts).filter(isSerious).sort(worstFirst);
  // Each of these findings costs a search of the code.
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
  // The fact check has already searched the repository for a symbol, so only the dependencies are left to search.
  const scopes = [
    ...(isSymbol ? [] : [""]),
    ...(codebase.installed?.folders ?? []).map((folder) => folder.name),
  ];
  const hits = await flatMapAsync(
    name ? scopes : [],
    async (scope) => (await codebase.search({ patterns: [name], syntax: "literal" }, scope)).hits,
  );
  // A script's name is often a common word, so it counts only as a whole quoted string.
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
