import type { SymbolReference } from "../../plan/plan.ts";
import { isProse, isSource } from "../../util/file-kinds.ts";
import { folded } from "../../util/paths.ts";
import type { Evidence, Severity } from "../../verdict/schema.ts";
import { capSeverity } from "../../verdict/severity.ts";
import { namesDefinedIn } from "../definitions.ts";
import { siblingCreatingName } from "../excuses/sibling.ts";
import { capsOnSymbol, excuseForSymbol } from "../excuses/symbol.ts";
import { CONFIRMED, MADE_BY_PLAN, quoted, type Rule, refuted, searched, unchecked } from "../rule.ts";
import type { Scene } from "../scene.ts";
import { isTypoOf, nearestName, type Suggestion } from "../similar.ts";

const MOST_FILES_READ = 30;
const IN_DOUBT = unchecked("not found; it may be new, or a dependency's");

/** The plan builds on a function, class or constant that no code has. */
export const missingSymbol: Rule = {
  id: "missing-symbol",
  async judge(reference, scene) {
    if (reference.kind !== "symbol" || reference.intent === "creates") return undefined;
    const { name, subject, home } = reference;
    const hits = await scene.words.occurrences(name);
    const homes = home ? scene.filesAt(home) : [];
    if (hits.some(({ path }) => !isProse(path) || homes.includes(path)) || scene.hasModule(name))
      return CONFIRMED;
    if (reference.intent === "unclear")
      return scene.products.pasted.has(name) ? unchecked(MADE_BY_PLAN) : IN_DOUBT;

    const excuse = await excuseForSymbol(reference, scene);
    if (excuse) return unchecked(excuse);
    const sibling = await siblingCreatingName(name, scene);
    if (sibling && !sibling.caps) return unchecked(`${sibling.path} creates it`);

    const nearest = nearestName(name, await scene.words.resembling(name));
    const document = hits.find(({ path }) => path !== scene.planPath)?.path;
    const severity = severityOf(reference, nearest, document !== undefined);
    if (!severity) return IN_DOUBT;
    const inDocuments = document ? ` (only in documents, such as ${document})` : "";
    return refuted({
      severity: capSeverity(severity, { ...(await capsOnSymbol(reference, scene)), ...sibling?.caps }),
      title: `\`${subject}\` does not exist`,
      fix: nearest
        ? `${nearest.isObvious ? "Use" : "The nearest is"} \`${nearest.name}\`. If \`${name}\` is new, add a step that writes it.`
        : `Name the code that really does this, or add a step that writes \`${name}\`.`,
      evidence: [
        searched(
          `The word ${name} is in no code in ${scene.tree.label}${inDocuments}, and no earlier step of the plan defines it.`,
        ),
        ...(nearest ? await definitionNearby(nearest.name, scene) : []),
      ],
    });
  },
};

/** Undefined if the name is as likely to be new, or a dependency's, as to be a mistake. */
function severityOf(
  reference: SymbolReference,
  nearest: Suggestion | undefined,
  isDocumented: boolean,
): Severity | undefined {
  const { certainty, existing, isCode, home, intent, name } = reference;
  const isVariable = /^[A-Z\d_]+$/.test(name);
  if (certainty !== "stated") {
    const isSlip =
      nearest && name.length >= 8 && isTypoOf(name, nearest.name) && folded(name) !== folded(nearest.name);
    return existing || (home && !isVariable) || isSlip ? "MINOR" : undefined;
  }
  // With no sign that it is code, it may be a setting, a column or a value that lives outside the repository.
  if (!isCode && !home && (!existing || isVariable || isDocumented)) return "MINOR";
  if (nearest?.name.replace(/^_+/, "") === name) return "MINOR";
  if (nearest?.isObvious || intent === "deletes") return "MAJOR";
  return existing || (isCode && home) ? "BLOCKER" : "MAJOR";
}

/** Looks only in the files that the plan names: another search of the tree is not worth its time. */
async function definitionNearby(name: string, scene: Scene): Promise<Evidence[]> {
  const paths = scene.namedFiles().filter(isSource).slice(0, MOST_FILES_READ);
  const files = await Promise.all(
    paths.map(async (path) => ({ path, lines: (await scene.lines(path)) ?? [] })),
  );
  const defines = (text: string) => text.includes(name) && namesDefinedIn(text).includes(name);
  return files.flatMap((file) => quoted(file, file.lines.findIndex(defines) + 1)).slice(0, 1);
}
