import { type ImportReference, pastedIn, stepAt } from "../../plan/plan.ts";
import { flatMapAsync, unique } from "../../util/collections.ts";
import { folderOf, stemOf } from "../../util/paths.ts";
import { capSeverity } from "../../verdict/severity.ts";
import type { RuleContext } from "../context.ts";
import { siblingCreatingName } from "../exemptions/sibling.ts";
import { filesOfModule, withReexported } from "../modules.ts";
import { CREATED_BY_PLAN, confirmed, type Rule, refuted, searched, unchecked } from "../rule.ts";
import { nearestName } from "../similar.ts";
import { namesDefinedIn } from "../syntax.ts";

/** Pasted code takes a name from one of the repository's modules that does not have it. */
export const missingImport: Rule = {
  id: "missing-import",
  async check(reference, context) {
    if (reference.kind !== "import") return undefined;
    const { subject: name, module, language } = reference;
    // A variable often has the name of its package.
    if (language === "go" && context.created.declared.has(module)) return undefined;
    const own = await filesOfModule(reference, context);
    const [file] = own;
    if (!file) return undefined;
    const word = new RegExp(`\\b${name}\\b`);
    const linesOf = (paths: string[]) =>
      flatMapAsync(paths, async (path) => (await context.lines(path)) ?? []);
    const has = async (paths: string[]) =>
      (await linesOf(paths)).some((text) => text.includes(name) && word.test(text));
    const place = language === "go" ? folderOf(file) : file;
    if ((await has(own)) || isSubmodule(name, own, context)) return confirmed(`${place} has it`);
    const files = await withReexported(own, language, context);
    if (!files) return unchecked(`${place} has names that its text does not show`);
    if (await has(files)) return confirmed(`${place} re-exports it`);
    if (isAddedByPlan(reference, context)) return unchecked(CREATED_BY_PLAN);
    const sibling = await siblingCreatingName(name, context);
    if (sibling && !sibling.caps) return unchecked(`${sibling.path} creates it`);

    const defined = unique(
      (await linesOf(files)).filter((text) => !/^\s+(?:const|let|var) /.test(text)).flatMap(namesDefinedIn),
    );
    const nearest = nearestName(name, defined);
    const elsewhere = await context.definitionOf(name);
    // A step may add or export it in words that do not name it.
    const isEditedInWords = files.some((path) =>
      context.stepsEditing(path).some((step) => pastedIn(context.plan, step).length === 0),
    );
    // "Add public aliases of `total` in `cart.rs`" gives the old name, and leaves the new one to the code.
    const step = stepAt(context.plan, reference.line);
    const isDerived =
      !!nearest &&
      context
        .mentionsOfName(nearest.name)
        .some(
          ({ line }) =>
            stepAt(context.plan, line) === step &&
            context.mentionsOf(file).some((other) => other.line === line && other.intent === "creates"),
        );
    const advice = elsewhere
      ? `It is defined in \`${elsewhere.path}\`.`
      : nearest && `The nearest is \`${nearest.name}\`.`;
    return refuted({
      severity: capSeverity("MAJOR", {
        explainedByPlan: isDerived || (isEditedInWords && !nearest?.isObvious && !elsewhere),
      }),
      title: `\`${name}\` is not in \`${place}\``,
      fix: `${advice || "Use a name that it has."} If \`${name}\` is new there, add a step that writes it.`,
      evidence: [
        searched(
          `The word ${name} is not in ${module} (${place}) in ${context.tree.label}, or in what that re-exports, and no step of the plan defines it.`,
        ),
        ...(elsewhere ? [{ kind: "quote" as const, ...elsewhere }] : []),
      ],
    });
  },
};

/** Python and Rust import a module from its package as they do a name. */
function isSubmodule(name: string, files: string[], { index, created }: RuleContext): boolean {
  const folders = files.filter((path) => /^(?:__init__|mod|lib)$/.test(stemOf(path))).map(folderOf);
  const children = [
    ...folders.flatMap((folder) => index.childrenOf(folder)),
    ...created.paths.map(({ subject }) => subject),
  ];
  return folders.length > 0 && children.some((path) => stemOf(path) === name);
}

function isAddedByPlan({ subject: name, line }: ImportReference, context: RuleContext): boolean {
  const { created } = context;
  const isMoved = context
    .mentionsOfName(name)
    .some(({ intent, certainty }) => intent === "deletes" && certainty === "implied");
  const block = created.exported.get(name);
  // A block that imports a name and exports it again does not make it.
  const isExported = block !== undefined && (line < block.start || block.end < line);
  return created.defined.has(name) || isExported || isMoved || created.creationsOfName(name).length > 0;
}
