/** The part of a file's name before its first dot. */
export function stemOf(path: string): string {
  const name = nameOf(path);
  const dot = name.indexOf(".", 1);
  return dot < 0 ? name : name.slice(0, dot);
}

export function withoutExtension(path: string): string {
  return nameOf(path).replace(/(?<=.)\.\w+$/, "");
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Expects a path as git prints it. This runs over whole trees, so it skips the general cases of `posix.dirname`. */
export function folderOf(path: string): string {
  return path.includes("/") ? path.slice(0, path.lastIndexOf("/")) : ".";
}

/** All of a path's parent folders, outermost first. */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Whether `path` is `folder` or is inside it. */
export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

export function withoutLeadingParents(path: string): string {
  return path.replace(/^(?:\.\.\/|\/)+/, "");
}

/** Whether `tail` is `path`, or its last segments. */
export function endsWithPath(path: string, tail: string): boolean {
  return path === tail || path.endsWith(`/${tail}`);
}

export function eitherEndsWith(a: string, b: string): boolean {
  return endsWithPath(a, b) || endsWithPath(b, a);
}

/** Drops case and separators, so that `RecipeCard` equals `recipe_card`. */
export function folded(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, "");
}

const COMMON_STEMS = new Set(
  "index mod main lib init page route layout readme types utils skill spec".split(" "),
);

/** Whether many folders have a file of this name, so that two such files need not be related. */
export function hasCommonName(path: string): boolean {
  return COMMON_STEMS.has(folded(stemOf(path)));
}
