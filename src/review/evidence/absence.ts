import { ignoredAmong } from "../../repo/ignored.ts";
import { isProse } from "../../util/file-kinds.ts";
import { QuotationFinder } from "../../util/quotation.ts";
import { clip } from "../../util/text.ts";
import { Codebase, fixedPartOf } from "./codebase.ts";
import type { Sources } from "./sources.ts";

/** The result of checking that something is absent. An empty search counts only if it could have found the text. */
type Absence = { summary: string } | { fault: string };

export function checkAbsenceInPlan(text: string, lines: string[], name: string): Absence {
  const quoted = `"${clip(text.trim(), 300)}"`;
  return new QuotationFinder(lines.map((line) => line.toLowerCase())).has(text.toLowerCase())
    ? { fault: `the ${name} does say ${quoted}` }
    : { summary: `The ${name} does not say ${quoted}.` };
}

export async function checkAbsence(
  text: string,
  glob: string,
  { codebase, laterTrees, planPath }: Sources,
): Promise<Absence> {
  if (text.includes("\n")) return { fault: "a search covers one line at a time" };
  if (text === "" && glob === "") return { fault: "it names nothing that is absent" };
  const counts = (path: string) => path !== planPath && (glob !== "" || !isProse(path));
  const scope = (await codebase.scopeOf(glob)).filter(counts);
  const isEmpty = scope.length === 0;
  if (isEmpty && /\s|,(?![^{]*\})/.test(glob)) return { fault: `${glob} is not one path or glob` };
  const unreadable = glob !== "" && (await whyUnreadable(glob, scope, codebase));
  if (unreadable) return { fault: `${unreadable}, so what it holds cannot be seen` };
  if (isEmpty && text !== "") return { fault: `no file matches ${glob}, so a search there proves nothing` };

  const later = codebase.originOf(glob) === "installed" ? [] : laterTrees.map((tree) => new Codebase(tree));
  for (const place of [codebase, ...later]) {
    const fault = await counterexample(text, glob, counts, place);
    const where = place === codebase ? "" : ` in ${place.tree.label}, on which the plan may build`;
    if (fault) return { fault: fault + where };
  }
  return {
    summary: text === "" ? `No file matches ${glob}.` : `"${text}" occurs nowhere in ${glob || "the code"}.`,
  };
}

/** Explains why a place only looks empty: it is a submodule, is ignored by git, or is not installed. */
async function whyUnreadable(glob: string, scope: string[], codebase: Codebase): Promise<string | undefined> {
  const place = fixedPartOf(glob);
  // A package that is not installed here may still be a dependency of the project.
  if (codebase.originOf(glob) === "installed")
    return (
      (await codebase.whyUnavailable(glob)) ??
      (scope.length === 0 ? `${place} is not installed here` : undefined)
    );
  const { tree } = codebase;
  const entries = await tree.entries();
  const opaque =
    scope.find((path) => entries.get(path)?.kind === "submodule") ??
    [...entries].find(([path, { kind }]) => kind !== "file" && glob.startsWith(`${path}/`))?.[0];
  if (opaque) return `${opaque} is a ${entries.get(opaque)?.kind}`;
  if (scope.length > 0) return undefined;
  if (/^(?:\.\.|\/|~)/.test(place)) return `${place} is outside the repository`;
  const example = glob
    .replaceAll("**/", "")
    .replace(/\{([^,}]*)[^}]*\}/g, "$1")
    .replace(/[*?]+/g, "x")
    .replace(/\/$/, "");
  return (await ignoredAmong(tree, [example])).has(example) ? `git ignores ${glob}` : undefined;
}

async function counterexample(
  text: string,
  glob: string,
  counts: (path: string) => boolean,
  place: Codebase,
) {
  if (text === "") {
    const file = (await place.paths(glob)).find(counts);
    return file && `${file} exists`;
  }
  const query = { patterns: [text], syntax: "literal", onlyMatch: true } as const;
  const { hits, unread, failure } = await place.search(query, glob);
  // A model may cite the regular expression that it gave to grep, which no file contains literally.
  const mayBePattern = /[\\|^$]|\.[*+]/.test(text);
  const asPattern = mayBePattern ? (await place.search({ ...query, syntax: "perl" }, glob)).hits : [];
  const hit = [...hits, ...asPattern].find(({ path }) => counts(path));
  if (hit) return `"${text}" does occur, at ${hit.path}:${hit.line}`;
  return failure || unread.some(counts)
    ? `the search for "${text}" could not cover every file; give a narrower glob`
    : undefined;
}
