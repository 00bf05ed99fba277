import { NOT_FETCHED, type Tree } from "../repo/tree.ts";
import { filterAsync } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";
import { decode, looksBinary } from "../util/text.ts";

export interface ConfigFile {
  path: string;
  bytes: Uint8Array;
  /** A warning for the user, set if both the .yml and the .yaml file exist. */
  notice?: string;
}

/** The first of `paths` that exists. */
export async function configIn(tree: Tree, paths: string[]): Promise<ConfigFile | undefined> {
  const [path, unread] = await filterAsync(paths, (name) => tree.entry(name));
  if (!path) return undefined;
  const content = await tree.bytes(path);
  if ("unreadable" in content)
    throw new InputError(
      `${path} ${content.unreadable}.${content === NOT_FETCHED ? "" : " Make it a plain file."}`,
    );
  const notice = unread && `${unread} is not read, because ${path} exists too. Keep one of them.`;
  return { path, bytes: content.bytes, notice };
}

export function textOf({ path, bytes }: ConfigFile): string {
  if (looksBinary(bytes)) throw new InputError(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return decode(bytes).replaceAll("\r", "\n");
}
