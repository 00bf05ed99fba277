import { isProse, isSource } from "../../util/file-kinds.ts";
import type { Evidence } from "../../verdict/schema.ts";
import { capSeverity } from "../../verdict/severity.ts";
import type { RuleContext } from "../context.ts";
import { siblingCreatingName } from "../exemptions/sibling.ts";
import { capsOnSymbol, foreignOwnerOf, symbolExemption } from "../exemptions/symbol.ts";
import { checkMember } from "../members.ts";
import { CREATED_BY_PLAN, confirmed, quoted, type Rule, refuted, searched, unchecked } from "../rule.ts";
import { nearestName } from "../similar.ts";
import { namesDefinedIn } from "../syntax.ts";
import { severityOfMissingSymbol } from "./missing-symbol-severity.ts";

const MAX_FILES_READ = 30;

/** The plan builds on a function, class or constant that no code has. */
export const missingSymbol: Rule = {
  id: "missing-symbol",
  async check(reference, context) {
    if (reference.kind !== "symbol" || (reference.intent === "creates" && reference.certainty !== "hedged"))
      return undefined;
    const { name, subject, file } = reference;
    const hits = await context.words.occurrences(name);
    const files = file ? context.filesAt(file) : [];
    const hit = hits.find(({ path }) => !isProse(path) || files.includes(path));
    if (hit)
      return (await checkMember(reference, context)) ?? confirmed(`the word is at ${hit.path}:${hit.line}`);
    if (context.hasModule(name)) return confirmed("a file has that name");
    if (reference.isDenied)
      return unchecked(context.created.pasted.has(name) ? CREATED_BY_PLAN : "not found, as the plan says");

    const exemption = await symbolExemption(reference, context);
    if (exemption) return unchecked(exemption);
    const nearest = nearestName(name, await context.words.resembling(name));
    const [submodule] = context.index.submodules;
    if (submodule && !file && !nearest?.isObvious)
      return unchecked(`it may lie in the submodule ${submodule}`);
    const document = hits.find(({ path }) => path !== context.planPath)?.path;
    const severity = await severityOfMissingSymbol(reference, nearest, document !== undefined, context);
    if (!severity)
      return unchecked(
        (await foreignOwnerOf(reference, context)) ?? "not found; it may be new, or a dependency's",
      );
    const sibling = await siblingCreatingName(name, context);
    if (sibling && !sibling.caps) return unchecked(`${sibling.path} creates it`);
    const wideFile = await context.words.utf16FileWith(name);
    if (wideFile) return unchecked(`it may be in ${wideFile}, which is UTF-16`);
    const inDocuments = document ? ` (only in documents, such as ${document})` : "";
    return refuted({
      severity: capSeverity(severity, {
        ...(await capsOnSymbol(reference, context)),
        ...sibling?.caps,
      }),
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

/** Looks only in the files that the plan names: another search of the tree is not worth its time. */
async function definitionNearby(name: string, context: RuleContext): Promise<Evidence[]> {
  const paths = context.namedFiles().filter(isSource).slice(0, MAX_FILES_READ);
  const files = await Promise.all(
    paths.map(async (path) => ({ path, lines: (await context.lines(path)) ?? [] })),
  );
  const defines = (text: string) => text.includes(name) && namesDefinedIn(text).includes(name);
  return files.flatMap((file) => quoted(file, file.lines.findIndex(defines) + 1)).slice(0, 1);
}
