import type { Hit } from "../../repo/search.ts";
import { flatMapAsync } from "../../util/collections.ts";
import { isSource } from "../../util/file-kinds.ts";
import { escapeRegExp } from "../../util/text.ts";
import { isSerious } from "../../verdict/finding.ts";
import type { Evidence, Finding } from "../../verdict/schema.ts";
import type { Sources } from "./sources.ts";

// A model clears a finding of the fact check only by quoting a line of code in which this file finds its subject.

const MAX_FINDINGS = 10;
/** These say that their subject is nowhere. The other rules' subjects are in the code even when the finding is true. */
const ABSENCE_RULES = ["missing-symbol", "missing-file", "missing-script"];
const COMMENT = /(?:^|\s)(?:\/\/|#|\/\*|<!--|--\s)|^\s*(?:\*|"""|''')/;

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
    const whole = new RegExp(String.raw`(?<![\w$-])${escapeRegExp(name)}(?![\w$-]|\.\w+["'\x60])`);
    const places = hits.filter(
      ({ path, text }) => path !== planPath && isSource(path) && whole.test(text.split(COMMENT)[0] ?? ""),
    );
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
