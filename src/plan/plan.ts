import { firstIndex } from "../util/collections.ts";
import { nameOf } from "../util/paths.ts";
import { clip } from "../util/text.ts";

/** What a label or a plain instruction says about a file or a name. Anything that needs interpreting is `mentions`. */
export type Intent =
  | "creates"
  /** The file may be new or may exist already, as with the label "Test:". */
  | "writes"
  | "edits"
  /** The subject exists now, and may be gone afterwards. */
  | "replaces"
  /** This is also the intent of the source of a move or a rename. Its destination is `writes`. */
  | "deletes"
  /** The work depends on the subject, as after "Reuse" or "the existing". A bare "Use `a.ts`" is `mentions`. */
  | "uses"
  /** The subject is only read, cited, run or checked, so the work does not depend on it. */
  | "reads"
  | "mentions";

export interface Range {
  start: number;
  end: number;
}

interface Base {
  /** The line in the reference's own document, counted from 1. */
  line: number;
  subject: string;
  intent: Intent;
  /** The words that the intent was read from. */
  words?: string;
}

export interface PathReference extends Base {
  kind: "path";
  /** `unknown` has a slash but no ending that marks a file: it may be a branch, a route or an import. */
  shape: "file" | "folder" | "unknown";
  /** The intent comes from a label, a table's column or a template's field. */
  isLabelled?: boolean;
  /** The plan is not sure that the path exists, as in "`a.ts` (if it exists)". */
  isConditional?: boolean;
  /** The path's sentence mentions a stub, a placeholder or a TODO. */
  mayBeStub?: boolean;
  /** The path is the destination of a move that names no source, as in "Rename it to `b.ts`". */
  hasUnnamedSource?: boolean;
  /** The folders that the enclosing headings name. They may be in another repository. */
  within?: string[];
}

export interface SymbolReference extends Base {
  kind: "symbol";
  name: string;
  /** The `Cart` of `Cart.total`. */
  owner?: string;
  /** The name is written or described as a function, a class or the like. */
  isCode: boolean;
  /** The name is written like a declaration, with a keyword or types. */
  isSignature?: boolean;
  /** The plan calls the name "existing". */
  isExisting?: boolean;
  /** The file that the plan names together with the symbol. */
  path?: string;
  /** The plan says that `path` has the name already. Otherwise `path` may only be where a new call goes. */
  isInPath?: boolean;
}

export interface LinesReference extends Base {
  kind: "lines";
  /** There are several paths if the plan does not say which file it means. */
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

interface ScriptReference extends Base {
  kind: "script";
  runner: string;
  /** The folder or the package that the command runs in. Undefined if it runs in all packages. */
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

/** Steps never overlap: a step that has subtasks keeps only the lines above the first subtask. */
export interface Step extends Range {
  parent?: Step;
  id: string;
  title: string;
  /** The step's own box is ticked or, if it has none, all the boxes within it are. With none of those, its parent is. */
  isTicked: boolean;
  /** The title marks the step as optional, as in "(Optional) Cache it". */
  isOptional?: boolean;
  /** The title says to run, read or check something. */
  isCheck?: boolean;
  /** A verifier listed this step, and its title quotes the plan. It may be inside a parsed step. */
  isRequirement?: boolean;
}

/** A fenced block, or a command on a line of its own. */
export interface Block extends Range {
  code: string[];
  /** The block's new code, line for line. Commands and quoted current code are blank. */
  pasted: string[];
  isQuote?: boolean;
}

/** One document of a plan. Code that interprets a plan's wording belongs in `plan/`. */
export interface Plan {
  lines: string[];
  /** The prose and the new code, line for line. Comments, shell commands, quoted current code and instructions to
   * the reviewer are blank. `blocks` has the commands and the quoted code. */
  visibleText(): string[];
  headings: { line: number; level: number; title: string }[];
  steps: Step[];
  /** The references in the order of the text. */
  references: Reference[];
  /** Code spans that gave no reference. */
  unread: { line: number; text: string }[];
  /** The fenced blocks, and the commands that stand on a line of their own. */
  blocks: Block[];
  nonGoals: string[];
  /** The first line that runs a known scaffolding command, such as `rails generate`, which writes unlisted files. */
  generatorLine(): number | undefined;
  /** The numbers of the lines that belong to a ticked box. */
  ticked: Set<number>;
  /** Whether all of the plan's work is ticked off. */
  isTicked: boolean;
  /** The meaning of a line such as "Status: done" at the top of the plan. */
  status?: "done" | "unfinished";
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

/** Matches `cartTotal` or `cart_total`, but not a name such as `status`, which may be a value or an ordinary word. */
export const DISTINCTIVE = /[a-z\d]_[a-z\d]|[a-z\d][A-Z]|[A-Z\d]_[A-Z\d]|[A-Z]{2}[a-z]/;

export const describePlace = ({ file, line }: Place) => `line ${line}${file ? ` of ${nameOf(file)}` : ""}`;

/** Whether the plan says that the reference is in the code today. */
export function saysItExists(reference: Reference): boolean {
  const { intent } = reference;
  if (intent === "creates" || intent === "writes" || intent === "mentions") return false;
  // "Update `total()`" alone is not enough, since another passage may introduce the name in any wording.
  return reference.kind !== "symbol" || reference.isExisting === true || reference.path !== undefined;
}

export const isRemoval = ({ intent }: Reference) => intent === "deletes" || intent === "replaces";
export const isEdit = ({ intent }: Reference) =>
  intent === "edits" || intent === "replaces" || intent === "writes";
/** Whether the plan means to create, change or remove it. */
export const isWork = (reference: Reference) =>
  reference.intent === "creates" || reference.intent === "deletes" || isEdit(reference);

export const contains = ({ start, end }: Range, line: number) => start <= line && line <= end;

/** A line of the plan, as a finding shows it. */
export function planTextAt(lines: string[], line: number): string {
  return clip(lines[line - 1]?.trim() ?? "", 300);
}

export function stepAt({ steps }: Pick<Plan, "steps">, line: number): Step | undefined {
  const step = steps[firstIndex(steps, ({ start }) => start > line) - 1];
  return step && line <= step.end ? step : undefined;
}

/** In a plan of several documents, only the last document has steps. */
export function stepIdAt(documents: PlanDocument[], { file, line }: Place): string | undefined {
  const last = documents.at(-1);
  return last && last.file === file ? stepAt(last.plan, line)?.id : undefined;
}

/** A plan with no steps counts as one step. */
export function unitsOfWork({ steps, lines }: Plan): Step[] {
  if (steps.length > 0) return steps;
  return [{ id: "1", title: "The whole plan", start: 1, end: lines.length, isTicked: false }];
}
