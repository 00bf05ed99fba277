import { type PathReference, type Plan, quotationLines, type Reference, stepAt } from "../plan/plan.ts";
import { groupBy, memoize, once } from "../util/collections.ts";
import { eitherEndsWith, folded, nameOf, stemOf } from "../util/paths.ts";
import { QuotationFinder } from "../util/quotation.ts";
import { namesDefinedIn } from "./definitions.ts";

/** What a plan creates: files, folders, and the names in the code that it pastes. */
export class Products {
  static readonly of = memoize((plan: Plan) => new Products(plan));

  readonly paths: PathReference[];
  /** The first line of the plan at which pasted code uses, and defines, each name. */
  readonly pasted = new Map<string, number>();
  readonly defined = new Map<string, number>();
  /** The names of what it creates, folded and without extensions. */
  readonly stems: Set<string>;
  private readonly byName: Map<string, Reference[]>;
  private readonly fates: Map<string, Reference[]>;

  private constructor(private readonly plan: Plan) {
    const made = plan.references.filter(({ intent }) => intent === "creates");
    this.paths = made.filter((reference) => reference.kind === "path");
    this.byName = groupBy(made, keyOf);
    const fates = plan.references.filter(
      ({ intent, certainty }) => (intent === "creates" || intent === "deletes") && certainty !== "hedged",
    );
    this.fates = groupBy(fates, keyOf);
    const definite = made.filter(({ certainty }) => certainty !== "hedged");
    this.stems = new Set(definite.map((reference) => folded(stemOf(keyOf(reference)))));
    const quoted = quotationLines(plan);
    for (const { code, start, language } of plan.fences.toReversed()) {
      if (quoted.has(start) && language !== "diff") continue;
      for (const word of code.join("\n").match(/\w+/g) ?? []) this.pasted.set(word, start);
      for (const name of code.flatMap(namesDefinedIn)) this.defined.set(name, start);
    }
  }

  /** Whether the plan creates what `use` needs. Against a plain "Modify", a mere listing must be in an earlier step. */
  makesFor(use: Reference): boolean {
    const makers = use.kind === "symbol" ? this.makersOfName(use.name) : this.makersOfPath(use.subject);
    return makers.some((maker) => {
      if (maker.certainty !== "hedged" || use.certainty !== "stated") return true;
      const step = stepAt(this.plan, maker.line);
      return maker.line < use.line && step !== undefined && step !== stepAt(this.plan, use.line);
    });
  }

  /** Whether a block above `line` holds this code. */
  pastesAbove(code: string, line: number): boolean {
    return (this.pastedText().locate(code, 1)?.end ?? line) < line;
  }

  private readonly pastedText = once(() => {
    const lines = this.plan.lines.map(() => "");
    for (const { code, start } of this.plan.fences)
      code.forEach((text, index) => {
        lines[start + index] = text;
      });
    return new QuotationFinder(lines);
  });

  /** The references that create, or may create, this path. */
  makersOfPath(path: string): Reference[] {
    return this.makersOfName(nameOf(path)).filter(
      ({ kind, subject }) => kind === "path" && eitherEndsWith(subject, path),
    );
  }

  /** The references that create or delete something of the same name. */
  fatesOf(reference: Reference): Reference[] {
    return this.fates.get(keyOf(reference)) ?? [];
  }

  makersOfName(name: string): Reference[] {
    return this.byName.get(name) ?? [];
  }
}

function keyOf(reference: Reference): string {
  return reference.kind === "symbol" ? reference.name : nameOf(reference.subject);
}
