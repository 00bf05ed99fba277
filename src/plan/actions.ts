import { CELL, type Mention, type Passage, SLOT } from "./passage.ts";
import { surroundingsOf } from "./surroundings.ts";
import { ADJECTIVES, FIELDS, FILLER, NOUNS, VERBS } from "./vocabulary.ts";

/** What the words around a mention say is done with it. `touch` is a listing that fits old and new files alike. */
export type Action = keyof typeof VERBS | "existing" | "touch" | "mention";

const pattern = (source: string) => new RegExp(source, "i");
const VERB_ENTRIES = Object.entries(VERBS) as [keyof typeof VERBS, string][];

const BETWEEN = String.raw`(?:\s*(?:${FILLER}|${NOUNS.code}|${NOUNS.file}|${ADJECTIVES.existing}|current)){0,4}`;
const GOVERNING = VERB_ENTRIES.map(([action, verb]) => ({
  action,
  before: pattern(String.raw`${verb}${BETWEEN}\s*(?:\([^()]{0,30}\)\s*)?[:—–-]?\s*$`),
  anywhere: pattern(verb),
  alone: pattern(String.raw`^[^a-z\u4e00-\u9fff]*${verb}(?:\s*${NOUNS.file})?\s*(?:\(.*\))?\W*$`),
}));
const described = (adjective: string) => ({
  before: pattern(
    String.raw`${adjective}(?:\s+(?!${FILLER}|to|for|from|with|and|or|on|by|via|as|is|uses?)[a-z-]+){0,2}\s*:?\s*$`,
  ),
  after: pattern(
    String.raw`^\s*(?:${NOUNS.code}|${NOUNS.file})?\s*(?:[([]|[—–:-]+|is|,)\s*(?:an?\s+)?${adjective}(?:\s*${NOUNS.file})?\s*(?:[),\].:—–]|-(?!\w)|$)`,
  ),
});
const NEW = described(`(?:${ADJECTIVES.new}|created?|to create)`);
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
const ATTRIBUTE = /^ (?!as\b|is\b|has\b)[a-z]+s\b/;
/** "Create or update", "Modify/add" */
const MAKE = `(?:${VERBS.create}|${VERBS.add})`;
const EITHER_WAY = pattern(
  String.raw`(?:${MAKE} ?(?:or|/|或) ?${VERBS.edit}|${VERBS.edit} ?(?:or|/|或) ?${MAKE})${BETWEEN}\s*:?\s*$`,
);
const PLACE = /\b(?:in|of) (?:the )?$/i;
export const LEADING = /^(?:[\s\d.()*+•-]|\[\w+\]|T\d+|step\b:?)*$/i;
const TOUCH_LABEL = pattern(
  String.raw`(?:^|\s)(?:tests?(?: files?)?|files?|path|location|文件|测试)\s*(?:\([^()]*\))?:\s*$`,
);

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
    // "New `a.md` sections" are not a new `a.md`.
    const isAttribute = shared === "create" && ATTRIBUTE.test(around.after);
    actions.push(fromWordsAfter(around.after) ?? (isAttribute ? "add" : shared));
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
  if (EITHER_WAY.test(before)) return "touch";
  if (NEW.before.test(before)) return "create";
  if (DESTINATION.test(before)) return "add";
  const action = GOVERNING.find((verb) => verb.before.test(before))?.action;
  // "Create tests in `a.ts`" and "Delete the helper in `a.ts`" neither create nor delete the file.
  if (action === "create" && PLACE.test(before)) return "add";
  if ((action === "delete" || action === "move") && PLACE.test(before)) return "edit";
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

/** For a note, cell or title that is just a verb. "Remove `x`" tells of an edit, not of the file. */
function actionNamed(words: string): Action | undefined {
  return words.length < 60 && !words.includes(SLOT)
    ? GOVERNING.find(({ alone }) => alone.test(words))?.action
    : undefined;
}

const CHANGES = new Set<Action>(["create", "add", "edit", "delete"]);
const ABOUT_FILES = /\b(?:files?|paths?)\b|文件/i;

/** "Files to modify", "Add these stubs:". A title with two different verbs settles nothing. */
function fromTitle(title: Passage | undefined): Action | undefined {
  if (!title || title.prose.length > 120) return undefined;
  const [action, other] = GOVERNING.filter(
    (verb) => CHANGES.has(verb.action) && verb.anywhere.test(title.prose),
  ).map((verb) => verb.action);
  if (other) return "touch";
  // Under "Update `a.ts`:" the items are the edits, not further files.
  const listsFiles =
    title.mentions.length === 0 && (actionNamed(title.prose) || ABOUT_FILES.test(title.prose));
  if (action === "create" || action === "add") return listsFiles ? action : "add";
  if (!listsFiles) return undefined;
  // "Files changed" takes in new files; "Files to modify" does not.
  return !action || /\b(?:changed?|changes|touch(?:ed)?)\b/i.test(title.prose) ? "touch" : action;
}
