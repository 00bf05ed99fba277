import { once } from "../collections.ts";
import { decode, looksBinary, splitLines } from "../text.ts";
import type { Store } from "./store.ts";

export const MAX_FILE_BYTES = 8 * 2 ** 20;
export const TOO_LARGE = { unreadable: "is larger than 8 MiB" };
const LFS_POINTER = "version https://git-lfs";

export interface Entry {
  kind: "file" | "symlink" | "submodule";
  id: string;
}

export type FileContent = { lines: string[] } | { unreadable: string };

/** A read-only view of one commit. */
export class Tree {
  constructor(
    readonly store: Store,
    readonly commit: string,
    /** Where the files lie, if this commit is a snapshot of the working tree. */
    readonly workTree: string | undefined,
  ) {}

  get label(): string {
    return this.workTree ? "the working tree" : this.commit.slice(0, 7);
  }

  readonly entries = once(async (): Promise<Map<string, Entry>> => {
    const listing = await this.store.git.text(["ls-tree", "-r", "-z", this.commit]);
    const entries = new Map<string, Entry>();
    for (const [, mode, id = "", path = ""] of listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)) {
      entries.set(path, {
        kind: mode === "160000" ? "submodule" : mode === "120000" ? "symlink" : "file",
        id,
      });
    }
    return entries;
  });

  async paths(): Promise<string[]> {
    return [...(await this.entries()).keys()];
  }

  async bytes(path: string): Promise<{ bytes: Buffer } | { unreadable: string }> {
    const entry = (await this.entries()).get(path);
    if (!entry) return { unreadable: "is not a file of the repository" };
    if (entry.kind !== "file") return { unreadable: `is a ${entry.kind}` };
    const bytes = await this.store.blob(entry.id);
    return bytes ? { bytes } : { unreadable: "is missing from this partial clone" };
  }

  async bytesIfAny(path: string): Promise<Buffer | undefined> {
    const content = await this.bytes(path);
    return "bytes" in content ? content.bytes : undefined;
  }

  /** The file that a path leads to, if its links stay in the tree. */
  async bytesThroughLinks(path: string): Promise<Buffer | undefined> {
    const input = `${this.commit}:${path}\n`;
    const { stdout } = await this.store.git.attempt(["cat-file", "--batch-check", "--follow-symlinks"], {
      input,
    });
    const id = /^(\w+) blob /.exec(stdout.toString())?.[1];
    return id === undefined ? undefined : this.store.blob(id);
  }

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

export function contentOf(bytes: Uint8Array): FileContent {
  if (bytes.length > MAX_FILE_BYTES) return TOO_LARGE;
  if (looksBinary(bytes)) return { unreadable: "is not UTF-8 text" };
  const text = decode(bytes);
  return text.startsWith(LFS_POINTER) ? { unreadable: "is stored in Git LFS" } : { lines: splitLines(text) };
}
