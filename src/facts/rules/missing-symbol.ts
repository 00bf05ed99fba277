import { isProse } from "../../file-kinds.ts";
import type { SymbolReference } from "../../plan/plan.ts";
import { atMost, type Severity } from "../../verdict/finding.ts";
import { BUILTINS } from "../builtins.ts";
import { namesDefinedIn } from "../definitions.ts";
import { makes, siblingMaking } from "../excuses.ts";
import type { Products } from "../products.ts";
import { CONFIRMED, type Rule, refuted, searched, unchecked } from "../rule.ts";
import type { Scene } from "../scene.ts";
import { isTypoOf, nearestName, type Suggestion } from "../similar.ts";

const MOST_LINES_READ = 200;

/** The plan builds on a function, class or constant that no code has. */
export const missingSymbol: Rule = {
  id: "missing-symbol",
  async judge(reference, scene) {
    if (reference.kind !== "symbol" || reference.intent === "creates") return undefined;
    const { name, subject, home } = reference;
    const hits = await scene.words.occurrences(name);
    const homes = home ? scene.filesAt(home) : [];
    if (hits.some(({ path }) => !isProse(path) || homes.includes(path))) return CONFIRMED;
    // Components and classes are often known by their file's name alone.
    if (scene.index.withStem(name).some((path) => !isProse(path))) return CONFIRMED;
    if (reference.intent === "unclear") return unchecked("not found; it may be new, or a dependency's");

    const excuse = await excuseFor(reference, scene);
    if (excuse) return unchecked(excuse);
    const isMade = (products: Products) =>
      products.makersOfName(name).length > 0 || products.defined.has(name);
    const sibling = await siblingMaking(name, isMade, scene);
    if (sibling && !sibling.isDone) return unchecked(`${sibling.path} creates it`);

    const nearest = nearestName(name, await scene.words.resembling(name));
    let severity = severityOf(reference, nearest);
    if (!severity) return unchecked("not found; it may be new, or a dependency's");
    if (
      sibling ||
      (scene.index.opaque.some((path) => scene.index.files.get(path)?.kind === "submodule") &&
        !homes.length &&
        !reference.existing)
    )
      severity = atMost(severity, "MAJOR");

    const inDocuments = hits.find(({ path }) => path !== scene.planPath);
    return refuted({
      severity,
      title: `\`${subject}\` does not exist`,
      fix: nearest
        ? `${nearest.isObvious ? "Use" : "The nearest is"} \`${nearest.name}\`. If \`${name}\` is new, add a step that writes it.`
        : `Name the code that really does this, or add a step that writes \`${name}\`.`,
      evidence: [
        searched(
          `The word ${name} is in no code in ${scene.tree.label}${inDocuments ? ` (only in documents, such as ${inDocuments.path})` : ""}, and no step of the plan defines it.`,
        ),
      ],
    });
  },
};

async function excuseFor(reference: SymbolReference, scene: Scene): Promise<string | undefined> {
  const { name, owner, home, line, existing, certainty } = reference;
  const { products, plan } = scene;
  if (BUILTINS.has(name)) return "the language provides it";
  if (scene.words.isPartial) return "this partial clone lacks some source files";
  if (home && scene.filesAt(home).length === 0) return `${home} is not in the tree`;
  if (products.makersOfName(name).some((maker) => makes(maker, reference, plan)))
    return "the plan creates it";
  if (products.paths.some(({ subject }) => subject.includes(`/${name}.`))) return "the plan creates its file";

  // Code pasted further down does not excuse "the existing x": it may be the rewrite of a phantom.
  const pastedAt = existing || certainty === "stated" ? products.pasted.get(name) : undefined;
  if (pastedAt !== undefined && pastedAt < line) return "the plan's own code has it";
  if (!existing && (products.defined.has(name) || (certainty !== "stated" && products.pasted.has(name))))
    return "the plan's own code has it";
  if (owner && !home && !(await isOurs(owner, scene))) return `${owner} may be a dependency's`;
  return undefined;
}

async function isOurs(name: string, scene: Scene): Promise<boolean> {
  if (scene.index.withStem(name).some((path) => !isProse(path))) return true;
  const hits = (await scene.words.occurrences(name))
    .filter(({ path }) => !isProse(path))
    .slice(0, MOST_LINES_READ);
  const lines = await Promise.all(
    hits.map(async ({ path, line }) => (await scene.lines(path))?.[line - 1] ?? ""),
  );
  return (
    /^[A-Z]/.test(name) &&
    lines.some((line) => namesDefinedIn(line).includes(name) && !/require|import/.test(line))
  );
}

function severityOf(reference: SymbolReference, nearest: Suggestion | undefined): Severity | undefined {
  const { certainty, existing, isCode, home, intent, name } = reference;
  if (certainty !== "stated") return home || (nearest && isTypoOf(name, nearest.name)) ? "MINOR" : undefined;
  if (nearest?.isObvious || intent === "deletes") return "MAJOR";
  return (existing && (isCode || home)) || (isCode && home) ? "BLOCKER" : "MAJOR";
}
