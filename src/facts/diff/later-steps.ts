import { posix } from "node:path";
import type { PathReference, Reference } from "../../plan/plan.ts";
import { pattern, VERBS } from "../../plan/vocabulary.ts";
import type { FileChange } from "../../repo/history.ts";
import { memoize } from "../../util/collections.ts";
import { eitherEndsWith, nameOf } from "../../util/paths.ts";
import type { RuleContext } from "../context.ts";
import type { Diff } from "./diff.ts";

const MOVE = String.raw`(?:${VERBS.move}|\b(?:mv|relocate)\b)`;
const MOVES = pattern(MOVE);
const MOVES_IT = pattern(String.raw`${MOVE} (?:it|them|(?:the|that|this) (?:new )?(?:file|module|script))\b`);
/** "Move the helper from `a.ts`" leaves the file where it is. */
const OUT_OF = /\b(?:from|of|in) \S*$/i;
const MAX_MOVES = 200;

/** Whether the plan creates a file and later deletes it or its folder, or the reverse. */
export function isUndoneLater(reference: PathReference, { after }: Diff): boolean {
  const undoes = (path: string) => (other: Reference) =>
    other.line > reference.line && other.intent !== reference.intent && eitherEndsWith(other.subject, path);
  const { subject } = reference;
  if (after.created.lifecycleOf(reference).some(undoes(subject))) return true;
  if (reference.intent === "deletes") return false;
  const segments = subject.split("/");
  return segments.slice(1).some((_, index) => {
    const folder = segments.slice(0, index + 1).join("/");
    const isRemoved = (other: Reference) => other.intent === "deletes" && undoes(folder)(other);
    return after.resolve(folder).length === 0 && after.mentionsOf(folder).some(isRemoved);
  });
}

/** The paths that follow a verb of moving, each with the words before it and the path that was named last. */
const movesIn = memoize((after: RuleContext) => {
  const paths = after.namedPaths();
  const moves = paths.flatMap((target, index) => {
    const [words = ""] = (after.plan.lines[target.line - 1] ?? "").slice(0, 500).split(target.subject);
    return MOVES.test(words) ? { target, words, previous: paths[index - 1]?.subject ?? "" } : [];
  });
  return moves.slice(0, MAX_MOVES);
});

/** Where a promised file is now, if a later step moves it and the change has it there. */
export function movedTo({ subject, line }: PathReference, diff: Diff): FileChange | undefined {
  const name = nameOf(subject);
  for (const { target, words, previous } of movesIn(diff.after)) {
    if (target.line < line || eitherEndsWith(target.subject, subject)) continue;
    const [lead = "", rest] = words.split(name);
    const isMeant =
      (rest !== undefined && MOVES.test(lead) && !OUT_OF.test(lead)) ||
      (MOVES_IT.test(words) && eitherEndsWith(previous, subject));
    const place = target.shape === "file" ? target.subject : posix.join(target.subject, name);
    if (!isMeant && nameOf(place) !== name) continue;
    const file = diff.changedAt(place).find(({ path, from, after }) => after && from !== path);
    if (file) return file;
  }
  return undefined;
}
