import { firstIndex } from "../util/collections.ts";
import { nameOf } from "../util/paths.ts";
import { clip } from "../util/text.ts";

/** What a label or a plain order says of a file or a name. Whatever would take interpreting only `mentions` it. */
export type Claim =
  | "creates"
  /** Fits a new file as well as an old one, as the label "Test:" does. */
  | "writes"
  | "edits"
  /** It is there now, and may be gone afterwards. */
  | "replaces"
  | "deletes"
  | "uses"
  /** It is only read or cited, so the work does not depend on it. */
  | "reads"
  | "mentions";

export interface Range {
  start: number;
  end: number;
}

interface Base {
  /** In its document, from 1. */
  line: number;
  subject: string;
  claim: Claim;
  /** The words that the claim was read from. */
  words?: string;
}

export interface PathReference extends Base {
  kind: "path";
  /** `unknown` has a slash but no ending that marks a file: it may be a branch, a route or an import. */
  shape: "file" | "folder" | "unknown";
  /** The claim comes from a label, a table's column or a template's field. */
  isLabelled?: boolean;
  /** The plan is not sure of it, as in "`a.ts` (if it exists)". */
  isConditional?: boolean;
  /** Its sentence speaks of a stub, a placeholder or a TODO. */
  mayBeStub?: boolean;
  /** Something is moved here, as in "Rename it to `b.ts`". */
  hasUnnamedSource?: boolean;
  /** The folders that the headings above it name, which may be another repository's. */
  within?: string[];
}

export interface SymbolReference extends Base {
  kind: "symbol";
  name: string;
  /** The `Cart` of `Cart.total`. */
  owner?: string;
  /** Written or described as a function, class or the like. */
  isCode: boolean;
  /** Written with a keyword or types, as a function is declared. */
  isSignature?: boolean;
  /** The plan uses the word "existing" for it. */
  isExisting?: boolean;
  /** The file that is named with it. */
  path?: string;
  /** That file is said to have the name already. Otherwise it may only be where a new call goes. */
  isInPath?: boolean;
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
  /** The folder or the package that the command runs in. Absent if it runs in all of them. */
  folder?: string;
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
  /** Its title marks it so, as in "(Optional) Cache it". */
  isOptional?: boolean;
  /** Its title orders something to be run, read or checked. */
  isCheck?: boolean;
  /** A verifier listed it, and its title is a quotation. It may lie within a step of the parser's. */
  isRequirement?: boolean;
}

/** A fenced block, or a command on a line of its own. */
export interface Block extends Range {
  code: string[];
  /** The new code in it, line for line. Commands and what it quotes as current code are blank. */
  pasted: string[];
  isQuote?: boolean;
}

/** One document of a plan. Nothing outside `plan/` reads its text for meaning. */
export interface Plan {
  lines: string[];
  /** Line for line, what the plan says to its reader. Comments, quoted code and orders to the reviewer are left out. */
  said(): string[];
  headings: { line: number; level: number; title: string }[];
  steps: Step[];
  /** In the order of the text. */
  references: Reference[];
  /** Code spans that gave no reference. */
  unread: { line: number; text: string }[];
  blocks: Block[];
  nonGoals: string[];
  /** The first line that runs a code generator, which writes files that the plan does not list. */
  generatorLine(): number | undefined;
  /** Lines of work that is ticked off. */
  ticked: Set<number>;
  /** Whether all of its work is ticked off. */
  isTicked: boolean;
  /** What a line such as "Status: done" at its top says. */
  status?: "done" | "open";
  /** Lines that a `plangate-ignore` comment excludes from the fact check. */
  ignoredLines: Set<number>;
}

/** `file` is set only if the plan is a folder of several documents. */
export interface PlanDocument {
  file?: string;
  plan: Plan;
}

export interface Place {
  file?: string;
  line: number;
}

/** Tells `cartTotal` or `cart_total` from a name such as `status`, which may be a value or a word. */
export const DISTINCTIVE = /[a-z\d]_[a-z\d]|[a-z\d][A-Z]|[A-Z\d]_[A-Z\d]|[A-Z]{2}[a-z]/;

export const describePlace = ({ file, line }: Place) => `line ${line}${file ? ` of ${nameOf(file)}` : ""}`;

/** Whether the plan says that the reference is in the code today. */
export function saysItExists(reference: Reference): boolean {
  const { claim } = reference;
  if (claim === "creates" || claim === "writes" || claim === "mentions") return false;
  // "Update `total()`" may be about a name that another passage brings in, in any words.
  return reference.kind !== "symbol" || reference.isExisting === true || reference.path !== undefined;
}

export const isRemoval = ({ claim }: Reference) => claim === "deletes" || claim === "replaces";
export const isEdit = ({ claim }: Reference) =>
  claim === "edits" || claim === "replaces" || claim === "writes";
/** Whether the plan means to create, change or remove it. */
export const isWork = (reference: Reference) =>
  reference.claim === "creates" || reference.claim === "deletes" || isEdit(reference);

export const contains = ({ start, end }: Range, line: number) => start <= line && line <= end;

/** A line of the plan, as a finding shows it. */
export function planTextAt(lines: string[], line: number): string {
  return clip(lines[line - 1]?.trim() ?? "", 300);
}

export function stepAt({ steps }: Pick<Plan, "steps">, line: number): Step | undefined {
  const step = steps[firstIndex(steps, ({ start }) => start > line) - 1];
  return step && line <= step.end ? step : undefined;
}

/** Of a folder, only the last document has the steps. */
export function stepIdAt(documents: PlanDocument[], { file, line }: Place): string | undefined {
  const last = documents.at(-1);
  return last && last.file === file ? stepAt(last.plan, line)?.id : undefined;
}

/** A plan with no steps counts as one step. */
export function unitsOfWork({ steps, lines }: Plan): Step[] {
  if (steps.length > 0) return steps;
  return [{ id: "1", title: "The whole plan", start: 1, end: lines.length, isTicked: false }];
}
