import DataLoader from "dataloader";
import { memoize } from "../util/collections.ts";
import { decode, looksBinary, splitLines } from "../util/text.ts";
import { FETCH_ALL, type Git, literal } from "./git.ts";

export const MAX_FILE_BYTES = 8 * 2 ** 20;
export const TOO_LARGE = { unreadable: "is larger than 8 MiB" };
export const NOT_FETCHED = { unreadable: `is missing from this partial clone. ${FETCH_ALL}` };
const MAX_SINGLE_LOOKUPS = 3;
/** Git refuses a path that leaves the tree. */
const PLAIN_PATH = /^(?!\/|.*\.\.)[\w ./-]{1,500}$/;
const LFS_POINTER = "version https://git-lfs";

export interface Entry {
  kind: "file" | "symlink" | "submodule";
  id: string;
}

/** Keyed by the first two digits of git's file mode. */
const KINDS: Record<string, Entry["kind"]> = { 10: "file", 12: "symlink", 16: "submodule" };

export type FileContent = { lines: string[] } | { unreadable: string };

/** The methods of `Store` that only read. It is declared here so that `tree.ts` need not import `store.ts`. */
export interface ObjectStore {
  readonly folder: string;
  readonly git: Git;
  tree(commit: string): Tree;
  /** Undefined if the store lacks the commit. */
  treeIdOf(commit: string): Promise<string | undefined>;
  /** Undefined for an object that a partial clone lacks. */
  blob(id: string): Promise<Buffer | undefined>;
  /** The commits whose parents a shallow history lacks. */
  shallowCommits(): Set<string>;
}

/** A read-only view of one commit. */
export class Tree {
  constructor(
    readonly store: ObjectStore,
    readonly commit: string,
    /** The folder on disk, if this commit is a snapshot of the working tree. */
    readonly workTree: string | undefined,
  ) {}

  get label(): string {
    return this.workTree ? "the working tree" : this.commit.slice(0, 7);
  }

  private listed: Promise<Map<string, Entry>> | undefined;
  private singleLookups = 0;

  entries(): Promise<Map<string, Entry>> {
    this.listed ??= this.store.git.text(["ls-tree", "-r", "-z", this.commit]).then(entriesIn);
    return this.listed;
  }

  /** The first few paths are looked up alone, to avoid listing a large tree. */
  entry(path: string): Promise<Entry | undefined> {
    return this.lookups.load(path);
  }

  private readonly lookups = new DataLoader(async (paths: readonly string[]) => {
    this.singleLookups += paths.length;
    const isFew =
      !this.listed &&
      this.singleLookups <= MAX_SINGLE_LOOKUPS &&
      paths.every((path) => PLAIN_PATH.test(path));
    const entries = isFew
      ? entriesIn(await this.store.git.text(["ls-tree", "-z", this.commit, "--", ...paths.map(literal)]))
      : await this.entries();
    return paths.map((path) => entries.get(path));
  });

  /** An id that is equal for any two commits with the same files. */
  async contentId(): Promise<string> {
    return (await this.store.treeIdOf(this.commit)) ?? this.commit;
  }

  async paths(): Promise<string[]> {
    return [...(await this.entries()).keys()];
  }

  async bytes(path: string): Promise<{ bytes: Buffer } | { unreadable: string }> {
    const entry = await this.entry(path);
    if (!entry) return { unreadable: "is not a file of the repository" };
    if (entry.kind !== "file") return { unreadable: `is a ${entry.kind}` };
    const bytes = await this.store.blob(entry.id);
    return bytes ? { bytes } : NOT_FETCHED;
  }

  async bytesIfAny(path: string): Promise<Buffer | undefined> {
    const content = await this.bytes(path);
    return "bytes" in content ? content.bytes : undefined;
  }

  /** Like `bytesIfAny`, but follows symlinks that stay inside the repository. */
  readonly bytesThroughLinks = memoize(async (path: string): Promise<Buffer | undefined> => {
    const input = `${this.commit}:${path}\n`;
    const answer = await this.store.git.text(["cat-file", "--batch-check", "--follow-symlinks"], { input });
    const id = /^(\w+) blob /.exec(answer)?.[1];
    return id === undefined ? undefined : this.store.blob(id);
  });

  async read(path: string): Promise<FileContent> {
    const content = await this.bytes(path);
    return "unreadable" in content ? content : contentOf(content.bytes);
  }

  /** For callers that do not need to know why a file cannot be read. */
  async lines(path: string): Promise<string[] | undefined> {
    const content = await this.read(path);
    return "lines" in content ? content.lines : undefined;
  }
}

function entriesIn(listing: string): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  // Each row is "MODE TYPE ID\tPATH".
  for (const row of listing.split("\0").slice(0, -1)) {
    const tab = row.indexOf("\t");
    const kind = KINDS[row.slice(0, 2)];
    if (kind) entries.set(row.slice(tab + 1), { kind, id: row.slice(row.lastIndexOf(" ", tab) + 1, tab) });
  }
  return entries;
}

export function contentOf(bytes: Uint8Array): FileContent {
  if (bytes.length > MAX_FILE_BYTES) return TOO_LARGE;
  if (looksBinary(bytes)) return { unreadable: "is not UTF-8 text" };
  const text = decode(bytes);
  return text.startsWith(LFS_POINTER) ? { unreadable: "is stored in Git LFS" } : { lines: splitLines(text) };
}
