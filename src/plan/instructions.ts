import { type Sentence, SLOT } from "./passage.ts";
import {
  EXISTING,
  FILE_NOUNS,
  isFiller,
  LABEL_WORDS,
  setOf,
  VERB_WORDS,
  type Verb,
  wordsIn,
} from "./vocabulary.ts";

/** What a label, or a sentence that opens with a verb, says to do with a mention. */
export interface Instruction {
  verb: Verb;
  /** Whether the mention is the verb's object, the place where the verb acts, or the destination of a move. */
  role: "object" | "place" | "destination";
  isLabel?: boolean;
  /** Set if the sentence opens by naming a file, as in "In `cart.ts`, update `total()`". */
  isInOpeningFile?: boolean;
  words: string;
}

const LEADS = setOf("then also next first finally now ,");
const JOINERS = setOf("and then , 中 里 并");
const LABEL_JOINERS = setOf("to be or and");
const PLACES = setOf("in inside into from to at");
/** After one of these words, a file may be named only for comparison: "Retry as it is done in `a.ts`". */
const TURNS = new Set([...PLACES, ...setOf("( with like as for so that if by using per")]);
const MAX_WORDS_BETWEEN = 6;

/** The verb of a text that is only a label, such as "Modify", "New files" or "Files to delete". */
export function labelIn(words: string[]): Verb | undefined {
  const [verb, ...others] = words.flatMap((word) => LABEL_WORDS.get(word) ?? []);
  const fits = (word: string) =>
    [LABEL_WORDS, FILE_NOUNS, EXISTING, LABEL_JOINERS].some((it) => it.has(word));
  if (words.length === 0 || !words.every(fits)) return undefined;
  // "New tests" does not mean new files, since a new test may go into an existing file.
  const isOfTests = verb === "create" && /^tests?$/.test(words.at(-1) ?? "");
  return verb && !isOfTests && others.every((other) => other === verb) ? verb : "write";
}

export function instructionOn({ before, after }: Sentence): Instruction | undefined {
  const all = wordsIn(before);
  const words = all.slice(all.findIndex((word) => !LEADS.has(word)));
  const shown = before.trim().replaceAll(SLOT, "…").slice(-60);
  const label = /(?:[:—–]_*|\bor \w+) ?$/.test(before) ? labelIn(words) : undefined;
  if (label) return { verb: label, role: "object", isLabel: true, words: shown };

  const opensWithFile = words[0] === "in" || words[0] === "在" || words[0] === "open";
  if (opensWithFile && words.length === 1) {
    const verb = VERB_WORDS.get(wordsIn(after).find((word) => !JOINERS.has(word)) ?? "");
    if (verb) return { verb, role: "place", words: shown };
  }
  const isInOpeningFile = opensWithFile && words[1] === SLOT;
  const [first = "", ...between] = lastInstructionIn(isInOpeningFile ? words.slice(2) : words);
  const verb = VERB_WORDS.get(first);
  const role = verb && roleAfter(verb, between);
  return role && { verb, role, isInOpeningFile, words: shown };
}

/** The words of the last instruction in a sentence with several, as in "Create `a.ts`, and modify `b.ts`". */
function lastInstructionIn(given: string[]): string[] {
  const words = given.slice(given.findIndex((word) => !JOINERS.has(word)));
  if (!VERB_WORDS.has(words[0] ?? "")) return [];
  const start = words.findLastIndex(
    (word, at) =>
      VERB_WORDS.has(word) && JOINERS.has(words[at - 1] ?? "") && [SLOT, ","].includes(words[at - 2] ?? ""),
  );
  return words.slice(Math.max(0, start));
}

function roleAfter(verb: Verb, between: string[]): Instruction["role"] | undefined {
  const last = between.findLastIndex((word) => !isFiller(word));
  if (last < 0) return "object";
  const preposition = between[last] ?? "";
  const object = between.slice(0, last).filter((word) => word !== SLOT && !JOINERS.has(word));
  if (!PLACES.has(preposition) || object.length > MAX_WORDS_BETWEEN || object.some((word) => TURNS.has(word)))
    return undefined;
  const adds = verb === "add" || verb === "create";
  if (preposition === "in" || preposition === "inside") return "place";
  // "Change it from `a` to `b`" names values, not places.
  if (preposition === "from") return adds || verb === "edit" ? undefined : "place";
  return adds ? "place" : verb === "move" ? "destination" : undefined;
}

/** Matches "(if needed)" or ", or similar" right after a mention. Later, "if" mostly describes the code's behaviour. */
const DOUBT =
  /^\W*(?:if|unless|or|optional(?:ly)?(?= ?[^\w ]|$)|maybe|possibly|likely|probably|to be created)\b|^\W*(?:\?|如果|可能|或)/i;
/** Matches a note such as "(the name may differ)" or "(update if needed)". */
const DOUBT_IN_NOTE =
  /^ ?\([^()]*\b(?:if (?:present|needed|it exists)|otherwise|may (?:differ|vary|not exist)|tbd|in .*repo(?:sitory)?)\b/i;
/** Matches later words such as "Create it first" or "in your home folder". */
const DOUBT_LATER =
  /\b(?:creat(?:e|ing) (?:it|one|the file|if)|or create|delete it|in your)\b|不存在|[(\u241f] ?if (?:(?:it )?exists|present)/i;

/** Whether the plan is unsure that the mentioned thing exists, as in "(if it exists)" or "Create it if needed". */
export function isConditional({ before, after, rest }: Sentence): boolean {
  return (
    DOUBT.test(after) || DOUBT_IN_NOTE.test(after) || DOUBT_LATER.test(rest) || /\ufffc,? or $/.test(before)
  );
}

/** True for "a new helper `total()`" and "`total()`, a new helper". */
export const isCalledNew = ({ before, after }: Sentence) =>
  /\bnew (?:(?:file|module)(?: at)?:? |\w+ )?$/i.test(before) ||
  /^\W*(?:a |is )new\b|\bdefined below/i.test(after);

/** True for "the existing `total()`", but not for "no existing `total()`" or "React's existing `useId()`". */
export function isCalledExisting({ before, after }: Sentence): boolean {
  if (/^ ?(?:\(existing\)|(?:\w+ )?already exists\b)/i.test(after)) return true;
  const words = wordsIn(before);
  const at = words.findLastIndex((word) => EXISTING.has(word));
  const isDefinite = !/^(?:no|not|an?|any|without)$|['’]s?$/.test(words[at - 1] ?? "");
  return at >= 0 && isDefinite && words.slice(at + 1).every(isFiller);
}
