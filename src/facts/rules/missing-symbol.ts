import type { SymbolReference } from "../../plan/plan.ts";
import { isProse, isSource } from "../../util/file-kinds.ts";
import { folded } from "../../util/paths.ts";
import type { Evidence, Severity } from "../../verdict/schema.ts";
import { capSeverity } from "../../verdict/severity.ts";
import type { RuleContext } from "../context.ts";
import { siblingCreatingName } from "../exemptions/sibling.ts";
import { capsOnSymbol, symbolExemption } from "../exemptions/symbol.ts";
import { CONFIRMED, CREATED_BY_PLAN, quoted, type Rule, refuted, searched, unchecked } from "../rule.ts";
import { isTypoOf, nearestName, type Suggestion } from "../similar.ts";
import { namesDefinedIn } from "../syntax.ts";

const MAX_FILES_READ = 30;
const UNCERTAIN = unchecked("not found; it may be new, or a dependency's");

/** The plan builds on a function, class or constant that no code has. */
export const missingSymbol: Rule = {
  id: "missing-symbol",
  async check(reference, context) {
    if (reference.kind !== "symbol" || reference.intent === "creates") return undefined;
    const { name, subject, file } = reference;
    const hits = await context.words.occurrences(name);
    const files = file ? context.filesAt(file) : [];
    if (hits.some(({ path }) => !isProse(path) || files.includes(path)) || context.hasModule(name))
      return CONFIRMED;
    if (reference.intent === "unclear")
      return context.created.pasted.has(name) ? unchecked(CREATED_BY_PLAN) : UNCERTAIN;

    const exemption = await symbolExemption(reference, context);
    if (exemption) return unchecked(exemption);
    const sibling = await siblingCreatingName(name, context);
    if (sibling && !sibling.caps) return unchecked(`${sibling.path} creates it`);

    const nearest = nearestName(name, await context.words.resembling(name));
    const document = hits.find(({ path }) => path !== context.planPath)?.path;
    const severity = severityOf(reference, nearest, document !== undefined);
    if (!severity) return UNCERTAIN;
    const inDocuments = document ? ` (only in documents, such as ${document})` : "";
    return refuted({
      severity: capSeverity(severity, { ...(await capsOnSymbol(reference, context)), ...sibling?.caps }),
      title: `\`${subject}\` does not exist`,
      fix: nearest
        ? `${nearest.isObvious ? "Use" : "The nearest is"} \`${nearest.name}\`. If \`${name}\` is new, add a step that writes it.`
        : `Name the code that really does this, or add a step that writes \`${name}\`.`,
      evidence: [
        searched(
          `The word ${name} is in no code in ${context.tree.label}${inDocuments}, and no earlier step of the plan defines it.`,
        ),
        ...(nearest ? await definitionNearby(nearest.name, context) : []),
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
  const { certainty, existing, isCode, file, intent, name } = reference;
  const isVariable = /^[A-Z\d_]+$/.test(name);
  if (certainty !== "stated") {
    const isTypo =
      nearest && name.length >= 8 && isTypoOf(name, nearest.name) && folded(name) !== folded(nearest.name);
    return existing || (file && !isVariable) || isTypo ? "MINOR" : undefined;
  }
  // With no sign that it is code, it may be a setting, a column or a value that lives outside the repository.
  if (!isCode && !file && (!existing || isVariable || isDocumented)) return "MINOR";
  if (nearest?.name.replace(/^_+/, "") === name) return "MINOR";
  if (nearest?.isObvious || intent === "deletes") return "MAJOR";
  return existing || (isCode && file) ? "BLOCKER" : "MAJOR";
}

/** Looks only in the files that the plan names: another search of the tree is not worth its time. */
async function definitionNearby(name: string, context: RuleContext): Promise<Evidence[]> {
  const paths = context.namedFiles().filter(isSource).slice(0, MAX_FILES_READ);
  const files = await Promise.all(
    paths.map(async (path) => ({ path, lines: (await context.lines(path)) ?? [] })),
  );
  const defines = (text: string) => text.includes(name) && namesDefinedIn(text).includes(name);
  return files.flatMap((file) => quoted(file, file.lines.findIndex(defines) + 1)).slice(0, 1);
}
