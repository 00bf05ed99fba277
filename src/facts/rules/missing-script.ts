import { makeTargets, packageScripts, packagesIn } from "../../code/manifests.ts";
import type { PlanInTree } from "../../code/plan-in-tree.ts";
import { nearestName } from "../../code/similar.ts";
import { mayIntroduceScript } from "../../plan/introductions.ts";
import { isWork } from "../../plan/plan.ts";
import { memoize } from "../../util/collections.ts";
import { endsWithPath, folderOf, isWithin, nameOf } from "../../util/paths.ts";
import { count } from "../../util/text.ts";
import { confirmed, MAY_BE_INTRODUCED, type Rule, unchecked, wrong } from "../rule.ts";

/** The plan runs a package script or a make target that is not defined. */
export const missingScript: Rule = {
  id: "missing-script",
  async check(reference, tree, { siblings }) {
    if (reference.kind !== "script" || reference.intent === "mentions") return undefined;
    const { subject: name, runner } = reference;
    const { planIndex, code, resolve } = tree;
    const [file, noun] = runner === "make" ? ["Makefile", "make target"] : ["package.json", "script"];
    const all = await (runner === "make" ? makeTargets : packageScripts)(code.tree);
    const picked =
      reference.folder !== "." && (await packagesIn(code.tree)).find((it) => it.name === reference.folder);
    const folder = picked ? folderOf(picked.path) : (reference.folder ?? "");
    if (folder && folder !== "." && !resolve(folder)[0]) return unchecked(`${folder} is not in the tree`);
    // With no folder given, the command may be meant for the package that contains the plan, or one that the plan
    // names.
    const isWorkedOn = (path: string) => folder === "." && isNamed(tree)(folderOf(path));
    const placed = all.filter(({ path }) => endsWithPath(folderOf(path), folder));
    const manifests =
      placed.length > 0 ? all.filter((it) => placed.includes(it) || isWorkedOn(it.path)) : all;
    const names = manifests.flatMap((manifest) => manifest.names);
    if (names.includes(name)) return confirmed(`a ${file} defines it`);

    // Yarn and bun also run a dependency's program, or a file.
    const mayBeProgram = (runner === "yarn" || runner === "bun") && !name.includes(":");
    if (mayBeProgram || manifests.length === 0 || manifests.some(({ isIncomplete }) => isIncomplete))
      return unchecked(`no ${file} shows for certain whether it is defined`);
    const makesManifest = planIndex.onPath(file).some((it) => isWork(it) && !resolve(it.subject)[0]);
    if (makesManifest || mayIntroduceScript(reference, planIndex)) return unchecked(MAY_BE_INTRODUCED);
    const exemption = await siblings.creating(reference, tree);
    if (exemption) return unchecked(exemption);

    const [definition, nearest] = [all.find((it) => it.names.includes(name))?.path, nearestName(name, names)];
    const advice = definition
      ? `\`${definition}\` has it. Run it there, use`
      : nearest && `The nearest is \`${nearest}\`. Use`;
    const where = manifests.length === 1 ? manifests[0]?.path : count(manifests.length, `${file} file`);
    const title = `The ${noun} \`${name}\` is not defined${definition ? " where the plan runs it" : ""}`;
    const fix = `${advice || "Use"} a ${noun} that exists, or add a step that defines \`${name}\`.`;
    const searched = `${name} is not among the ${count(names.length, noun)} of ${where} in ${code.tree.label}.`;
    return wrong("MAJOR", title, fix, searched);
  },
};

const isNamed = memoize(({ planIndex, planPath, resolve }: PlanInTree) => {
  const paths = [planPath, ...planIndex.paths.flatMap(({ subject }) => resolve(subject))];
  const text = planIndex.documents.flatMap(({ plan }) => plan.visibleText()).join(" ");
  const words = new Set(text.toLowerCase().split(/[^\w-]+/));
  return memoize((folder: string) => words.has(nameOf(folder)) || paths.some((it) => isWithin(it, folder)));
});
