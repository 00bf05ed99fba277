import { isDeepStrictEqual } from "node:util";
import { isMap, isNode, parseDocument, stringify } from "yaml";

/** Whether a config's text gives `plans` a value. */
export const setsPlans = (text: string) => parseDocument(text).toJS()?.plans != null;

/** A config's text with `plans` set, and all else that it holds. */
export function withPlans(text: string, plans: string[]): string {
  const document = parseDocument(text);
  const gap = text === "" || text.endsWith("\n") ? "" : "\n";
  const appended = `${text}${gap}${stringify({ plans }, { lineWidth: 0 })}`;
  const read = parseDocument(appended);
  if (read.errors.length === 0 && isDeepStrictEqual(read.toJS(), { ...document.toJS(), plans }))
    return appended;
  // No line can be added to braces, or beside an empty `plans:`. This keeps comments, but not spacing.
  const empty = document.get("plans", true);
  const list = document.createNode(plans);
  if (isNode(empty))
    list.commentBefore = [empty.commentBefore, empty.comment].filter(Boolean).join("\n") || undefined;
  if (!isMap(document.contents)) return `${text.replace(/^(?!\s*#).*\n?/gm, "")}\n${stringify({ plans })}`;
  document.set("plans", list);
  return document.toString({ lineWidth: 0 });
}
