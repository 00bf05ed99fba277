import type { Plan, ScriptReference } from "../../plan/plan.ts";
import { nameOf } from "../../util/paths.ts";
import { count, escapeRegExp } from "../../util/text.ts";
import { makeTargets, packageScripts } from "../manifests.ts";
import { confirmed, type Rule, refuted, searched, unchecked } from "../rule.ts";
import { nearestName } from "../similar.ts";

/** The plan runs a package script or a make target that is not defined. */
export const missingScript: Rule = {
  id: "missing-script",
  async check(reference, context) {
    if (reference.kind !== "script" || reference.intent !== "exists") return undefined;
    const { subject: name, runner } = reference;
    const isMake = runner === "make";
    const [file, noun] = isMake ? ["Makefile", "make target"] : ["package.json", "script"];
    const manifests = await (isMake ? makeTargets : packageScripts)(context.tree);
    const names = manifests.flatMap((manifest) => manifest.names);
    if (names.includes(name)) return confirmed(`a ${file} defines it`);

    if (manifests.length === 0 || manifests.some(({ isIncomplete }) => isIncomplete))
      return unchecked(`no ${file} tells for sure`);
    // These two also run a dependency's program, or a file.
    if ((runner === "yarn" || runner === "bun") && !name.includes(":"))
      return unchecked(`${runner} may run a program`);
    const makesManifest = context.created.paths.some(
      (path) => nameOf(path.subject) === file && context.resolve(path.subject).length === 0,
    );
    if (makesManifest || defines(context.plan, reference)) return unchecked("the plan adds it");
    const sibling = (await context.siblings.mentioning(name)).find(({ plan }) => defines(plan, reference));
    if (sibling) return unchecked(`${sibling.path} adds it`);

    const nearest = nearestName(name, names);
    return refuted({
      severity: "MAJOR",
      title: `The ${noun} \`${name}\` is not defined`,
      fix: `${nearest ? `The nearest is \`${nearest.name}\`. Use a` : "Use a"} ${noun} that exists, or add a step that defines \`${name}\`.`,
      evidence: [
        searched(
          `${name} is not among the ${count(names.length, noun)} of ${count(manifests.length, `${file} file`)} in ${context.tree.label}.`,
        ),
      ],
    });
  },
};

function defines(plan: Plan, { subject }: ScriptReference): boolean {
  const name = escapeRegExp(subject);
  const definition = new RegExp(
    `"${name}"\\s*:|^[+\\s]*${name}:(?!\\w)|scripts\\.${name}|\`${name}\`|\\b${name} (?:npm |make )?(?:script|target)\\b`,
  );
  return (
    plan.lines.some((line) => line.includes(subject) && definition.test(line)) ||
    plan.references.some(
      (other) => other.kind === "script" && other.subject === subject && other.intent === "creates",
    )
  );
}
