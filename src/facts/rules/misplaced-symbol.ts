import { isProse } from "../../util/file-kinds.ts";
import { folded, stemOf } from "../../util/paths.ts";
import { earlierStepsOn } from "../cited-files.ts";
import { confirmed, type Rule, refuted, searched, unchecked } from "../rule.ts";

/** The symbol is real, but not in the file where the plan says it is. */
export const misplacedSymbol: Rule = {
  id: "misplaced-symbol",
  async check(reference, context) {
    if (reference.kind !== "symbol" || !reference.file || reference.certainty !== "stated") return undefined;
    if (reference.intent === "creates" || reference.intent === "unclear") return undefined;
    const { name, line } = reference;
    const files = context.filesAt(reference.file);
    const hits = await context.words.occurrences(name);
    const [file] = files;
    if (hits.some(({ path }) => files.includes(path)) || (file && folded(stemOf(file)) === folded(name)))
      return confirmed(`${file} has it`);
    const lines = file && !isProse(file) ? await context.lines(file) : undefined;
    if (!file || !lines) return undefined;
    if (lines.some((text) => /export \*|import \*|pub use .*\*/.test(text)))
      return unchecked(`${file} may re-export it`);
    const isMoved = context.created.lifecycleOf(reference).some((other) => other !== reference);
    if (isMoved || earlierStepsOn(file, line, context).length > 0)
      return unchecked("an earlier step may put it there");

    const definition = await context.definitionOf(name);
    if (!definition) return undefined;
    return refuted({
      severity: "MAJOR",
      title: `\`${name}\` is not in \`${file}\``,
      fix: `It is defined in \`${definition.path}\`. Name that file, and check that the step still fits.`,
      evidence: [
        searched(`The word ${name} is not in ${file} in ${context.tree.label}.`),
        { kind: "quote", ...definition },
      ],
    });
  },
};
