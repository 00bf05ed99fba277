import type { Hit } from "../../repo/search.ts";
import { flatMapAsync, groupBy } from "../../util/collections.ts";
import { isSource } from "../../util/file-kinds.ts";
import { withoutProse } from "../../util/source-text.ts";
import { escapeRegExp } from "../../util/text.ts";
import { isSerious } from "../../verdict/finding.ts";
import type { Evidence, Finding } from "../../verdict/schema.ts";
import type { Sources } from "./sources.ts";

// A model clears a finding of the fact check only by quoting a line of code in which this file finds its subject.

const MAX_FINDINGS = 10;
const MAX_FILES = 20;
/** These say that their subject is nowhere. The other rules' subjects are in the code even when the finding is true. */
const ABSENCE_RULES = ["missing-symbol", "missing-file", "missing-script"];

/** A fact finding, and the lines of code that name its subject: a dependency's, or a generator's. */
export interface Clearable {
  finding: Finding;
  places: Hit[];
}

/** The fact findings that a model could clear. No other is shown to triage. */
export function clearableAmong(facts: Finding[], { codebase, planPath }: Sources): Promise<Clearable[]> {
  const candidates = facts.filter((finding) => isSerious(finding) && ABSENCE_RULES.includes(finding.rule));
  const scopes = ["", ...(codebase.installed?.folders ?? []).map(({ name }) => name)];
  return flatMapAsync(candidates.slice(0, MAX_FINDINGS), async (finding) => {
    const name = nameIn(finding);
    const hits = await flatMapAsync(
      name ? scopes : [],
      async (scope) => (await codebase.search({ patterns: [name], syntax: "literal" }, scope)).hits,
    );
    // A script's name is often a common word, so it counts only as a string of its own.
    const whole = new RegExp(
      finding.rule === "missing-script"
        ? `["']${escapeRegExp(name)}["']`
        : String.raw`(?<![\w$-])${escapeRegExp(name)}(?![\w$-]|\.\w+["'\x60])`,
    );
    const byFile = groupBy(
      hits.filter(({ path, text }) => path !== planPath && isSource(path) && whole.test(text)),
      ({ path }) => path,
    );
    const places = await flatMapAsync([...byFile].slice(0, MAX_FILES), async ([path, own]) => {
      const code = withoutProse((await codebase.lines(path)) ?? []);
      return own.filter(({ line }) => whole.test(code[line - 1] ?? ""));
    });
    return places.length > 0 ? [{ finding, places }] : [];
  });
}

export function clearsFact({ places }: Clearable, evidence: Evidence[]): boolean {
  return evidence.some(
    (item) =>
      item.kind === "quote" &&
      places.some(
        ({ path, line }) =>
          path === item.path && item.line <= line && line < item.line + item.text.split("\n").length,
      ),
  );
}

/** Of `Cart.total()`, the `total`. */
function nameIn({ rule, subject = "" }: Finding): string {
  return rule === "missing-symbol" ? (/([\w$]+)[?!]?(?:\(.*\))?$/.exec(subject)?.[1] ?? "") : subject;
}
