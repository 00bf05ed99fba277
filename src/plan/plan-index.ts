import { firstIndex, groupBy, memoize, once, unique } from "../util/collections.ts";
import { namesDefinedIn } from "../util/definitions.ts";
import { eitherEndsWith, nameOf, stemOf } from "../util/paths.ts";
import { withoutProse } from "../util/source-text.ts";
import { escapeRegExp } from "../util/text.ts";
import {
  type Intent,
  isEdit,
  isRemoval,
  isWork,
  type Place,
  type Plan,
  type PlanDocument,
  type Reference,
  stepAt,
} from "./plan.ts";

const changesAmong = memoize((same: Reference[]) => same.filter((it) => isWork(it) && it.intent !== "edits"));

/** An index of all the references in a plan's documents, by path and by name. */
export class PlanIndex {
  static readonly of = memoize((plan: Plan) => new PlanIndex([{ plan }]));

  readonly all;
  readonly paths;
  readonly folders;
  readonly symbols;
  private readonly documentByReference: Map<Reference, PlanDocument>;

  /** `documents` are in the order in which they are read, so a design comes before its tasks. */
  constructor(readonly documents: PlanDocument[]) {
    this.documentByReference = new Map(
      documents.flatMap((own) => own.plan.references.map((it) => [it, own])),
    );
    this.all = [...this.documentByReference.keys()];
    this.paths = this.all.filter((reference) => reference.kind === "path");
    this.folders = this.paths.filter(({ shape }) => shape !== "file");
    this.symbols = this.all.filter((reference) => reference.kind === "symbol");
  }

  readonly documentOf = (reference: Reference) => this.documentByReference.get(reference) as PlanDocument;
  readonly placeOf = (it: Reference): Place => ({ file: this.documentOf(it).file, line: it.line });
  readonly stepOf = (reference: Reference) => stepAt(this.documentOf(reference).plan, reference.line);

  isTickedOff(reference: Reference): boolean {
    const [{ ticked, headings }, step] = [this.documentOf(reference).plan, this.stepOf(reference)];
    // Only a step with a heading is ticked as a whole. A list item extends over later text that its tick does not cover.
    return (
      ticked.has(reference.line) || (!!step?.isTicked && headings.some(({ line }) => line === step.start))
    );
  }

  private readonly positions = once(() => new Map<Place, number>(this.all.map((it, index) => [it, index])));

  /** Whether `a` comes before `b` in reading order. */
  isBefore(a: Place, b: Reference): boolean {
    if ("kind" in a) return (this.positions().get(a) ?? 0) < (this.positions().get(b) ?? 0);
    const { file, line } = this.placeOf(b);
    const position = (of?: string) => this.documents.findIndex((document) => document.file === of);
    return a.file === file ? a.line < line : position(a.file) < position(file);
  }

  private readonly bySubject = once(() => groupBy(this.all, ({ kind, subject }) => `${kind} ${subject}`));
  private readonly pathsByName = once(() => groupBy(this.paths, ({ subject }) => nameOf(subject)));
  private readonly symbolsByName = once(() => groupBy(this.symbols, ({ name }) => name));

  /** All the references to this path, whether they give it in full or only its last segments. */
  readonly onPath = memoize((path: string) =>
    (this.pathsByName().get(nameOf(path)) ?? []).filter(({ subject }) => eitherEndsWith(subject, path)),
  );

  readonly onName = (name: string) => this.symbolsByName().get(name) ?? [];
  readonly says = (path: string, ...any: Intent[]) => this.onPath(path).some((it) => any.includes(it.intent));
  /** Whether the plan names a file with this stem. Components and modules are often known by their file's name. */
  readonly hasStem = (name: string) => this.stems().has(name);
  private readonly stems = once(() => new Set(this.paths.map(({ subject }) => stemOf(subject))));
  readonly byStep = once(() => groupBy(this.all, this.stepOf));

  /** All the references to the same thing as `reference`. */
  onSame(reference: Reference): Reference[] {
    const { kind, subject } = reference;
    if (kind === "symbol") return this.onName(reference.name);
    return kind === "path" ? this.onPath(subject) : (this.bySubject().get(`${kind} ${subject}`) ?? []);
  }

  /** The references that create or remove the same thing. They are few, even if every step names the thing. */
  readonly changesOf = (reference: Reference) => changesAmong(this.onSame(reference));
  readonly removes = (reference: Reference) => this.changesOf(reference).some(isRemoval);

  /** The longer spellings of a path. Plans often give a path in full once, and then only its last part. */
  readonly fullerSpellings = memoize((written: string) =>
    unique(this.onPath(written).flatMap(({ subject }) => (subject.length > written.length ? subject : []))),
  );

  /** The steps before `reference` that edit the file. After such a step, the file's current lines no longer apply. */
  earlierStepsOn(path: string, reference: Reference) {
    const [own, edits] = [this.stepOf(reference), this.editsOf(path)];
    const end = firstIndex(edits, ([, [first]]) => !first || !this.isBefore(first, reference));
    const steps = edits.slice(0, end).map(([step]) => step);
    return steps.filter((step) => step !== undefined).filter((step) => step !== own);
  }

  private readonly editsOf = memoize((path: string) => [
    ...groupBy(this.onPath(path).filter(isEdit), this.stepOf),
  ]);

  /** Where pasted code first defines each name. */
  readonly defined = once(() => {
    const found = this.documents.flatMap(({ file, plan }) =>
      plan.blocks.flatMap(({ start, pasted }) =>
        withoutProse(pasted)
          .flatMap(namesDefinedIn)
          .map((name): [string, Place] => [name, { file, line: start }]),
      ),
    );
    return new Map(found.reverse());
  });

  private readonly linesByWord = once(() => {
    const found = this.documents.flatMap(({ file, plan }) => {
      const pasted = new Set(plan.blocks.flatMap(({ start, pasted }) => pasted.map((_, row) => start + row)));
      return plan.visibleText().flatMap((text, index) => {
        const place = { file, line: index + 1, text, isPasted: pasted.has(index) };
        return unique(text.match(/\w+/g) ?? []).map((word) => ({ word, place }));
      });
    });
    return groupBy(found, ({ word }) => word);
  });

  /** The lines of the plan's prose and pasted code that have a name. */
  readonly linesWith = memoize((name: string) => {
    const whole = new RegExp(String.raw`(?<![\w-])${escapeRegExp(name)}(?![\w-])`);
    const found = this.linesByWord().get(/\w+/.exec(name)?.[0] ?? "") ?? [];
    return found.map(({ place }) => place).filter(({ text }) => whole.test(text));
  });
}
