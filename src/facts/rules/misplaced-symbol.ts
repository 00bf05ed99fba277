import { isProse } from "../../util/file-kinds.ts";
import { folded, stemOf } from "../../util/paths.ts";
import { earlierStepsOn } from "../cited-files.ts";
import { CONFIRMED, type Rule, refuted, searched, unchecked } from "../rule.ts";

/** The symbol is real, but not in the file where the plan says it is. */
export const misplacedSymbol: Rule = {
  id: "misplaced-symbol",
  async judge(reference, scene) {
    if (reference.kind !== "symbol" || !reference.home || reference.certainty !== "stated") return undefined;
    if (reference.intent === "creates" || reference.intent === "unclear") return undefined;
    const { name, line } = reference;
    const homes = scene.filesAt(reference.home);
    const hits = await scene.words.occurrences(name);
    const [home] = homes;
    if (hits.some(({ path }) => homes.includes(path)) || (home && folded(stemOf(home)) === folded(name)))
      return CONFIRMED;
    const homeLines = home && !isProse(home) ? await scene.lines(home) : undefined;
    if (!home || !homeLines) return undefined;
    if (homeLines.some((text) => /export \*|import \*|pub use .*\*/.test(text)))
      return unchecked(`${home} may re-export it`);
    if (
      earlierStepsOn(home, line, scene).length > 0 ||
      scene.products.fatesOf(reference).some((other) => other !== reference)
    ) {
      return unchecked("an earlier step may put it there");
    }

    const definition = await scene.definitionOf(name);
    if (!definition) return undefined;
    return refuted({
      severity: "MAJOR",
      title: `\`${name}\` is not in \`${home}\``,
      fix: `It is defined in \`${definition.path}\`. Name that file, and check that the step still fits.`,
      evidence: [
        searched(`The word ${name} is not in ${home} in ${scene.tree.label}.`),
        { kind: "quote", ...definition },
      ],
    });
  },
};
