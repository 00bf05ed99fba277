import { filesOfModule, withReexported } from "../../code/modules.ts";
import type { PlanInTree } from "../../code/plan-in-tree.ts";
import { nearestName } from "../../code/similar.ts";
import { mayIntroduceName } from "../../plan/introductions.ts";
import { mayDefine, namesDefinedIn } from "../../util/definitions.ts";
import { isGeneratedPath } from "../../util/file-kinds.ts";
import { folderOf, stemOf } from "../../util/paths.ts";
import { confirmed, MAY_BE_INTRODUCED, type Rule, unchecked, wrong } from "../rule.ts";

/** Pasted code imports a name that one of the repository's modules does not have. */
export const missingImport: Rule = {
  id: "missing-import",
  async check(reference, tree, { siblings }) {
    if (reference.kind !== "import" || reference.intent === "mentions") return undefined;
    const { subject: name, module, language } = reference;
    const { planIndex, code } = tree;
    const own = await filesOfModule(reference, tree);
    // In Go, a variable often has the name of its package.
    const isVariable = () =>
      planIndex.linesWith(module).some((it) => it.isPasted && mayDefine(it.text, module));
    if (!own[0] || (language === "go" && isVariable())) return undefined;
    const named = own.find((path) => tree.namedFiles().some((it) => folderOf(it) === folderOf(path)));
    const place = language === "go" ? folderOf(own[0]) : (named ?? own[0]);
    const files = await withReexported(own, language, tree);
    const [lines, word] = [await code.linesOf(files ?? own), new RegExp(`\\b${name}\\b`)];
    if (lines.some((text) => text.includes(name) && word.test(text)) || isSubmodule(name, own, tree))
      return confirmed(`${place} has it`);
    if (!named && new Set(own.map(folderOf)).size > 1) return unchecked(`several modules may be ${module}`);
    // Vendored code may be any version of any library, and generated code changes with its source.
    if (!files || files.some(isGeneratedPath))
      return unchecked(`${place} may have names that its text does not show`);
    const exemption = mayIntroduceName(reference, planIndex)
      ? MAY_BE_INTRODUCED
      : await siblings.creating(reference, tree);
    if (exemption) return unchecked(exemption);

    const withoutLocals = lines.filter((text) => !/^\s+(?:const|let|var) /.test(text));
    const nearest = nearestName(name, withoutLocals.flatMap(namesDefinedIn));
    const definition = await code.definitionOf(name);
    const advice = definition
      ? `It is defined in \`${definition.path}\`.`
      : nearest && `The nearest is \`${nearest}\`.`;
    const fix = `${advice || "Use a name that it has."} If \`${name}\` is new there, add a step that writes it.`;
    const searched = `The word ${name} is not in ${module} (${place}) in ${code.tree.label}, or in what that re-exports, and no step of the plan defines it.`;
    const problem = wrong("MAJOR", `\`${name}\` is not in \`${place}\``, fix, searched, definition);
    return definition ? problem : { ...problem, nearest };
  },
};

/** Python and Rust import a submodule with the same syntax as a name. */
function isSubmodule(name: string, files: string[], { code, planIndex }: PlanInTree): boolean {
  const folders = files.filter((path) => /^(?:__init__|mod|lib)$/.test(stemOf(path))).map(folderOf);
  const children = folders.flatMap((folder) => code.index.childrenOf(folder));
  return folders.length > 0 && (children.some((path) => stemOf(path) === name) || planIndex.hasStem(name));
}
