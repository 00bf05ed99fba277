import querystring from "node:querystring";
import { isProse } from "../../util/file-kinds.ts";
import { issueIn, pathOfIssue } from "../../util/issue-path.ts";
import { linesOutsideCode } from "../../util/markdown-lines.ts";
import { escapeRegExp } from "../../util/text.ts";
import { namesSteps, stepListIn } from "./step-list.ts";

/** One `Plan:` line of a description or a commit message. */
export interface PlanLine {
  /** The path from the repository's root, or `#42` for an issue. It may not exist. */
  path: string;
  /** Whether the path is followed by more than a note in parentheses or an issue's title. */
  isInSentence: boolean;
  /** The link is to a comment on the issue. */
  isInComment: boolean;
  /** The line's list of steps, such as "steps 1-3". */
  steps?: string;
}

const LABEL = /^ {0,3}(?:(?:[-*+]|#{1,6})\s+)?[*_]{0,2}plan[*_]{0,2} ?[:：][*_]{0,2}\s*/i;
/** Words before the path, as in "See plans/tax.md" or "Steps 1-2 of plans/tax.md". */
const LEAD_IN =
  /^(?:see|implements|per|from|((?:steps?|tasks?|phases?) [\w ,.–-]{1,40}?) (?:of|in|from))\s+/i;
const ISSUE_WORD = /^issue\s+(?=#\d)/i;
/** A link, a name in quotes or brackets, a bare `.md` path that may hold spaces, or one word. */
const TARGET =
  /^[*_]*(?:\[[^\]]*\]\(<?([^)>]+)>?\)|[`"'“‘<([]+([^`"'”’>)\]]+)[`"'”’>)\]]+|([^\s(]*\/[^(,`]*?\.md(?![^\s(),;.*])|[^\s(,;]+))[*_]*/i;
const NEXT_TARGET = /^\s*(?:[,;&]|,?\s*and)\s*(?=[`"'[]|#\d|\S+(?:\.md\b|\/issues\/\d))/i;
/** What people write in a pull request template when there is no plan. */
const NO_PLAN = /^(?:n\/?a|no(?:ne)?|tbd|[-–—]+)$/i;
const MAX_LINE_LENGTH = 2000;

/** `repositoryUrl` lets a link to a file of this repository stand for its path. */
export function planLinesIn(text: string, repositoryUrl?: string): PlanLine[] {
  const { lines, matching } = linesOutsideCode(text, LABEL);
  return matching.flatMap((index) => {
    const own = cleaned(lines[index]).replace(LABEL, "");
    // A label may stand alone, above its path.
    const rest =
      own || (/^(?:[-*+] )?(.*\.md\b.*|#\d.*|\S+\/issues\/\d.*)/.exec(cleaned(lines[index + 1]))?.[1] ?? "");
    const [leadIn = "", steps] = LEAD_IN.exec(rest) ?? [];
    return targetsIn(rest.slice(leadIn.length).replace(ISSUE_WORD, ""), repositoryUrl)
      .filter(
        ({ path, isInSentence }) => isProse(path) || issueIn(path) || !(isInSentence || NO_PLAN.test(path)),
      )
      .map((line) => ({ ...line, steps: line.steps ?? steps }));
  });
}

/** Whether a text says `Plan: none`, perhaps with a remark after it. */
export function saysNoPlan(text: string): boolean {
  const { lines, matching } = linesOutsideCode(text, LABEL);
  return matching.some((index) =>
    /^[*_`"']*none[*_`"']*\s*(?:$|[^\w\s/])/i.test(cleaned(lines[index]).replace(LABEL, "")),
  );
}

/** The `Plan:` line to suggest for the first plan that these texts mention in a sentence. */
export function lineForMention(texts: string[], isPlan: (path: string) => boolean, repositoryUrl?: string) {
  if (texts.some(saysNoPlan)) return undefined;
  for (const text of texts) {
    const { lines, matching } = linesOutsideCode(text, /\.(?:md|markdown)\b/i);
    for (const sentence of matching.flatMap((index) => cleaned(lines[index]).split(/[.!?]\s/)))
      for (const word of sentence.split(/[\s`"'“”‘’<>()[\],;]+/)) {
        const written = pathOf(word.replace(/^[*_]+/, ""), repositoryUrl) ?? "";
        // A URL has the branch's name before the path.
        const path = word.includes("://") ? written.replace(/^[^/]+\//, "") : written;
        if (path.includes("../") || !isPlan(path)) continue;
        const steps = stepListIn(sentence.replaceAll(path, ""));
        return `Plan: ${path}${steps ? ` (${steps})` : ""}`;
      }
  }
  return undefined;
}

const cleaned = (line = "") =>
  line
    .slice(0, MAX_LINE_LENGTH)
    .normalize("NFKC")
    .replace(/<!--.*|。/g, "")
    .trim();

function targetsIn(text: string, repositoryUrl: string | undefined): PlanLine[] {
  const [whole = "", ...spellings] = TARGET.exec(text) ?? [];
  const written = spellings.find(Boolean) ?? "";
  const path = issuePathOf(written, repositoryUrl) ?? pathOf(written, repositoryUrl);
  if (!path) return [];
  const after = text.slice(whole.length);
  const brackets = /^\s*\([^()]*\)/.exec(after)?.[0] ?? "";
  const next = NEXT_TARGET.exec(after.slice(brackets.length))?.[0];
  const note = (next ? brackets : after).trim();
  const steps = [note, brackets.trim()].find(namesSteps);
  const rest = steps || next ? "" : after.slice(brackets.length);
  // A line such as "Plan: #1 tidy up, #2 test" is a numbered list, and names no issue.
  const isInSentence = (issueIn(path) ? /[,;.]\s*(?:and |then )?#\d+ \w/ : /\w/).test(rest);
  const others = next ? targetsIn(after.slice(brackets.length + next.length), repositoryUrl) : [];
  return [{ path, isInSentence, isInComment: written.includes("#issuecomment-"), steps }, ...others];
}

/** The plan path for `#42`, `OWNER/REPO#42` or an issue's URL, if the issue is in this repository. */
function issuePathOf(written: string, repositoryUrl: string | undefined): string | undefined {
  const [url, name] = [repositoryUrl, repositoryUrl?.split("/").slice(-2).join("/")];
  const own = url && name ? `|${escapeRegExp(name)}#|${escapeRegExp(url)}/issues/` : "";
  const [, number] = new RegExp(`^(?:#${own})([1-9]\\d{0,8})(?:[/?#].*|[.:*_]*)$`, "i").exec(written) ?? [];
  return number && pathOfIssue(number);
}

/** Undefined for another site's address, or for a template's placeholder. */
function pathOf(written: string, repositoryUrl: string | undefined): string | undefined {
  // GitHub shows a file under blob/, and Gitea under src/.
  const own = ["blob", "src"]
    .map((view) => `${repositoryUrl}/${view}/`.toLowerCase())
    .find((prefix) => written.toLowerCase().startsWith(prefix));
  if (/^\w+:\/\//.test(written) && !own) return undefined;
  const path = written
    .slice(own?.length)
    .replace(/(?<=\.\w+)[?#:].*|[.*_]+$/g, "")
    .replace(/(?:%[\da-f]{2})+/gi, (escapes) => querystring.unescape(escapes))
    .replace(/\\+/g, "/")
    .replace(/^@?(?:\.{0,2}\/)*|\/$/g, "");
  return /[<>{}*…]|\.\.\.|\/$|(?:^|\/)path\/to\//.test(path) || /\.\.\.$/.test(written) ? undefined : path;
}
