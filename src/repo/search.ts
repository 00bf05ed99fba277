import { availableParallelism } from "node:os";
import { groupBy, unique } from "../util/collections.ts";
import { BINARY_EXTENSIONS, PROSE_EXTENSIONS, VENDORED_FOLDERS } from "../util/file-kinds.ts";
import { escapeRegExp } from "../util/text.ts";
import { errorOf, failureOf, Git, type GitOutcome, saysNone } from "./git.ts";
import type { ObjectStore, Tree } from "./tree.ts";

export interface Hit {
  path: string;
  line: number;
  /** The line, or with `onlyMatch` the match. */
  text: string;
}

export interface Query {
  patterns: readonly string[];
  syntax: "literal" | "extended" | "perl";
  /** An extra Perl-style pattern for a literal search. It makes git search binary files too. */
  orPattern?: string;
  ignoreCase?: boolean;
  wholeWord?: boolean;
  onlyMatch?: boolean;
  /** Git pathspecs; the whole tree if absent. */
  within?: string[];
  timeoutMs?: number;
  maxBytes?: number;
}

export interface SearchResult {
  hits: Hit[];
  /** Files that a partial clone lacks. */
  unread: string[];
  /** Why the search did not finish: its pattern is invalid, too slow or too common. The hits are then incomplete. */
  failure?: string;
}

const SYNTAX_FLAGS = { literal: "-F", extended: "-E", perl: "-P" };
/** Git's threads block on each other's reads, so even two cores search a fifth faster with four threads. */
const THREADS = `--threads=${Math.max(4, availableParallelism())}`;
const LOCATED = ["-n", "-z"];
const MAX_JOINED_LENGTH = 1000;
/** PCRE refuses an expression that compiles to over 64 KB. */
const MAX_EXPRESSION_LENGTH = 20_000;
const BAD_PATTERN = /^fatal: (?:In '-' at |-e option, |command line, |.*(?:pcre|Perl-compatible))/im;

// These match lower case only, since ignoring case makes each search a fifth slower, and would only skip the odd `.PNG`.
const NOT_BINARY = BINARY_EXTENSIONS.map((extension) => `:!*.${extension}`);
const NOT_PROSE = PROSE_EXTENSIONS.map((extension) => `:(exclude,icase)*.${extension}`);
const NOT_OTHERS = [...VENDORED_FOLDERS.map((folder) => `:(exclude,glob)**/${folder}/**`), ":!*.min.js"];

export async function search(tree: Tree, query: Query): Promise<SearchResult> {
  const result = await trySearch(tree, query);
  if (result.failure) throw new Error(`git grep of ${tree.label} failed: ${result.failure}`);
  return result;
}

/** Returns a bad query's failure instead of throwing, so that the model which wrote the query can correct it. */
export async function trySearch({ store, commit }: Tree, query: Query): Promise<SearchResult> {
  return resultOf(await grep(store.git, query, [...LOCATED, commit]), `${commit}:`);
}

/** Searches files on disk, following no link. Paths are given from `folder`. */
export async function searchFolder(store: ObjectStore, folder: string, query: Query): Promise<SearchResult> {
  return resultOf(await grep(store.git, query, [...LOCATED, "--no-index"], folder));
}

/** Searches a checkout's tracked files on disk. Its own config applies, and may hide matches. */
export async function searchCheckout(root: string, query: Query): Promise<SearchResult> {
  const plain = ["--no-color", "--no-column", "--no-recurse-submodules"];
  return resultOf(await grep(new Git(root), query, [...LOCATED, ...plain]));
}

/**
 * The words in the project's own code that have one of these prefixes or suffixes, for suggesting a similar name.
 * It also reports whether any file is UTF-16, since that check costs little here and would slow an exact search.
 */
export async function wordsWithEnds(
  { store, commit }: Tree,
  { heads, tails }: { heads: string[]; tails: string[] },
  within: string[] = [],
): Promise<{ names: string[]; hasUtf16: boolean }> {
  const find = (query: Query) =>
    grep(store.git, { within: [...within, ...NOT_PROSE, ...NOT_OTHERS], timeoutMs: 60_000, ...query }, [
      "-h",
      commit,
    ]);
  // Git prints whole lines faster than matches alone, but minified files can overflow the buffer.
  const lines = await find({
    patterns: [...heads, ...tails],
    syntax: "literal",
    orPattern: String.raw`\xff\xfe|\xfe\xff`,
    maxBytes: 2 ** 24,
  });
  const pattern = `(${heads.join("|")})[A-Za-z0-9_]*|[A-Za-z0-9_]*(${tails.join("|")})`;
  const wordsAlone = { syntax: "extended", wholeWord: true, onlyMatch: true, maxBytes: 2 ** 26 } as const;
  const { stdout } =
    lines.end === "too-much-output" ? await find({ patterns: [pattern], ...wordsAlone }) : lines;
  const word = new RegExp(`\\b(?:${anyOf(heads)}\\w*|\\w+\\b(?<=${anyOf(tails)}))`, "g");
  const text = stdout.toString("latin1");
  const hasUtf16 = lines.end === "too-much-output" || /^(?:\xff\xfe|\xfe\xff)/m.test(text);
  return { names: unique(text.match(word) ?? []), hasUtf16 };
}

/** Throws if git failed for any reason other than a bad query. */
async function grep(git: Git, query: Query, args: string[], cwd?: string): Promise<GitOutcome> {
  const outcome = await grepJoined(git, query, args, cwd);
  const isTooSlow = outcome.end === "timeout" && query.syntax === "perl";
  const isQueryAtFault = outcome.end === "too-much-output" || isTooSlow || BAD_PATTERN.test(outcome.stderr);
  if (isFinished(outcome) || isQueryAtFault) return outcome;
  throw failureOf(["grep"], outcome);
}

/** Git scans each file once per pattern, so several literal patterns are joined into one. */
async function grepJoined(git: Git, query: Query, args: string[], cwd?: string): Promise<GitOutcome> {
  const { patterns, syntax, wholeWord, orPattern } = query;
  if (patterns.length === 0) return { stdout: Buffer.alloc(0), stderr: "", end: 1 };
  const run = (changed?: Partial<Query>) => grepOnce(git, { ...query, ...changed }, args, cwd);
  if (
    syntax !== "literal" ||
    patterns.length === 1 ||
    patterns.some(({ length }) => length > MAX_JOINED_LENGTH)
  )
    return run();
  const joined = anyOf(patterns);
  if (joined.length > MAX_EXPRESSION_LENGTH) {
    const sorted = patterns.toSorted();
    const half = (part: string[]) => grepJoined(git, { ...query, patterns: part }, args, cwd);
    const first = await half(sorted.slice(0, sorted.length >> 1));
    return isFinished(first) ? concatenated(first, await half(sorted.slice(sorted.length >> 1))) : first;
  }
  const expression = wholeWord ? `(?<!\\w)${joined}(?!\\w)` : joined;
  const outcome = await run({
    patterns: [orPattern ? `${expression}|${orPattern}` : expression],
    syntax: "perl",
    wholeWord: false,
  });
  // Git may be built without PCRE.
  return BAD_PATTERN.test(outcome.stderr) ? run() : outcome;
}

const isFinished = (outcome: GitOutcome) =>
  outcome.end === 0 ||
  saysNone({
    ...outcome,
    stderr: outcome.stderr.replace(/^error: .*(?:unable to read|Permission denied).*/gm, ""),
  });

const concatenated = (first: GitOutcome, second: GitOutcome): GitOutcome => ({
  stdout: Buffer.concat([first.stdout, second.stdout]),
  stderr: first.stderr + second.stderr,
  end: isFinished(second) ? 0 : second.end,
});

function grepOnce(git: Git, query: Query, args: string[], cwd: string | undefined): Promise<GitOutcome> {
  const flags = [
    SYNTAX_FLAGS[query.syntax],
    ...(query.ignoreCase ? ["-i"] : []),
    ...(query.wholeWord ? ["-w"] : []),
    // One stray NUL byte makes git call a source file binary. Bare matches are safe to print from those.
    ...(query.onlyMatch ? ["-o", "--text"] : [query.orPattern ? "--text" : "-I"]),
  ];
  const pathspecs = [...(query.within ?? []), ...NOT_BINARY];
  return git.attempt(["grep", THREADS, ...flags, "-f", "-", ...args, "--", ...pathspecs], {
    cwd,
    input: `${query.patterns.join("\n")}\n`,
    timeoutMs: query.timeoutMs ?? 120_000,
    maxBytes: query.maxBytes ?? 2 ** 28,
  });
}

/** `prefix` is what git puts before each path. */
function resultOf(outcome: GitOutcome, prefix = ""): SearchResult {
  const hits: Hit[] = [];
  for (const [, path = "", line, text = ""] of outcome.stdout
    .toString()
    .matchAll(/([^\0]*)\0(\d+)\0([^\n]*)\n/gy))
    hits.push({ path: path.slice(prefix.length), line: Number(line), text: text.trimEnd() });
  const unread = [...outcome.stderr.matchAll(/^error: '\w+:(.*)': unable to read/gm)].map(
    ([, path = ""]) => path,
  );
  return { hits, unread, failure: isFinished(outcome) ? undefined : errorOf(outcome) };
}

/** A regex that matches any of the texts, longest first. It is built as a prefix tree, so it stays fast for thousands. */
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
