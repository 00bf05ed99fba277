import type { Facts } from "../../facts/check.ts";
import { makesName } from "../../plan/introductions.ts";
import { describePlace, type Reference } from "../../plan/plan.ts";
import { groupBy, unique } from "../../util/collections.ts";
import { clip } from "../../util/text.ts";

const MAX_PLACES = 3;

/**
 * Lists names that are not in the code, where the fact check cannot tell if that is a mistake. Functions come first.
 */
export async function unknownNames({ results, tree: { planIndex, code } }: Facts): Promise<string[]> {
  const keyOf = (it: Reference) => (it.kind === "symbol" ? it.name : it.subject);
  const mayBeWrong = (it: Reference) =>
    it.kind === "path"
      ? it.shape === "file" && !planIndex.says(it.subject, "creates", "writes")
      : !makesName(keyOf(it), planIndex);
  const lookups = results.filter(
    ({ rule, reference }) => rule.id.startsWith("missing-") && mayBeWrong(reference),
  );
  const unknown = [...groupBy(lookups, ({ reference }) => keyOf(reference))]
    .filter(([, same]) => same.every(({ outcome }) => outcome.state === "unchecked"))
    .map(([name, same]) => ({ name, all: same.map(({ reference }) => reference) }));
  const rankOf = (all: Reference[]) =>
    all.some((it) => "isCode" in it && it.isCode) ? 0 : all[0]?.kind === "path" ? 2 : 1;
  const rows = unknown
    .sort((a, b) => rankOf(a.all) - rankOf(b.all))
    .map(async ({ name, all }) => {
      const nearest = all[0]?.kind === "symbol" && (await code.words.nearest(name));
      const places = unique(all.map((it) => describePlace(planIndex.placeOf(it)))).slice(0, MAX_PLACES);
      return `- ${clip(name, 100)} (${places.join(", ")}${nearest ? `; the code has ${nearest}` : ""})`;
    });
  return Promise.all(rows);
}
