import type { Surroundings } from "./passage.ts";
import { CELL, type Mention, type Passage, SLOT } from "./passage.ts";
import { type Action, actionNamed, openingVerb, verbsIn } from "./verbs.ts";
import { FIELDS } from "./vocabulary.ts";

/** Numbering and tags: a mention after only these still counts as opening its line. */
export const LEADING = /^(?:[\s\d.()*+•-]|\[\w+\]|T\d+|step\b:?)*$/i;
const ABOUT_FILES = /\b(?:files?|paths?)\b|文件/i;

/** The action on a mention with no verb before it, from its tag, table row, list lead-in or heading. */
export function fromPosition(
  passage: Passage,
  mention: Mention,
  { before, after }: Surroundings,
): Action | undefined {
  if (FIELDS.touches.test(passage.field ?? "")) return "touch";
  if (!LEADING.test(before)) return undefined;
  if (FIELDS.reads.test(passage.field ?? "")) return "read";
  if (passage.columns) return fromRow(passage, mention);
  if (mention !== passage.mentions[0]) return undefined;
  if (passage.headingLevel) return "touch";
  if (!passage.listDepth) return undefined;
  // "Files to modify" often lists a new file too, and says so beside it.
  return openingVerb(after) === "create" ? "add" : fromTitle(passage.lead ?? passage.headings.at(-1));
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
  const [action, other] = verbsIn(title.prose).filter((verb) =>
    ["create", "add", "edit", "delete"].includes(verb),
  );
  if (other) return "touch";
  // Under "Update `a.ts`:" the items are the edits, not further files.
  const listsFiles =
    title.mentions.length === 0 && (actionNamed(title.prose) || ABOUT_FILES.test(title.prose));
  if (action === "create" || action === "add") return listsFiles ? action : "add";
  if (!listsFiles) return undefined;
  // "Files changed" includes new files; "Files to modify" does not.
  return !action || /\b(?:changed?|changes|touch(?:ed)?)\b/i.test(title.prose) ? "touch" : action;
}
