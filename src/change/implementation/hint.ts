import type { Query, SearchResult } from "../../repo/search.ts";
import { groupBy, unique } from "../../util/collections.ts";
import { nameOf } from "../../util/paths.ts";

const MAX_FILES = 300;
const MAX_PLANS_READ = 5;
const MIN_SHARED = 2;
const MIN_SHARE = 0.5;

interface HintInput {
  /** The description and the commit messages. */
  texts: string[];
  repositoryUrl: string | undefined;
  /** The changed files that are code. */
  code: string[];
  added: string[];
  isPlan(path: string): boolean;
  exists(path: string): boolean;
  /** Reads the merged plans. Absent if there is no checkout. */
  documents?: {
    search(query: Query): Promise<SearchResult>;
    read(path: string): Promise<Uint8Array | undefined>;
  };
}

export type Hint = { hint?: string; nothingToReview?: string };

/** Suggests a `Plan:` line to a change that links no plan, if it mentions one or seems to implement one. */
export async function hintFor(given: HintInput): Promise<Hint> {
  const { texts, code, isPlan, exists, repositoryUrl } = given;
  const mayMention = code.length > 0 && texts.some((text) => /\.(?:md|markdown)/i.test(text));
  const isPresentPlan = (path: string) => isPlan(path) && exists(path);
  const line =
    mayMention && (await import("./plan-lines.ts")).lineForMention(texts, isPresentPlan, repositoryUrl);
  if (!line) return { hint: await hintFromFiles(given) };
  return {
    nothingToReview: `no plan is linked. To link one, add to the description: ${line}`,
    hint: `This change mentions a plan, but only a \`Plan:\` line links one. To have the code reviewed against it, put \`${line}\` on a line of its own in the description. With no list of steps, such as "(steps 1-2)", that claims them all.`,
  };
}

async function hintFromFiles({ documents, code, added, isPlan }: HintInput): Promise<string | undefined> {
  if (!documents || code.length < MIN_SHARED || code.length > MAX_FILES) return undefined;
  const patterns = unique(code.map(nameOf)).filter((name) => !name.includes("\n"));
  const { hits } = await documents.search({
    patterns,
    syntax: "literal",
    onlyMatch: true,
    within: ["*.md", "*.markdown"],
  });
  const inPlans = hits.filter(({ path }) => isPlan(path));
  const fewest = Math.min(patterns.length, Math.max(MIN_SHARED, (MIN_SHARE * patterns.length) / 2));
  const likeliest = [...groupBy(inPlans, ({ path }) => path)]
    .map(([path, own]) => ({ path, names: unique(own.map(({ text }) => text)).length }))
    .filter(({ names }) => names >= fewest)
    .reverse()
    .sort((a, b) => b.names - a.names)
    .slice(0, MAX_PLANS_READ);
  for (const { path } of likeliest) {
    // Most pull requests have nothing to do with a plan, and never load its parser.
    const [{ planIn }, { filesNamedBy, seemsImplemented }] = await Promise.all([
      import("../../plan/read.ts"),
      import("./plan-files.ts"),
    ]);
    const bytes = await documents.read(path);
    const plan = planIn(bytes);
    if (!bytes || !plan) continue;
    const shared = filesNamedBy({ planToVerify: { path, bytes, plan } }, code);
    if (
      shared.length >= Math.max(MIN_SHARED, MIN_SHARE * code.length) &&
      seemsImplemented(plan, shared, added)
    )
      return `This change touches ${shared.length} files that \`${path}\` names. If it implements that plan, add the line \`Plan: ${path}\` to its description or a commit message.`;
  }
  return undefined;
}
