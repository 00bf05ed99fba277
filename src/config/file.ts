import type { Tree } from "../repo/tree.ts";
import { InputError } from "../util/errors.ts";
import { decode, looksBinary } from "../util/text.ts";

export interface ConfigFile {
  path: string;
  bytes: Uint8Array;
}

export async function configIn(tree: Tree, path: string): Promise<ConfigFile | undefined> {
  if (!(await tree.entry(path))) return undefined;
  const content = await tree.bytes(path);
  if ("unreadable" in content) throw new InputError(`${path} ${content.unreadable}. Make it a plain file.`);
  return { path, bytes: content.bytes };
}

export function textOf({ path, bytes }: ConfigFile): string {
  if (looksBinary(bytes)) throw new InputError(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return decode(bytes).replaceAll("\r", "\n");
}
