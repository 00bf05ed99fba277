// The types and the syntax of `extends`. The code hosts' reader uses this file too, so it imports no library.

/** A repository at a branch, a tag or a commit. */
export interface Source {
  owner: string;
  repo: string;
  ref: string;
}

export interface SharedFile extends Source {
  path: string;
}

/** The value of `extends`. With no path, the config is looked for at the default paths. */
export interface Extended extends Source {
  path?: string;
}

export interface SharedReader {
  /** Undefined if the server shows no such file. Any other failure throws, and names its cause. */
  read(file: SharedFile): Promise<Uint8Array | undefined>;
  /** A sentence for the user on why the server may show no such file, and what to do about it. */
  whyMissing: string;
}

export const EXTENDS_FORM = "Write one OWNER/REPO@REF or OWNER/REPO/PATH@REF, as in my-org/.github@main";

const NAME = /^[\w.-]+$/;
/** A short form of git's rules for what a ref's name may not contain. */
const NOT_IN_REF = /[\s\p{Cc}~^:?*[\\]|\.\.|@\{|^\/|\/\/|\/$/u;

export const labelOf = ({ owner, repo, path, ref }: Extended) =>
  `${owner}/${repo}${path === undefined ? "" : `/${path}`}@${ref}`;

/** Whether a path stays within its repository, however often a server decodes it. */
export const isPlainPath = (path: string) =>
  !/[\p{Cc}\\%?#]/u.test(path) && path.split("/").every((part) => !/^\.{0,2}$/.test(part));

/** Parses the value of `extends`. If it is not valid, this returns advice for the user. */
export function parseExtended(text: string): Extended | string {
  const [place = "", ...afterAt] = text.trim().split("@");
  const [owner = "", repo = "", ...parts] = place.split("/");
  const ref = afterAt.join("@");
  if (/:\/\/|^git@|^(?:www\.)?github\.com\//i.test(text)) return `It takes no address. ${EXTENDS_FORM}`;
  if (!NAME.test(owner) || !NAME.test(repo) || !isPlainPath(place)) return EXTENDS_FORM;
  if (ref === "") return `Add a branch, a tag or a commit, as in ${place}@main`;
  if (NOT_IN_REF.test(ref)) return "Give one branch, tag or commit after the @";
  return { owner, repo, ref, path: parts.join("/") || undefined };
}
