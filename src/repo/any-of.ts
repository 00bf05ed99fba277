import { groupBy, unique } from "../util/collections.ts";
import { escapeRegExp } from "../util/text.ts";

/** A regex for the longest of these texts. It is a prefix tree, so a thousand match as fast as ten. */
export function anyOf(texts: readonly string[]): string {
  const [only = "", other] = unique(texts);
  if (other === undefined) return escapeRegExp(only);
  const byFirst = groupBy(texts.filter(Boolean), ([first = ""]) => first);
  const branches = [...byFirst].map(
    ([first, same]) => escapeRegExp(first) + anyOf(same.map((text) => text.slice(first.length))),
  );
  if (texts.includes("")) branches.push("");
  return branches.length > 1 ? `(?:${branches.join("|")})` : branches.join();
}
