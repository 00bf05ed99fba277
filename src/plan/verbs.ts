import { SLOT } from "./passage.ts";
import { ADJECTIVES, FILLER, NOUNS, VERBS } from "./vocabulary.ts";

type Verb = Exclude<keyof typeof VERBS, "send">;

/** What the words around a mention say is done with it. `touch` is a listing that fits old and new files alike. */
export type Action = Verb | "existing" | "touch" | "mention";

export const pattern = (source: string) => new RegExp(source, "i");

/** What may stand between a verb and its object. */
export const BETWEEN = `(?: ?(?:${FILLER}|${NOUNS.code}|${NOUNS.file}|${ADJECTIVES.existing})){0,4}`;

const { send: _, ...GOVERNING } = VERBS;
const FORMS = (Object.entries(GOVERNING) as [Verb, string][]).map(([action, verb]) => ({
  action,
  // After an article it is a noun: "The fix: …".
  governing: pattern(
    String.raw`(?<!\b(?:the|this|our|an?) )${verb}${BETWEEN} ?(?:\([^()]{0,30}\) ?)?[:—–\]-]? ?$`,
  ),
  alone: pattern(String.raw`^[^a-z\u4e00-\u9fff]*${verb}(?:\s*${NOUNS.file})?\s*(?:\(.*\))?\W*$`),
  opening: pattern(String.raw`^[^a-z\u4e00-\u9fff\ufffc]*${verb}`),
  anywhere: pattern(verb),
}));

/** The verb whose object comes right after these words. */
export function governingVerb(before: string): Verb | undefined {
  const nearby = before.slice(-100);
  return FORMS.find(({ governing }) => governing.test(nearby))?.action;
}

/** For a note, cell or title that is just a verb. "Remove `x`" tells of an edit, not of the file. */
export function actionNamed(words: string): Verb | undefined {
  return words.length < 60 && !words.includes(SLOT)
    ? FORMS.find(({ alone }) => alone.test(words))?.action
    : undefined;
}

export function openingVerb(words: string): Verb | undefined {
  return FORMS.find(({ opening }) => opening.test(words.slice(0, 40)))?.action;
}

export function verbsIn(words: string): Verb[] {
  return FORMS.filter(({ anywhere }) => anywhere.test(words)).map(({ action }) => action);
}
