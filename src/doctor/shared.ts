import type { Settings } from "../config/schema.ts";
import { labelOf, type SharedReader } from "../config/shared.ts";
import { filterAsync } from "../util/collections.ts";

/** How `doctor` reaches shared configs. */
export interface SharedAccess {
  reader: SharedReader;
  /** A reader with no token, which can see only public repositories. */
  publicReader: SharedReader;
  /** This repository's OWNER/REPO in lower case, if that is known. */
  ownName(): Promise<string | undefined>;
}

/** Warns of private shared configs, which the user's token can read but a workflow's default token cannot. */
export async function warningsOnToken(
  { shared = [] }: Settings,
  { publicReader, ownName }: SharedAccess,
  advice: string,
): Promise<string[]> {
  const unreadable = await filterAsync(shared, async (file) => {
    if (`${file.owner}/${file.repo}`.toLowerCase() === (await ownName())) return false;
    // A failure, such as a rate limit, does not show that the file is private.
    return !(await publicReader.read(file).catch(() => true));
  });
  return unreadable.map(
    (file) =>
      `${labelOf(file)} is private, and the workflow's token cannot read another repository. ${advice}`,
  );
}
