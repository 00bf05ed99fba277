import { once } from "../collections.ts";
import { decode, looksBinary, splitLines } from "../text.ts";
import type { Store } from "./store.ts";

const MAX_FILE_BYTES = 8 * 2 ** 20;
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

  async read(path: string): Promise<FileContent> {
    const content = await this.bytes(path);
    if ("unreadable" in content) return content;
    if (content.bytes.length > MAX_FILE_BYTES) return { unreadable: "is larger than 8 MiB" };
    if (looksBinary(content.bytes)) return { unreadable: "is not UTF-8 text" };
    const text = decode(content.bytes);
    return text.startsWith(LFS_POINTER)
      ? { unreadable: "is stored in Git LFS" }
      : { lines: splitLines(text) };
  }

  /** For callers that do not need to know why a file cannot be read. */
  async lines(path: string): Promise<string[] | undefined> {
    const content = await this.read(path);
    return "lines" in content ? content.lines : undefined;
  }
}
