import type { Change } from "../change/change.ts";
import type { PlanJob } from "../change/job.ts";
import { familyOf } from "../models/family.ts";
import { frontMatterLength, frontMatterPassages } from "../plan/front-matter.ts";
import { trailersOf } from "../repo/history.ts";
import { unique } from "../util/collections.ts";

/** Matches a front-matter key or commit trailer that names an author, such as `author-model` or `Co-authored-by`. */
const AUTHOR_KEY =
  /^(?:(?:author|ai|planner)[_-]?model|model|authors?|planner|agent|(?:co-?authored|assisted|generated|made|created|written)[_-]?(?:by|with))$/i;
const MAX_COMMITS = 100;

/** The model families that the `author-model` setting names. */
export const statedFamilies = (stated = "") => familiesAmong(stated.split(/[,\n]/));

/** The model families that wrote a plan. Tries the setting, then the front matter, then the commit trailers. */
export async function authorFamilies(
  stated: string | undefined,
  job: PlanJob,
  planLines: string[],
): Promise<string[]> {
  if (stated) return statedFamilies(stated);
  const inPlan = familiesAmong(
    frontMatterPassages(planLines.slice(0, frontMatterLength(planLines)))
      .filter(({ field = "" }) => AUTHOR_KEY.test(field.replace(/^metadata\./, "")))
      .map(({ line }) => planLines[line - 1]?.replace(/^[\s-]*(?:[\w-]+:)?/, "") ?? ""),
  );
  // A plan from outside the repository has no commits to read trailers from.
  const isCommitted = job.commits ? job.commits.length > 0 : (await job.head.entries()).has(job.path);
  if (inPlan.length > 0 || !isCommitted) return inPlan;

  const revisions = job.commits
    ? ["--no-walk", ...job.commits.slice(0, MAX_COMMITS)]
    : ["-1", job.head.commit];
  return familiesIn(await trailersOf(job.head.store, revisions, job.commits ? undefined : job.path));
}

/** The model families that wrote a change's code. */
export async function coderFamilies(stated: string | undefined, { store, range }: Change): Promise<string[]> {
  if (stated) return statedFamilies(stated);
  return familiesIn(await trailersOf(store, [`-${MAX_COMMITS}`, range]));
}

function familiesIn(trailers: string[]): string[] {
  const pairs = trailers.map((line) => line.split(/:(.*)/));
  return familiesAmong(pairs.filter(([key = ""]) => AUTHOR_KEY.test(key)).map(([, value = ""]) => value));
}

/** Email addresses are ignored: a person at a model vendor is not a model. */
function familiesAmong(names: string[]): string[] {
  return unique(names.flatMap((name) => familyOf(name.replace(/[^\s@]*@\S*/g, "").trim()) ?? []));
}
