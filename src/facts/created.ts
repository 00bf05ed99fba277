import {
  type PathReference,
  type Plan,
  quotationLines,
  type Range,
  type Reference,
  stepAt,
} from "../plan/plan.ts";
import { groupBy, memoize, once } from "../util/collections.ts";
import { eitherEndsWith, folded, nameOf, stemOf } from "../util/paths.ts";
import { QuotationFinder } from "../util/quotation.ts";
import { namesDefinedIn } from "./syntax.ts";

const EXPORT =
  /\b(?:export (?:type )?|exports ?= ?)\{[^{}]{0,2000}\}|\bexport (?:const|let) [{[][^=]{0,500}|^\w+(?:, \w+){1,20} =|\bexports\.\w+|\bpub\S{0,20} use [^;]{0,2000}|\b__all__\b[^\]]{0,2000}|^\+?\t\w+(?: [\w. ]{0,60})?=/gm;
const DECLARATION =
  /^[ \t+]*(?:(?:import|use) [^;'"\n{(]{0,200}(?:\{[^{}]{0,2000}\}|\([^()]{0,2000}\))?|from \S+ import (?:\([^()]{0,2000}\)|.*)|(?:const|let|var) [{[][^=]{0,500})|\b\w+(?=\??: | ?=[^=]|(?:, \w+){0,3} :=|\([^()]{0,200}\)(?:: | ->))/gm;

/** What a plan creates: files, folders, and the names in the code that it pastes. */
export class CreatedByPlan {
  static readonly of = memoize((plan: Plan) => new CreatedByPlan(plan));

  readonly paths: PathReference[];
  /** The first line of the plan at which pasted code uses, and defines, each name. */
  readonly pasted = new Map<string, number>();
  readonly defined = new Map<string, number>();
  /** The first block that exports each name. */
  readonly exported = new Map<string, Range>();
  /** The names that pasted code imports, or gives a value or a type. */
  readonly declared = new Set<string>();
  /** The names of what it creates, folded and without extensions. */
  readonly stems: Set<string>;
  private readonly byName: Map<string, Reference[]>;
  private readonly lifecycles: Map<string, Reference[]>;

  private constructor(private readonly plan: Plan) {
    const made = plan.references.filter(({ intent }) => intent === "creates");
    this.paths = made.filter((reference) => reference.kind === "path");
    this.byName = groupBy(made, keyOf);
    const definite = plan.references.filter(
      ({ intent, certainty }) => (intent === "creates" || intent === "deletes") && certainty !== "hedged",
    );
    this.lifecycles = groupBy(definite, keyOf);
    const names = definite.filter(({ intent }) => intent === "creates").map(keyOf);
    this.stems = new Set(names.map(stemOf).map(folded));
    const quoted = quotationLines(plan);
    for (const { code, start, end, language } of plan.fences.toReversed()) {
      if (quoted.has(start) && language !== "diff") continue;
      const text = code.join("\n");
      const wordsIn = (statement: RegExp) => text.match(statement)?.join(" ").match(/\w+/g) ?? [];
      for (const word of text.match(/\w+/g) ?? []) this.pasted.set(word, start);
      for (const word of wordsIn(EXPORT)) this.exported.set(word, { start, end });
      for (const word of wordsIn(DECLARATION)) this.declared.add(word);
      for (const name of code.flatMap(namesDefinedIn)) this.defined.set(name, start);
    }
  }

  /** Whether the plan creates what `use` needs. Against a plain "Modify", a mere listing must be in an earlier step. */
  provides(use: Reference): boolean {
    const creations =
      use.kind === "symbol" ? this.creationsOfName(use.name) : this.creationsOfPath(use.subject);
    return creations.some((creation) => {
      if (creation.certainty !== "hedged" || use.certainty !== "stated") return true;
      const step = stepAt(this.plan, creation.line);
      return creation.line < use.line && step !== undefined && step !== stepAt(this.plan, use.line);
    });
  }

  /** Whether a block above `line` holds this code. */
  pastesAbove(code: string, line: number): boolean {
    return (this.pastedText().locate(code, 1)?.end ?? line) < line;
  }

  private readonly pastedText = once(() => {
    const lines = this.plan.lines.map(() => "");
    for (const { code, start } of this.plan.fences)
      for (const [index, text] of code.entries()) lines[start + index] = text;
    return new QuotationFinder(lines);
  });

  /** The references that create, or may create, this path. */
  creationsOfPath(path: string): Reference[] {
    return this.creationsOfName(nameOf(path)).filter(
      ({ kind, subject }) => kind === "path" && eitherEndsWith(subject, path),
    );
  }

  /** The references that create or delete something of the same name. */
  lifecycleOf(reference: Reference): Reference[] {
    return this.lifecycles.get(keyOf(reference)) ?? [];
  }

  creationsOfName(name: string): Reference[] {
    return this.byName.get(name) ?? [];
  }
}

function keyOf(reference: Reference): string {
  return reference.kind === "symbol" ? reference.name : nameOf(reference.subject);
}
