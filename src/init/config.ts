import { isDeepStrictEqual } from "node:util";
import { isMap, isNode, parseDocument, stringify } from "yaml";

const sets = (text: string, key: string) => parseDocument(text).toJS()?.[key] != null;

/** Whether a config's text gives `plans` a value. */
export const setsPlans = (text: string) => sets(text, "plans");

export const withPlans = (text: string, plans: string[]) => withSetting(text, "plans", plans);

/** A team's own choice stays. */
export const withInline = (text: string) => (sets(text, "inline") ? text : withSetting(text, "inline", true));

/** A config's text with one key set, and all else that it holds. */
function withSetting(text: string, key: string, value: unknown): string {
  const setting = { [key]: value };
  const document = parseDocument(text);
  const gap = text === "" || text.endsWith("\n") ? "" : "\n";
  const appended = `${text}${gap}${stringify(setting, { lineWidth: 0 })}`;
  const read = parseDocument(appended);
  if (read.errors.length === 0 && isDeepStrictEqual(read.toJS(), { ...document.toJS(), ...setting }))
    return appended;
  // No line can be added to braces, or beside an empty key. This keeps comments, but not spacing.
  const empty = document.get(key, true);
  const node = document.createNode(value);
  if (isNode(empty))
    node.commentBefore = [empty.commentBefore, empty.comment].filter(Boolean).join("\n") || undefined;
  if (!isMap(document.contents)) return `${text.replace(/^(?!\s*#).*\n?/gm, "")}\n${stringify(setting)}`;
  document.set(key, node);
  return document.toString({ lineWidth: 0 });
}
