import {
  CELL,
  firstWords,
  lastWords,
  type Mention,
  type Passage,
  type Sentence,
  SLOT,
  sentenceAt,
} from "./passage.ts";
import { type Action, actionNamed, BETWEEN, governingVerb, openingVerb, verbsIn } from "./verbs.ts";
import { ADJECTIVES, FIELDS, FUNCTION_WORD, NOUNS, pattern, patternWith, VERBS } from "./vocabulary.ts";

const NOUN = `(?:${NOUNS.code}|${NOUNS.file})`;
const MAKE = `(?:${VERBS.create}|${VERBS.add})`;
const CHANGE = `(?:${VERBS.edit}|${VERBS.replace}|${VERBS.delete})`;

const note = (adjective: string) =>
  patternWith(
    adjective,
    String.raw`^ ?${NOUN}? ?(?:[([]|[—–:-]+|is|,)? ?(?:an? )?${adjective}(?: ?(?:file|module|test file|文件)(?![a-z]).*|(?: ?(?:folder|directory|package|script|目录))? ?(?:[),\].:—–]|-(?!\w)|$))`,
  );
const NEW_NOTE = note(`(?:${ADJECTIVES.new}|create|to create)`);
const EXISTING_NOTE = note(ADJECTIVES.existing);
const ALREADY = patternWith(
  "already",
  `^ ?${NOUN}? ?,? ?(?:which |that )?(?:already exists|is already (?:defined|implemented))`,
);
const MADE_ELSEWHERE = patternWith(
  String.raw`^.{0,40}(?:created|added|written|generated|introduced)|^ ?\(.{0,5}(?:task|plan|phase|step) `,
  String.raw`^ ?${NOUN}? ?[(,]? ?(?:which |that )?(?:(?:is|are|will be|to be|gets?) )?(?:created|added|written|generated|introduced)\b|^ ?\((?:from |see )?(?:task|plan|phase|step) [\w.-]+\)`,
);

const described = (adjective: string, word: string) => pattern(`${adjective}(?: ${word}){0,2} ?:? ?$`);
const ANY_WORD = String.raw`(?!${FUNCTION_WORD}|${VERBS.use}|\w+ing\b)[a-z-]+`;
const NEW_FILE = described(ADJECTIVES.new, "(?:files?|modules?|folders?|director(?:y|ies))");
const NEW_THING = described(ADJECTIVES.new, ANY_WORD);
export const CALLED_EXISTING = described(`(?<!\\b(?:no|any) )${ADJECTIVES.existing}`, ANY_WORD);

const EITHER_WAY = patternWith(
  `(?:or|/|或) ?(?:${MAKE}|${VERBS.edit})`,
  `(?:\\bor ${VERBS.create}|${MAKE} ?(?:or|/|或) ?${VERBS.edit}|${VERBS.edit} ?(?:or|/|或) ?${MAKE})${BETWEEN} ?:? ?$`,
);
const DESTINATION = pattern(
  String.raw`(?:(?:${VERBS.move}|${VERBS.copy}|${VERBS.send}).*(?:\b(?:to|into|(?<!\bsame\b.*)as|under)\b|到|为|至)|\breplace\b.*\bwith)${BETWEEN} ?$|(?:\bbecomes?|\bnamed|(?<!\b(?:already|is|are|was|be) )\bcalled) ?$`,
);
/** Between files it is a move. Between names it is as often a chain of calls as a renaming. */
const ARROW = /(?:→|->|=>|⇒) ?$/;
const MOVING = pattern(VERBS.move);
const TOUCH_LABEL = pattern(
  String.raw`(?:^| )(?:tests?(?: files?)?|files?|path|location|文件|测试) ?(?:\([^()]*\))?: ?$`,
);
const PLACE = /\b(?:in|of) (?:the )?$/i;
const LIST_GAP = /^\s*(?:\([^()]{0,80}\))?\s*(?:[,、/+&]|,?\s*(?:and|or|和|与|及|或))\s*$/i;

/** "Remove `a.ts` imports", "The new `a.ts` will…": the verb is not about the file itself. */
const ITS_USES =
  /^(?:['’]s\b| (?:will|should|imports?|importers|calls?|callers|call sites?|references?|usages?|uses)\b)/i;
const ITS_PARTS = /^ (?!as\b|is\b|has\b)[a-z]+s\b/;
const TAKEN_OFF_A_LIST = new RegExp(`^ from (?!${SLOT})`);

const NUMBERING = String.raw`(?:^|, so |forget to )(?:[\s\d.()*+•-]|\[\w+\]|t\d+|step \d+:?|then|also)*`;
/** "Fix the bug in X", "Remove the loop from X", but not "Remove dead code (X)" */
const CHANGED_WITHIN = pattern(
  String.raw`${NUMBERING}${CHANGE} (?:(?!${MAKE}(?! (?:in|from) ?$)|\b(?:to|with|so|like|as|and|for)\b)[^,:—(]){1,60}(?:\b(?:in|from)|(?<!${VERBS.delete}.*)\() ?$`,
);
/** "In X, change…", "Open X and change…" */
const OPENED = pattern(`${NUMBERING}(?:in|open|在) ?$`);
const THEN_CHANGED = pattern(String.raw`^ ?(?:\([^()]*\))?(?:[,:]| and|中|里) ?${CHANGE}`);

/** What the plan does with a mention, and the words that say so. */
export interface Reading {
  action: Action;
  words?: string;
}

/** The action on each mention of a passage. */
export function actionsIn(passage: Passage, isFile: (index: number) => boolean): Reading[] {
  /** Carries over a list: "Modify:" applies to every path in it, "(new)" only to one. */
  let shared: Reading = { action: "mention" };
  return passage.mentions.map((mention, index) => {
    const sentence = sentenceAt(passage, mention.offset);
    if (!continuesList(passage, index)) {
      const byWords =
        isFile(index) && isSaidEdited(sentence)
          ? "edit"
          : fromWordsBefore(sentence.before, isFile(index) || mention.text.includes("/"));
      const byPosition = byWords ? undefined : fromPosition(passage, mention, sentence);
      const title =
        passage.field ?? passage.columns?.join(" | ") ?? (passage.leadIn ?? passage.headings.at(-1))?.prose;
      shared = {
        action: byWords ?? byPosition ?? "mention",
        words: lastWords(byPosition && title ? title : sentence.before),
      };
    }
    const noted = fromWordsAfter(sentence.after);
    if (noted) return { action: noted, words: firstWords(sentence.after) };
    return { ...shared, action: narrowed(shared.action, sentence) };
  });
}

/** Whether only a comma or a conjunction parts a mention from the one before. */
export function continuesList({ mentions, prose }: Passage, index: number): boolean {
  const [previous, mention] = [mentions[index - 1], mentions[index]];
  return !!previous && LIST_GAP.test(prose.slice(previous.offset + 1, mention?.offset));
}

function isSaidEdited({ before, after }: Sentence): boolean {
  return CHANGED_WITHIN.test(before) || (OPENED.test(before) && THEN_CHANGED.test(after));
}

function fromWordsBefore(before: string, isPath: boolean): Action | undefined {
  if (EITHER_WAY.test(before)) return "touch";
  if (NEW_FILE.test(before)) return "create";
  if (NEW_THING.test(before) || DESTINATION.test(before)) return "add";
  if (ARROW.test(before)) return isPath || MOVING.test(before) ? "add" : "touch";
  const action = governingVerb(before);
  // "Create tests in `a.ts`" and "Delete the helper in `a.ts`" neither create nor delete the file.
  if (action === "create" && PLACE.test(before)) return "add";
  if ((action === "delete" || action === "move") && PLACE.test(before)) return "edit";
  const isChange = action === "delete" || action === "move" || action === "edit" || action === "replace";
  if (!isChange && CALLED_EXISTING.test(before)) return "existing";
  return action ?? (TOUCH_LABEL.test(before) ? "touch" : undefined);
}

function fromWordsAfter(after: string): Action | undefined {
  if (NEW_NOTE.test(after)) return "create";
  if (MADE_ELSEWHERE.test(after)) return "add";
  if (EXISTING_NOTE.test(after) || ALREADY.test(after)) return "existing";
  // "(delete)" is about the file, but "(add tests)" describes an edit.
  return actionNamed(/^ ?\(([^() ]{2,12})\)/.exec(after)?.[1] ?? "");
}

function narrowed(action: Action, { before, after }: Sentence): Action {
  // "A changed `a.ts` triggers a build" describes a case, and changes nothing.
  if (action === "edit" && /ed $/i.test(before) && ITS_PARTS.test(after)) return "mention";
  if (action === "create") return ITS_USES.test(after) || ITS_PARTS.test(after) ? "add" : action;
  if (action === "delete" && TAKEN_OFF_A_LIST.test(after)) return "use";
  return (action === "delete" || action === "edit") && ITS_USES.test(after) ? "use" : action;
}

/** Numbering and tags: a mention after only these still counts as opening its line. */
export const LEADING = /^(?:[\s\d.()*+•-]|\[\w+\]|T\d+|step\b:?)*$/i;
const ABOUT_FILES = /\b(?:files?|paths?)\b|文件/i;

/** The action on a mention with no verb before it, from its tag, table row, list lead-in or heading. */
function fromPosition(passage: Passage, mention: Mention, { before, after }: Sentence): Action | undefined {
  if (FIELDS.touches.test(passage.field ?? "")) return "touch";
  if (!LEADING.test(before)) return undefined;
  if (FIELDS.reads.test(passage.field ?? "")) return "read";
  if (passage.columns) return fromRow(passage, mention);
  if (mention !== passage.mentions[0]) return undefined;
  if (passage.headingLevel) return "touch";
  if (!passage.listDepth) return undefined;
  // "Files to modify" often lists a new file too, and says so beside it.
  return openingVerb(after) === "create" ? "add" : fromTitle(passage.leadIn ?? passage.headings.at(-1));
}

function fromRow(row: Passage, mention: Mention): Action | undefined {
  const cells = row.prose.split(CELL);
  const column = row.prose.slice(0, mention.offset).split(CELL).length - 1;
  const heading = row.columns?.[column] ?? "";
  if (/^\s*(?:new|to|after|target|destination)\b/i.test(heading)) return "add";
  if (cells.findIndex((cell) => cell.includes(SLOT)) !== column) return undefined;

  const described = openingVerb(cells[column + 1] ?? "");
  const named = cells.map(actionNamed).find(Boolean) ?? actionNamed(heading);
  if (named || described === "create") return named ?? "add";
  return (
    fromTitle(row.headings.at(-1)) ?? (described === "edit" && ABOUT_FILES.test(heading) ? "edit" : undefined)
  );
}

/** "Files to modify", "Add these stubs:". A title with two different verbs fits old and new files. */
function fromTitle(title: Passage | undefined): Action | undefined {
  if (!title || title.prose.length > 120) return undefined;
  const verbs = verbsIn(title.prose);
  const [action, other] = verbs.filter((verb) => ["create", "add", "edit", "delete"].includes(verb));
  if (other) return "touch";
  // Under "Update `a.ts`:" the items are the edits, not further files.
  const listsFiles =
    title.mentions.length === 0 && (actionNamed(title.prose) || ABOUT_FILES.test(title.prose));
  // Under "Add `rate` to each of these:" the items are where it goes.
  const [object] = title.mentions;
  const hasObject = object && governingVerb(sentenceAt(title, object.offset).before) === "add";
  if (action === "create" || action === "add") return listsFiles ? action : hasObject ? "touch" : "add";
  if (!listsFiles) return undefined;
  if (!action && verbs.includes("read")) return "read";
  // "Files changed" includes new files; "Files to modify" does not.
  return !action || /\b(?:changed?|changes|touch(?:ed)?)\b/i.test(title.prose) ? "touch" : action;
}
