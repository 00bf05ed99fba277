import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Limits, tooLarge } from "./client.ts";
import { type Archive, type Pin, Unavailable } from "./ecosystem.ts";

const MAX_FILES = 30_000;

/** Checks an archive against the lockfile's hash, and writes its regular files into `folder`. Nothing in it is run. */
export async function unpack(
  archive: Archive,
  { hashes }: Pin,
  folder: string,
  limits: Limits,
): Promise<void> {
  const room = { bytes: limits.megabytes * 1e6, files: MAX_FILES };
  if (statSync(archive.path).size > room.bytes) throw tooLarge(limits);
  const bytes = readFileSync(archive.path);
  if (hashes.length > 0 && !hashes.some((hash) => hash === (archive.hash ?? hashLike(hash, bytes))))
    throw new Unavailable("the registry's archive does not have the lockfile's hash", true);

  const fits = (size: number) => {
    room.bytes -= size;
    return room.bytes >= 0 && --room.files >= 0;
  };
  mkdirSync(folder, { recursive: true });
  if (archive.format === "tar") {
    const { extract } = await import("tar");
    await extract({
      file: archive.path,
      cwd: folder,
      strip: archive.depth,
      preserveOwner: false,
      filter: (_, entry) => "type" in entry && entry.type === "File" && fits(entry.size),
    });
  } else {
    const { unzipSync } = await import("fflate");
    const files = unzipSync(bytes, {
      filter: ({ name, originalSize }) => !name.endsWith("/") && fits(originalSize),
    });
    for (const [name, content] of Object.entries(files)) {
      const parts = name.split(/[/\\]/).slice(archive.depth);
      if (parts.includes("..")) continue;
      const path = join(folder, ...parts);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
    }
  }
  if (room.bytes < 0) throw tooLarge(limits);
  if (room.files < 0) throw new Unavailable(`it has over ${MAX_FILES} files`, true);
}

/** Hashes `bytes` with the algorithm and the encoding that `example` uses. */
function hashLike(example: string, bytes: Uint8Array): string | undefined {
  const [, algorithm, mark] = /^(sha(?:1|256|384|512))([-:])/.exec(example) ?? [];
  return (
    algorithm &&
    `${algorithm}${mark}${createHash(algorithm)
      .update(bytes)
      .digest(mark === "-" ? "base64" : "hex")}`
  );
}
