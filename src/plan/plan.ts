import { firstIndex } from "../util/collections.ts";
import { clip } from "../util/text.ts";

/** `stated` by a label or verb, `implied` by the wording, or `hedged` as a guess. */
export type Certainty = "stated" | "implied" | "hedged";

export interface Claim {
  intent: "exists" | "creates" | "deletes" | "unclear";
  certainty: Certainty;
  /** The words that weaken it. */
  doubt?: string;
  /** Those words say that it is not in this repository. */
  isDenied?: boolean;
}

export interface Range {
  start: number;
  end: number;
}

interface Base extends Claim {
  /** In the plan, from 1. */
  line: number;
  subject: string;
  /** The plan uses the word "existing" for it. */
  existing?: boolean;
  /** The words that the claim was read from. */
  words?: string;
}

export interface PathReference extends Base {
  kind: "path";
  /** `unknown` has a slash but no ending that marks a file: it may be a branch, a route or an import. */
  shape: "file" | "folder" | "unknown";
  /** The plan changes the file, rather than only mentioning it. */
  edits?: boolean;
  /** No verb says that it exists, but the text cites or changes its lines. */
  isInferred?: boolean;
  /** The sentence adds or changes something in the file: "Add rounding to `a.ts`". */
  editsInside?: boolean;
  /**
   * `declared`: in a structured list of the plan's files, such as `files_modified`. `listed`: it opens its line,
   * and no word says what becomes of it. `unexplained`: in a sentence whose verb is not known.
   */
  placement?: "declared" | "listed" | "unexplained";
}

export interface SymbolReference extends Base {
  kind: "symbol";
  name: string;
  /** The `Cart` of `Cart.total`. */
  owner?: string;
  /** Written or described as a function, class or the like. */
  isCode: boolean;
  /** The plan says to call it. */
  isCalled?: boolean;
  /** The plan edits, replaces, renames or removes it. */
  isChanged?: boolean;
  /** Written with parentheses. */
  isCall?: boolean;
  /** Written with something between its parentheses. */
  hasArguments?: boolean;
  /** The plan says to start using it, as it would of a library's function. */
  isAdopted?: boolean;
  /** The sentence takes it for granted, whatever its verb. */
  isPresupposed?: boolean;
  /** It opens an item that describes it, as a list of new names does, with no word on today's code. */
  isDescribed?: boolean;
  /** The file that the plan says it is in. */
  file?: string;
}

export interface LinesReference extends Base {
  kind: "lines";
  /** Several if the plan does not say which file it means. */
  paths: string[];
  ranges: Range[];
}

export interface QuoteReference extends Base {
  kind: "quote";
  paths: string[];
  code: string[];
  language: string;
  /** Where the plan says the code starts. */
  citedLine?: number;
}

export interface ScriptReference extends Base {
  kind: "script";
  runner: string;
}

/** A name that pasted code takes from a module, which may or may not be the repository's. */
export interface ImportReference extends Base {
  kind: "import";
  language: "javascript" | "python" | "go" | "rust";
  /** As written: `./cart.js`, `shop.cart`, `crate::cart`, or a Go package's name or path. */
  module: string;
  /** The files that the code may be meant for. */
  importers: string[];
}

export type Reference =
  PathReference | SymbolReference | LinesReference | QuoteReference | ScriptReference | ImportReference;

/** Steps never overlap: one that has subtasks keeps only the lines above the first of them. */
export interface Step extends Range {
  parent?: Step;
  id: string;
  title: string;
  /** Its own box is ticked or, if it has none, all the boxes within it are. */
  isTicked: boolean;
}

export interface Fence extends Range {
  language: string;
  code: string[];
}

export interface Plan {
  lines: string[];
  steps: Step[];
  /** In the order of the text. */
  references: Reference[];
  /** Code spans that gave no reference. */
  unread: { line: number; text: string }[];
  fences: Fence[];
  /** Phrases that leave a step's work open, such as "update accordingly". */
  vaguePhrases: { line: number; phrase: string }[];
  nonGoals: string[];
  /** The first line that runs a code generator. */
  generatorLine?: number;
  /** Lines of items that are ticked off. */
  ticked: Set<number>;
  /** Lines that a `plangate-ignore` comment excludes from the fact check. */
  ignoredLines: Set<number>;
}

/** Commands to run, rather than code for a file. */
export function holdsCommands({ language }: Fence): boolean {
  return language === "sh" || language === "bash";
}

export function isInFence({ fences }: Plan, line: number): boolean {
  return fences.some(({ start, end }) => start <= line && line <= end);
}

/** The first lines of the fences that quote current code. */
export function quotationLines({ references }: Plan): Set<number> {
  return new Set(references.filter(({ kind }) => kind === "quote").map(({ line }) => line));
}

/** The new code in a range of the plan. Commands and quotations of current code are left out. */
export function pastedIn(plan: Plan, { start, end }: Range): string[] {
  const quoted = quotationLines(plan);
  return plan.fences
    .filter((fence) => start <= fence.start && fence.start <= end)
    .flatMap((fence) => (quoted.has(fence.start) || holdsCommands(fence) ? [] : fence.code));
}

/** A line of the plan, as a finding shows it. */
export function planTextAt(lines: string[], line: number): string {
  return clip(lines[line - 1]?.trim() ?? "", 300);
}

export function stepAt({ steps }: Pick<Plan, "steps">, line: number): Step | undefined {
  const step = steps[firstIndex(steps, ({ start }) => start > line) - 1];
  return step && line <= step.end ? step : undefined;
}

/** A plan with no steps counts as one step. */
export function unitsOfWork({ steps, lines }: Plan): Step[] {
  if (steps.length > 0) return steps;
  return [{ id: "1", title: "The whole plan", start: 1, end: lines.length, isTicked: false }];
}
