import { distance } from "fastest-levenshtein";
import type { ReviewRequest } from "../../ledger/schema.ts";
import { code } from "../../report/escape.ts";
import { isProse } from "../../util/file-kinds.ts";
import { linesOutsideCode } from "../../util/markdown-lines.ts";
import { clip } from "../../util/text.ts";

export type Command =
  | ({ kind: "review" } & ReviewRequest)
  | ({ kind: "revise" } & ReviewRequest)
  | { kind: "dismiss"; plan?: string; ids: string[]; reason: string }
  | { kind: "undismiss"; plan?: string; ids: string[] }
  | { kind: "dispute"; plan?: string; ids: [string]; argument: string }
  | { kind: "override"; reason: string }
  | { kind: "accept"; plans: string[] }
  /** These only get a reply, whose Markdown is `text`. */
  | { kind: "help" | "mistake"; text: string };

const PREFIX = /^ {0,3}\/review-plan(?=[\s:,]|[.!]?$)[:,.!]?(?:\s+please\b,?)?/i;
const MAX_COMMANDS = 20;
const MAX_REASON = 500;
const MAX_FOCUS = 1000;
const MAX_ARGUMENT = 4000;

const DISMISS = "`/review-plan dismiss [PLAN] ID… REASON`";
const UNDISMISS = "`/review-plan undismiss [PLAN] ID…`";
const DISPUTE = "`/review-plan dispute [PLAN] ID ARGUMENT`";
const ON_FINDINGS = { dismiss: DISMISS, undismiss: UNDISMISS, dispute: DISPUTE };
const OVERRIDE = "`/review-plan override REASON`";
const HELP = `| Comment | Does |
|---|---|
| \`/review-plan [PLAN…] [focus text]\` | Reviews now |
| \`/review-plan full\` | Reviews now, and reuses nothing |
| ${DISMISS} | Waives findings, unless they become more severe |
| ${UNDISMISS} | Takes a dismissal back |
| ${DISPUTE} | Has triage rule on a finding again |
| ${OVERRIDE} | Makes the gate pass for the current commit |
| \`/review-plan accept [PLAN…]\` | Checks the code against the plan as this pull request amends it |
| \`/review-plan revise [PLAN]\` | Answers the findings, and offers a revised plan as a patch |
| \`/review-plan help\` | Lists these |

A command needs write access, and goes at the start of a line in a new comment.`;

/** The commands in a comment. `knownIds` distinguishes an id with no digits from a word such as "facade". */
export function commandsIn(body: string, knownIds: Set<string>): Command[] {
  const { lines, matching: starts } = linesOutsideCode(body, PREFIX);
  return starts.slice(0, MAX_COMMANDS).map((start, index) => {
    const wordsOf = (text: string) => text.split(/\s+/).filter(Boolean);
    return commandOf(
      wordsOf((lines[start] ?? "").replace(PREFIX, "")),
      wordsOf(lines.slice(start + 1, starts[index + 1]).join(" ")),
      knownIds,
    );
  });
}

function commandOf(words: string[], below: string[], knownIds: Set<string>): Command {
  const [first = "", ...rest] = words;
  const verb = first.toLowerCase().replace(/^--?|[:,.!]$/g, "");
  // The ids and the reason may continue on the following lines.
  const following = [...rest, ...below];
  const reasonIn = (given: string[], length = MAX_REASON) =>
    clip(given.join(" ").replace(/^[-–—:\s]+/, ""), length);
  const mistake = (text: string): Command => ({ kind: "mistake", text });

  if (verb === "help" || verb === "?") return { kind: "help", text: HELP };
  if (verb === "revise") return { kind: "revise", ...requestOf(rest, false) };
  if (verb === "accept")
    return rest.some((word) => idsIn(word, knownIds).length > 0)
      ? mistake(`Only an amended plan can be accepted. To waive a finding, write ${DISMISS}.`)
      : { kind: "accept", plans: leadingPlans(rest, mayBePlan) };
  if (verb === "override") {
    const reason = reasonIn(following);
    return reason ? { kind: "override", reason } : mistake(`An override needs a reason: ${OVERRIDE}.`);
  }
  if (verb === "dismiss" || verb === "undismiss" || verb === "dispute") {
    const [plan] = leadingPlans(following, mayBePlan);
    const given = following.slice(plan ? 1 : 0);
    const end = given.findIndex(
      (word) => idsIn(word, knownIds).length === 0 && !/^(?:and|[&,*-])$/i.test(word),
    );
    const ids = given.slice(0, end < 0 ? undefined : end).flatMap((word) => idsIn(word, knownIds));
    const text = end < 0 ? [] : given.slice(end);
    const [id, ...others] = ids;
    if (!id)
      return mistake(
        `${given[0] ? `${code(clip(given[0], 40))} is not a finding's id. ` : ""}Write ${ON_FINDINGS[verb]}. An id is the six characters after a finding's fix.`,
      );
    if (verb === "undismiss") return { kind: verb, plan, ids };
    if (verb === "dispute") {
      const argument = reasonIn(text, MAX_ARGUMENT);
      return argument && others.length === 0
        ? { kind: verb, plan, ids: [id], argument }
        : mistake(`A dispute needs one id and an argument: ${DISPUTE}.`);
    }
    const reason = reasonIn(text);
    return reason
      ? { kind: "dismiss", plan, ids, reason }
      : mistake(`A dismissal needs a reason: ${DISMISS}.`);
  }
  const meant = intendedCommand(verb, rest, knownIds);
  if (meant) return mistake(`${code(first)} is not a command. Did you mean ${meant}?`);
  return { kind: "review", ...requestOf(verb === "full" ? rest : words, verb === "full") };
}

/** The command that was probably meant. A mistyped one would otherwise be read as a focus, and cost a review. */
function intendedCommand(verb: string, rest: string[], knownIds: Set<string>): string | undefined {
  const isAlone = rest.length === 0;
  const hasId = idsIn(rest[0] ?? "", knownIds).length > 0;
  if (distance(verb, "undismiss") < Math.min(3, distance(verb, "dismiss")) || (verb === "reopen" && hasId))
    return UNDISMISS;
  if (hasId && distance(verb, "dispute") <= 2) return DISPUTE;
  if (
    distance(verb, "dismiss") <= 2 ||
    (/^(?:ignore|resolve|reject|close|skip)$/.test(verb) && hasId) ||
    knownIds.has(verb)
  )
    return DISMISS;
  if (distance(verb, "override") <= 2 || /^(?:approve|bypass|overrule|skip|lgtm)$/.test(verb))
    return OVERRIDE;
  if (isAlone && verb === "accepted") return "`/review-plan accept`";
  if (isAlone && /^(?:stop|cancel|status|list)$/.test(verb)) return "`/review-plan help`";
  const isTypoOf = (word: string) =>
    verb !== word && (distance(verb, word) === 1 || [...verb].sort().join() === [...word].sort().join());
  const word = isAlone ? ["help", "full", "revise", "accept"].find(isTypoOf) : undefined;
  return word && `\`/review-plan ${word}\``;
}

/** An id of the wrong length counts too, so that it gets an error reply and is not read as the reason. */
function idsIn(word: string, knownIds: Set<string>): string[] {
  const parts = word
    .toLowerCase()
    .split(/[`#,;:.[\]()]+/)
    .filter(Boolean);
  const isId = (part: string) => knownIds.has(part) || /^\d{6}$|^(?=.*\d)(?=.*[a-f])[\da-f]{4,8}$/.test(part);
  return parts.every(isId) ? parts : [];
}

const asPath = (word: string) => word.replace(/^[`"']*(?:\.?\/)?|[`"',:]+$/g, "");

const mayBePlan = (path: string) => isProse(path) || /\w\//.test(path);

function leadingPlans(words: string[], isPlan: (path: string) => boolean): string[] {
  const paths = words.map(asPath);
  const end = paths.findIndex((path) => !isPlan(path));
  return end < 0 ? paths : paths.slice(0, end);
}

function requestOf(words: string[], full: boolean): ReviewRequest {
  const plans = leadingPlans(words, isProse);
  const focus = words.slice(plans.length).join(" ");
  const isFiller = /^(?:please|thanks|now|again|\W)*$/i.test(focus);
  return { plans, focus: isFiller ? "" : clip(focus, MAX_FOCUS), full };
}
