import type { Result } from "../verdict/result.ts";

export function renderJson(result: Result): string {
  // The same JSON, spelled so that a workflow's log finds no command in it.
  return `${JSON.stringify(result, null, 2).replaceAll("##[", "##\\u005b")}\n`;
}
