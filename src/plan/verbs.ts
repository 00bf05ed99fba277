import { SLOT } from "./passage.ts";
import { ADJECTIVES, FILLER, NOUNS, pattern, VERBS } from "./vocabulary.ts";

type Verb = Exclude<keyof typeof VERBS, "send">;

/** What the plan does with a mention. `touch` is a listing that fits old and new files alike. */
export type Action = Verb | "existing" | "touch" | "mention";

/** What may stand between a verb and its object. */
export const BETWEEN = `(?: ?(?:${FILLER}|${NOUNS.code}|${NOUNS.file}|${ADJECTIVES.existing})){0,4}`;

const { send: _, ...GOVERNING } = VERBS;
const FORMS = (Object.entries(GOVERNING) as [Verb, string][]).map(([action, verb]) => ({
  action,
  verb,
  anywhere: pattern(verb),
}));
const ANY_VERB = `(?:${FORMS.map(({ verb }) => `(${verb})`).join("|")})`;

// After an article, the word is a noun: "The fix: …".
const GOVERNS = new RegExp(
  String.raw`(?<!\b(?:the|this|our|an?) )${ANY_VERB}${BETWEEN} ?(?:\([^()]{0,30}\) ?)?[:—–\]-]? ?$`,
);
const ALONE = new RegExp(String.raw`^[^a-z\u4e00-\u9fff]*${ANY_VERB}(?:\s*${NOUNS.file})?\s*(?:\(.*\))?\W*$`);
const OPENS = new RegExp(String.raw`^[^a-z\u4e00-\u9fff\ufffc]*${ANY_VERB}`);

function verbIn(expression: RegExp, words: string): Verb | undefined {
  const [, ...verbs] = expression.exec(words.toLowerCase()) ?? [];
  return FORMS[verbs.findIndex(Boolean)]?.action;
}

/** The verb whose object comes right after these words. */
export function governingVerb(before: string): Verb | undefined {
  return verbIn(GOVERNS, before.slice(-100));
}

/** The verb of a note, cell or title that has nothing else. "Remove `x`" is an edit, so it has none. */
export function actionNamed(words: string): Verb | undefined {
  return words !== "" && words.length < 60 && !words.includes(SLOT) ? verbIn(ALONE, words) : undefined;
}

export function openingVerb(words: string): Verb | undefined {
  return verbIn(OPENS, words.slice(0, 40));
}

export function verbsIn(words: string): Verb[] {
  return FORMS.filter(({ anywhere }) => anywhere.test(words)).map(({ action }) => action);
}
