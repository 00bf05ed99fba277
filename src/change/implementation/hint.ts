import { groupBy, unique } from "../../collections.ts";
import { eitherEndsWith, nameOf } from "../../paths.ts";
import type { Plan } from "../../plan/plan.ts";
import { planIn } from "../../plan/read.ts";
import { search } from "../../repo/search.ts";
import type { Change } from "../change.ts";
import { filesNamedBy } from "./work.ts";

const MOST_FILES = 300;
const MOST_PLANS_READ = 5;
const FEWEST_SHARED = 2;
const LEAST_SHARE = 0.5;

/** Says so if a change that names no plan looks like the work of a merged one. */
export async function hintFor(
  change: Change,
  code: string[],
  isPlan: (path: string) => boolean,
): Promise<string | undefined> {
  const base = change.store.tree(change.mergeBase);
  if (code.length < FEWEST_SHARED || code.length > MOST_FILES || !(await base.paths()).some(isPlan))
    return undefined;

  const patterns = unique(code.map(nameOf)).filter((name) => !name.includes("\n"));
  const { hits } = await search(base, {
    patterns,
    syntax: "literal",
    onlyMatch: true,
    within: ["*.md", "*.markdown"],
  });
  const likeliest = [
    ...groupBy(
      hits.filter(({ path }) => isPlan(path)),
      ({ path }) => path,
    ),
  ]
    .map(([path, own]) => ({ path, names: unique(own.map(({ text }) => text)).length }))
    .reverse()
    .sort((a, b) => b.names - a.names)
    .slice(0, MOST_PLANS_READ);
  const added = change.files.filter(({ before }) => !before).map(({ path }) => path);
  for (const { path } of likeliest) {
    const bytes = await base.bytesIfAny(path);
    const plan = planIn(bytes);
    if (!bytes || !plan) continue;
    const shared = filesNamedBy({ yardstick: { path, bytes, plan } }, code);
    if (
      shared.length >= Math.max(FEWEST_SHARED, LEAST_SHARE * code.length) &&
      seemsUnderWay(plan, shared, added)
    )
      return `This change touches ${shared.length} files that \`${path}\` names. If it implements that plan, add the line \`Plan: ${path}\` to its description or a commit message.`;
  }
  return undefined;
}

/** Old plans name the busiest files too. So the change must add a file of the plan's, or most of a plan that adds none. */
function seemsUnderWay({ references, steps }: Plan, shared: string[], added: string[]): boolean {
  if (shared.some((path) => added.includes(path))) return true;
  const files = references
    .filter((reference) => reference.kind === "path")
    .filter(({ shape }) => shape === "file");
  if (steps.some(({ isTicked }) => isTicked) && steps.every(({ isTicked }) => isTicked)) return false;
  if (files.some(({ intent, certainty }) => intent === "creates" && certainty === "stated")) return false;
  const edited = unique(files.filter(({ edits }) => edits).map(({ subject }) => subject));
  const touched = edited.filter((subject) => shared.some((path) => eitherEndsWith(path, subject)));
  return touched.length > LEAST_SHARE * edited.length;
}
