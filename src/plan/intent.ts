import { CELL, type Mention, type Passage, SLOT } from "./passage.ts";
import type { Claim } from "./plan.ts";
import { isExcluded } from "./prose.ts";
import { ADJECTIVES, DOUBT, FIELDS, FILLER, NOUNS, TOPICS, VERBS } from "./vocabulary.ts";

/** What the words around a mention say is done with it. `touch` is a listing that fits old and new files alike. */
export type Action = keyof typeof VERBS | "existing" | "touch" | "mention";

export interface Surroundings {
  /** The mention's sentence, up to it and after it. */
  before: string;
  after: string;
}

const REACH = 240;
const SENTENCE_END = new RegExp(String.raw`(?<!\b(?:e\.g|i\.e|vs|etc|cf))[.!?](?=\s)|[;。${CELL}]`, "gi");
const pattern = (source: string) => new RegExp(source, "i");
const VERB_ENTRIES = Object.entries(VERBS) as [keyof typeof VERBS, string][];

const BETWEEN = String.raw`(?:\s*(?:${FILLER}|${NOUNS.code}|${NOUNS.file}|${ADJECTIVES.existing}|current)){0,4}`;
const GOVERNING = VERB_ENTRIES.map(([action, verb]) => ({
  action,
  before: pattern(String.raw`${verb}${BETWEEN}\s*(?:\([^()]{0,30}\)\s*)?[:—–-]?\s*$`),
  anywhere: pattern(verb),
  alone: pattern(
    String.raw`^[^\p{L}]*${verb}(?:\s*${NOUNS.file})?\s*(?:\(.*\))?\W*$`.replace(
      String.raw`[^\p{L}]`,
      "[^a-z\u4e00-\u9fff]",
    ),
  ),
}));
const described = (adjective: string) => ({
  before: pattern(
    String.raw`${adjective}(?:\s+(?!${FILLER}|to|for|from|with|and|or|on|by|via|as|is|uses?)[a-z-]+){0,2}\s*:?\s*$`,
  ),
  after: pattern(
    String.raw`^\s*(?:${NOUNS.code}|${NOUNS.file})?\s*(?:[([]|[—–:-]+|is|,)\s*(?:an?\s+)?${adjective}(?:\s*${NOUNS.file})?\s*(?:[),\].:—–-]|$)`,
  ),
});
const NEW = described(`(?:${ADJECTIVES.new}|created?|to create|added)`);
const EXISTING = described(ADJECTIVES.existing);
const ALREADY = pattern(
  String.raw`^\s*(?:${NOUNS.code}|${NOUNS.file})?\s*,?\s*(?:which |that )?(?:already exists|is already (?:defined|implemented))`,
);
const MADE_LATER =
  /^[^,]{0,30}?\b(?:is|are|be|gets?)\s+(?:created|added|written|generated|introduced)|^\s*\(?(?:created|added|introduced|generated)\b|^\s*\((?:from |see )?(?:task|plan|phase|step) /i;
const DESTINATION = pattern(
  String.raw`(?:${VERBS.move}|${VERBS.copy}|extracts?|extracted|promote).*(?:\b(?:to|into|as|under)\b|到|为|至)${BETWEEN}\s*$|(?:→|->|=>|⇒|\bbecomes?|\b(?:named|called))\s*$`,
);
const LIST_GAP = /^\s*(?:\([^()]{0,80}\))?\s*(?:[,、/+&]|,?\s*(?:and|or|和|与|及|或))\s*$/i;
const LEADING = /^(?:[\s\d.()*+•-]|\[\w+\]|T\d+|step\b:?)*$/i;
const TOUCH_LABEL = pattern(
  String.raw`(?:^|\s)(?:tests?(?: files?)?|files?|path|location|文件|测试)\s*(?:\([^()]*\))?:\s*$`,
);

export function surroundingsOf({ prose }: Passage, offset: number): Surroundings {
  return {
    before:
      prose
        .slice(Math.max(0, offset - REACH), offset)
        .split(SENTENCE_END)
        .at(-1) ?? "",
    after: prose.slice(offset + 1, offset + 1 + REACH).split(SENTENCE_END)[0] ?? "",
  };
}

/** The action on each mention of a passage. */
export function actionsIn(passage: Passage): Action[] {
  const actions: Action[] = [];
  /** What a list passes on: "(new)" binds to one path, "Modify:" to all. */
  let shared: Action = "mention";
  passage.mentions.forEach((mention, index) => {
    const around = surroundingsOf(passage, mention.offset);
    const previous = passage.mentions[index - 1];
    const continues = previous && LIST_GAP.test(passage.prose.slice(previous.offset + 1, mention.offset));
    if (!continues) shared = fromWordsBefore(around.before) ?? fromPosition(passage, mention) ?? "mention";
    actions.push(fromWordsAfter(around.after) ?? shared);
  });
  return actions;
}

function fromWordsAfter(after: string): Action | undefined {
  if (NEW.after.test(after)) return "create";
  if (MADE_LATER.test(after)) return "add";
  if (EXISTING.after.test(after) || ALREADY.test(after)) return "existing";
  const note = /^\s*\(([^()]{2,12})\)/.exec(after)?.[1];
  return note ? actionNamed(note) : undefined;
}

function fromWordsBefore(before: string): Action | undefined {
  if (NEW.before.test(before)) return "create";
  if (DESTINATION.test(before)) return "add";
  const action = GOVERNING.find((verb) => verb.before.test(before))?.action;
  if (EXISTING.before.test(before))
    return action === "delete" || action === "move" || action === "edit" ? action : "existing";
  return action ?? (TOUCH_LABEL.test(before) ? "touch" : undefined);
}

/** For a mention that opens its line or cell: the tag, table row, list lead-in or heading that governs it. */
function fromPosition(passage: Passage, mention: Mention): Action | undefined {
  if (FIELDS.touches.test(passage.field ?? "")) return "touch";
  if (!LEADING.test(surroundingsOf(passage, mention.offset).before)) return undefined;
  if (FIELDS.reads.test(passage.field ?? "")) return "read";
  if (passage.columns) return fromRow(passage, mention);
  if (mention !== passage.mentions[0]) return undefined;
  if (passage.headingLevel) return "touch";
  return passage.listDepth ? (fromTitle(passage.lead) ?? fromTitle(passage.headings.at(-1))) : undefined;
}

function fromRow(row: Passage, mention: Mention): Action | undefined {
  const column = row.prose.slice(0, mention.offset).split(CELL).length - 1;
  const cells = row.prose.split(CELL);
  const heading = row.columns?.[column] ?? "";
  if (/^\s*(?:new|to|after|target|destination)\b/i.test(heading)) return "add";
  if (cells.findIndex((cell) => cell.includes(SLOT)) !== column) return undefined;
  return cells.map(actionNamed).find(Boolean) ?? actionNamed(heading) ?? fromTitle(row.headings.at(-1));
}

function actionNamed(words: string): Action | undefined {
  return words.length < 60 ? GOVERNING.find(({ alone }) => alone.test(words))?.action : undefined;
}

const FILE_TITLE = pattern(NOUNS.file);
const CHANGES = new Set<Action>(["create", "add", "edit", "delete"]);

/** "Files to modify", "Add these stubs:". A title with two different verbs settles nothing. */
function fromTitle(title: Passage | undefined): Action | undefined {
  if (!title || title.prose.length > 120) return undefined;
  const [action, other] = GOVERNING.filter(
    (verb) => CHANGES.has(verb.action) && verb.anywhere.test(title.prose),
  ).map((verb) => verb.action);
  if (other) return "touch";
  if (action === "create" || action === "add")
    return actionNamed(title.prose) || FILE_TITLE.test(title.prose) ? action : "add";
  // Under "Update `a.ts`:" the items are the edits, not further files.
  const aboutFiles =
    title.mentions.length === 0 && (actionNamed(title.prose) || FILE_TITLE.test(title.prose));
  return aboutFiles
    ? (action ?? (/^\s*(?:files?|文件)\W*$/i.test(title.prose) ? "touch" : undefined))
    : undefined;
}

export const UNCLEAR: Claim = { intent: "unclear", certainty: "hedged" };

/** Weakens a claim that is negated, an example, out of scope or a guess. */
export function withDoubts(claim: Claim, passage: Passage, { before, after }: Surroundings): Claim {
  const hedged =
    DOUBT.hedge.test(before) ||
    DOUBT.hedge.test(after) ||
    /\bor\s*$/i.test(before) ||
    /^\s*\(?or\b/i.test(after);
  // Negation reaches to the end of its clause, and over a list.
  const clause =
    before
      .replace(/\([^()]*\)/g, "")
      .split(/[:—–]|,\s(?=[a-z]{3})(?!and|nor)|\b(?:but|so|then)\b/i)
      .at(-1) ?? "";
  const setAside =
    DOUBT.negation.test(clause) ||
    DOUBT.example.test(before.replace(/\([^()]*\)/g, "")) ||
    isExcluded(passage) ||
    TOPICS.outcome.test(/^([^:]{0,20}):/.exec(passage.prose.trimStart())?.[1] ?? "") ||
    FIELDS.elsewhere.test(passage.field ?? "");
  if (claim.intent === "creates")
    return setAside || hedged || /\bif\b/i.test(before + after)
      ? { ...claim, certainty: claim.certainty === "hedged" ? "hedged" : "implied" }
      : claim;
  if (setAside || DOUBT.absence.test(after.slice(0, 60).split(SLOT)[0] ?? "")) return UNCLEAR;
  return hedged || /\b(?:if|whether|unless)\b/i.test(clause) ? { ...claim, certainty: "hedged" } : claim;
}
