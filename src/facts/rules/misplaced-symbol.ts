import { makesName } from "../../plan/introductions.ts";
import { isRemoval, saysItExists } from "../../plan/plan.ts";
import { isProse } from "../../util/file-kinds.ts";
import { folded, stemOf } from "../../util/paths.ts";
import { confirmed, type Rule, unchecked, wrong } from "../rule.ts";

/** The symbol is real, but not in the file where the plan says it is. */
export const misplacedSymbol: Rule = {
  id: "misplaced-symbol",
  async check(reference, { planIndex, code, filesAt }) {
    if (reference.kind !== "symbol" || !reference.isInPath || !saysItExists(reference)) return undefined;
    const { name, path = "" } = reference;
    const [file] = filesAt(path);
    if (!file) return undefined;
    const hits = await code.words.occurrences(name);
    if (hits.some((hit) => filesAt(path).includes(hit.path)) || folded(stemOf(file)) === folded(name))
      return confirmed(`${file} has it`);
    const [lines, definition] = await Promise.all([code.lines(file), code.definitionOf(name)]);
    if (!lines || !definition || isProse(file)) return undefined;
    if (lines.some((text) => /export \*|import \*|pub use .*\*/.test(text)))
      return unchecked(`${file} may re-export it`);
    const isMoved = planIndex.onName(name).some((other) => other !== reference && isRemoval(other));
    if (isMoved || makesName(name, planIndex) || planIndex.earlierStepsOn(file, reference).length > 0)
      return unchecked("an earlier step may put it there");
    const fix = `It is defined in \`${definition.path}\`. Name that file, and check that the step still fits.`;
    const searched = `The word ${name} is not in ${file} in ${code.tree.label}.`;
    return wrong("MAJOR", `\`${name}\` is not in \`${file}\``, fix, searched, definition);
  },
};
