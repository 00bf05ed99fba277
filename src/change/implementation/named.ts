import { messagesIn } from "../../repo/history.ts";
import { groupBy } from "../../util/collections.ts";
import type { Change } from "../change.ts";
import type { ImplementationJob, Stated } from "./job.ts";
import { type PlanLine, planLinesIn } from "./plan-lines.ts";
import { resolvePlanLine } from "./resolve.ts";

/** The plans that `Plan:` lines name, and a failing job for each line that names no plan. */
export async function namedPlans(
  change: Change,
  options: { description?: string; repositoryUrl?: string },
  isPlan: (path: string) => boolean,
) {
  const resolved = async (texts: string[]) => {
    const lines = texts.flatMap((text) => planLinesIn(text, options.repositoryUrl));
    const all: (PlanLine & { found?: string; nearest?: string })[] = [];
    for (const same of groupBy(lines, ({ path, isInSentence }) => `${isInSentence} ${path}`).values()) {
      const resolution = same[0] && (await resolvePlanLine(same[0], change, isPlan));
      const outcome = resolution && ("path" in resolution ? { found: resolution.path } : resolution);
      if (outcome) all.push(...same.map((line) => ({ ...line, ...outcome })));
    }
    return all;
  };
  const described = await resolved([options.description ?? ""]);
  const inCommits = await resolved(await messagesIn(change.store, change.range));
  // A commit message cannot be edited, so the description overrules it, and a correct line cancels a typo.
  const committed = inCommits.filter(({ found, nearest }) =>
    found
      ? !described.some((line) => line.found === found)
      : !nearest || ![...described, ...inCommits].some((line) => line.found === nearest),
  );

  const named = new Map<string, Stated>();
  const broken = new Map<string, ImplementationJob>();
  for (const { path, steps, found, nearest } of [...described, ...committed]) {
    const earlier = (found && named.get(found)) || [];
    if (found) named.set(found, !Array.isArray(earlier) || !steps ? "all" : [...earlier, steps]);
    else {
      const refusal = `the line \`Plan: ${path}\` names no plan.${nearest ? ` Did you mean \`${nearest}\`?` : ""} Correct it in the description, or add the right line to a commit`;
      broken.set(path, { change, path, planToVerify: { refusal } });
    }
  }
  return { named, broken: [...broken.values()] };
}
