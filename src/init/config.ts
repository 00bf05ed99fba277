import { isDeepStrictEqual } from "node:util";
import { isMap, isNode, parseDocument, stringify } from "yaml";
import { areDefaultPlans } from "../config/globs.ts";
import type { Settings } from "../config/schema.ts";
import { labelOf } from "../config/shared.ts";

/** Whether the config sets `key` or has `extends`. Writing the key would override a shared value for good. */
export function decides(text: string, key: string): boolean {
  const values = parseDocument(text).toJS();
  return (values?.[key] ?? values?.extends) != null;
}

/** Which config `settings.plans` comes from. Undefined if the default applies. */
export function plansSetBy(text: string, { plans }: Settings) {
  if (parseDocument(text).toJS()?.plans != null) return "config";
  return areDefaultPlans(plans) ? undefined : "shared config";
}

export const withPlans = (text: string, plans: string[]) => withSetting(text, "plans", plans);

/** Turns `inline` on, unless the config already decides it. */
export const withInline = (text: string) =>
  decides(text, "inline") ? text : withSetting(text, "inline", true);

export function linesOnShared({ extends: extended, model, roles }: Settings, factsOnly: boolean): string[] {
  if (!extended) return [];
  const namesNoModel = model.length === 0 && !roles.critic?.length && !factsOnly;
  return [
    "",
    `The config extends ${labelOf(extended)}, so nothing was added to it. If that repository is private, give plangate's step the input config-token.`,
    ...(namesNoModel
      ? [`The workflow's "model" input beats both configs. Remove it once the shared config names a model.`]
      : []),
  ];
}

/** Sets one key in a config's text, and keeps everything else in it. */
function withSetting(text: string, key: string, value: unknown): string {
  const setting = { [key]: value };
  const document = parseDocument(text);
  const gap = text === "" || text.endsWith("\n") ? "" : "\n";
  const appended = `${text}${gap}${stringify(setting, { lineWidth: 0 })}`;
  const read = parseDocument(appended);
  if (read.errors.length === 0 && isDeepStrictEqual(read.toJS(), { ...document.toJS(), ...setting }))
    return appended;
  // A line cannot be appended to a map in braces, or if the key is there with no value. So the document is printed
  // again, which keeps comments but not spacing.
  const empty = document.get(key, true);
  const node = document.createNode(value);
  if (isNode(empty))
    node.commentBefore = [empty.commentBefore, empty.comment].filter(Boolean).join("\n") || undefined;
  if (!isMap(document.contents)) return `${text.replace(/^(?!\s*#).*\n?/gm, "")}\n${stringify(setting)}`;
  document.set(key, node);
  return document.toString({ lineWidth: 0 });
}
