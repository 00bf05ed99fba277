import { hasTodo, isOnlyTodo, isTodoComment } from "../../code/todos.ts";
import { type Block, contains, type PathReference, stepAt } from "../../plan/plan.ts";
import { hasKnownExtension, isProse, isSource } from "../../util/file-kinds.ts";
import { nameOf } from "../../util/paths.ts";
import { withoutProse } from "../../util/source-text.ts";
import type { Diff } from "./diff.ts";

// Detects stubs: files that exist, but lack the work that a step promised.

/** Matches boilerplate that any file may have, such as `package cart`, an import or `pass`. */
const FILLER =
  /^(?:package [\w.]+;?|import\b.*|from \S+ import .*|<\?php|export \{ ?\};?|module\.exports = \{ ?\};?|pass|\.\.\.|end|""".*"""|[{}";]*)$/;
/** Matches a line of a function with no real body, such as `def total():`, `raise NotImplementedError` or `todo!()`. */
const EMPTY_FUNCTION =
  /^(?:(?:export|default|pub|async) )*(?:def|fn|func|fun|function) [^{}=]*(?:\{ ?\}?)?$|^(?:throw|raise|panic)[\w ]*(?:\((?:["']\w*["'])?\))?;?$|^(?:todo|unimplemented)!/;
/** Matches files that need no code to do their job, such as `.gitkeep`, `__init__.py` or `doc.go`. */
const NEEDS_NO_CODE =
  /^(?:\..*|__init__\.pyi?|conftest\.py|doc\.go|package-info\.java|(?:mod|lib)\.rs|.*\.d\.ts)$/;
const MAX_LINES = 60;

interface Stub {
  /** The words that follow the file's name in a message, such as "is empty". */
  predicate: string;
  /** True if the whole file is a stub, and false if only the change to it is. */
  isWhole: boolean;
  /** True if the file is empty, or itself says that the work is still to do. */
  isPlain: boolean;
}

const written = (lines: string[]) => lines.map((line) => line.trim().slice(0, 500)).filter(Boolean);

/** Describes the file that a reference means, if it is a stub and the plan did not ask for one. */
export async function stubAt(reference: PathReference, diff: Diff): Promise<Stub | undefined> {
  const found = diff.after.resolve(reference.subject);
  const [path, other] = found.length > 1 ? found.filter((each) => diff.changeOf(each)) : found;
  const lines = path && !other && (await diff.after.code.lines(path));
  if (!lines) return undefined;
  const text = written(lines);
  const stub = wholeStub(path, text) ?? (await addedTodo(path, text, diff));
  return stub && !isAskedFor(reference, path, text, diff) ? stub : undefined;
}

function wholeStub(path: string, text: string[]): Stub | undefined {
  if (text.length > MAX_LINES) return undefined;
  const stub = (predicate: string, isPlain = true) => ({ predicate, isWhole: true, isPlain });
  const needsCode = hasKnownExtension(path) && !NEEDS_NO_CODE.test(nameOf(path));
  // An empty log or list may be intended, but empty code or prose is not.
  if (text.length === 0) return needsCode ? stub("is empty", isSource(path) || isProse(path)) : undefined;
  if (!isSource(path)) {
    const body = text.filter((line) => isOnlyTodo(line) || !(isProse(path) && /^#+ /.test(line)));
    const isPlaceholder = body.length > 0 && body.length <= 2 && body.every(isOnlyTodo);
    return isPlaceholder ? stub("holds only a placeholder") : undefined;
  }
  const code = written(withoutProse(text)).filter((line) => !FILLER.test(line));
  if (text.some(hasTodo))
    return code.every((line) => EMPTY_FUNCTION.test(line)) ? stub("holds only a placeholder") : undefined;
  // An import alone may be the file's whole job.
  const isBare = code.length === 0 && !text.some((line) => /^(?:import|from)\b/.test(line));
  return isBare && needsCode ? stub("holds no code", false) : undefined;
}

/** Detects an edit that only adds a TODO comment. */
async function addedTodo(path: string, text: string[], diff: Diff): Promise<Stub | undefined> {
  const from = diff.changeOf(path)?.from;
  if (from !== path || !isSource(path) || !text.some(isTodoComment)) return undefined;
  const before = await diff.before.code.lines(from);
  if (!before) return undefined;
  const earlier = written(before);
  const unmarked = (lines: string[]) => lines.filter((line) => !isTodoComment(line)).join("\n");
  return text.length > earlier.length && unmarked(text) === unmarked(earlier)
    ? { predicate: "gains only a TODO comment", isWhole: false, isPlain: false }
    : undefined;
}

/** Whether the plan asks for a stub, by saying so where it names the file or by pasting the stub itself. */
function isAskedFor({ line, mayBeStub }: PathReference, path: string, text: string[], { plan }: Diff) {
  const step = stepAt(plan, line) ?? { start: 1, end: plan.lines.length };
  const pastesIt = ({ start, code }: Block) =>
    contains(step, start) && written(code).includes(text.at(-1) ?? "") && wholeStub(path, written(code));
  return mayBeStub || plan.blocks.some(pastesIt);
}
