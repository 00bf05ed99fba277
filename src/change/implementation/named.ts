import { posix } from "node:path";
import { closest } from "fastest-levenshtein";
import { groupBy, unique } from "../../util/collections.ts";
import { isProse } from "../../util/file-kinds.ts";
import { issueIn, pathOfIssue } from "../../util/issue-path.ts";
import { endsWithPath } from "../../util/paths.ts";
import type { Change } from "../change.ts";
import { realPathIn } from "../plan-folders.ts";
import type { ClaimedSteps, ImplementationJob, IssueReader, Versions } from "./job.ts";
import { type PlanLine, planLinesIn, saysNoPlan } from "./plan-lines.ts";

const MAX_NOTICES = 5;

/** The plans that `Plan:` lines name, and a failing job for each line that names no plan. */
export async function namedPlans(
  change: Change,
  options: { description?: string; repositoryUrl?: string; readIssue?: IssueReader },
  isPlan: (path: string) => boolean,
) {
  const inIssues = new Map<string, Versions>();
  const notices: string[] = [];
  let hasUnreadIssue = false;
  const resolveIssue = async ({ path, isInSentence, isInComment }: PlanLine, number: number) => {
    hasUnreadIssue ||= !isInSentence && !options.readIssue;
    if (isInSentence || !options.readIssue)
      return void notices.push(
        isInSentence
          ? `Issue ${path} was not taken as a plan. To have the code checked against its body, write \`Plan: ${path}\` alone on a line.`
          : `The plan in issue ${path} was not verified, as only the Action reads issues. Save its body to a file, and name that.`,
      );
    const issue = isInComment ? { refusal: inComment(path) } : await issueVersions(number, options.readIssue);
    if ("refusal" in issue) return issue;
    inIssues.set(path, issue);
    return { found: path };
  };
  const resolve = (line: PlanLine): Promise<Resolution | undefined> => {
    const number = issueIn(line.path);
    return number ? resolveIssue(line, number) : resolvePlanLine(line, change, isPlan);
  };
  const resolved = async (texts: string[]) => {
    const lines = texts.flatMap((text) => planLinesIn(text, options.repositoryUrl));
    const all: (PlanLine & Resolution)[] = [];
    const byTarget = groupBy(lines, (line) => `${line.isInSentence} ${line.isInComment} ${line.path}`);
    for (const same of byTarget.values()) {
      const resolution = same[0] && (await resolve(same[0]));
      if (resolution) all.push(...same.map((line) => ({ ...line, ...resolution })));
    }
    return all;
  };
  const described = await resolved([options.description ?? ""]);
  const inCommits = saysNoPlan(options.description ?? "") ? [] : await resolved(await change.messages());
  // A commit message cannot be edited, so the description overrules it, and a correct line cancels a typo.
  const committed = inCommits.filter(({ found, nearest }) => {
    if (found) return !described.some((line) => line.found === found);
    return (
      !described.some((line) => line.found) && !inCommits.some((line) => nearest && line.found === nearest)
    );
  });

  const named = new Map<string, ClaimedSteps>();
  const broken = new Map<string, ImplementationJob>();
  for (const { path, steps, found, nearest, refusal: given } of [...described, ...committed]) {
    const earlier = (found && named.get(found)) || [];
    if (found) named.set(found, !Array.isArray(earlier) || !steps ? "all" : [...earlier, steps]);
    else {
      const refusal =
        given ??
        `the line \`Plan: ${path}\` names no plan.${nearest ? ` Did you mean \`${nearest}\`?` : ""} In the description, name the right one or write \`Plan: none\``;
      broken.set(path, { change, path, planToVerify: { refusal } });
    }
  }
  return {
    named,
    broken: [...broken.values()],
    inIssues,
    hasUnreadIssue,
    notices: unique(notices).slice(0, MAX_NOTICES),
  };
}

type Resolution = { found?: string; nearest?: string; refusal?: string };

const inComment = (path: string) =>
  `the plan seems to be in a comment on issue ${path}, and comments are not read. Move it to the issue's body, and write \`Plan: ${path}\``;

/** A plan in an issue is treated like a merged one, since the change cannot rewrite it. */
export async function issueVersions(
  number: number,
  read: IssueReader,
): Promise<Versions | { refusal: string }> {
  const issue = await read(number);
  if ("refusal" in issue) return issue;
  const version = { path: pathOfIssue(number), bytes: Buffer.from(issue.body) };
  return { merged: version, forked: version, latest: version, issue };
}

/** The document that a `Plan:` line means; undefined if it is no path, as in "Plan: caching". */
async function resolvePlanLine(
  { path: typed, isInSentence }: PlanLine,
  change: Change,
  isPlan: (path: string) => boolean,
): Promise<Resolution | undefined> {
  const written = await realPathIn(change.store.tree(change.head), typed);
  const trees = await Promise.all(
    [change.head, change.base, change.mergeBase].map((commit) => change.store.tree(commit).paths()),
  );
  // A commit's line may name a plan that a later commit moved or deleted.
  const committed = (await change.commitsFor(".md")).flatMap(({ changes }) =>
    changes.map(({ path }) => path),
  );
  const documents = unique([...trees.flat(), ...committed].filter(isProse));
  const plans = documents.filter(isPlan);
  const folded = written.normalize().toLowerCase();
  const isFile = isProse(written);
  const among = (paths: string[], matches: (path: string) => boolean) =>
    paths.filter((path) => matches(path.normalize().toLowerCase()));

  const isInPlansFolder =
    isPlan(`${written}.md`) ||
    among(plans, (path) => path.startsWith(`${posix.dirname(folded)}/`)).length > 0;
  const byStem = among(plans, (path) => path.endsWith(`/${folded}.md`));
  if (!isFile && !written.includes("/") && byStem.length !== 1) return undefined;
  // A line such as "Plan: README.md gets a new section" is a sentence, and links no plan.
  if (isInSentence && !isInPlansFolder && among(plans, (path) => endsWithPath(path, folded)).length === 0)
    return undefined;

  const guesses = [
    documents.filter((path) => path === written),
    among(documents, (path) => path === folded || path === `${folded}.md`),
    among(plans, (path) => path.endsWith(`/${folded}`)),
    byStem,
    // The path may start with a link's branch name, or with folders on the author's machine.
    among(documents, (path) => path.includes("/") && folded.endsWith(`/${path}`))
      .sort((a, b) => b.length - a.length)
      .slice(0, 1),
    ...["tasks.md", "plan.md"].map((name) => among(documents, (path) => path === `${folded}/${name}`)),
    among(plans, (path) => path.startsWith(`${folded}/`)),
  ];
  const found = guesses.find((paths) => paths.length > 0) ?? [];
  if (found.length === 1 && found[0]) return { found: found[0] };
  if (!isFile && !isInPlansFolder && found.length === 0) return undefined;
  const candidates = [
    found,
    among(plans, (path) => path.includes(posix.parse(folded).name)),
    plans,
    documents,
  ].find((paths) => paths.length > 0);
  return { nearest: candidates && closest(written, candidates) };
}
