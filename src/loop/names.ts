import { unique } from "../util/collections.ts";

const MOST_WORDS = 5;

/** Safe in a path and in a branch's name, whatever the text. */
export function slugOf(text: string): string {
  const words = text
    .slice(0, 500)
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .match(/[a-z\d]{1,20}/g) ?? ["task"];
  return words.slice(0, MOST_WORDS).join("-");
}

/** Phase 2 comes before phase 10. */
export function inOrder(paths: string[]): string[] {
  return unique(paths).sort(new Intl.Collator("en", { numeric: true }).compare);
}
