import type { CheckedStep } from "../../../facts/diff/step.ts";
import type { FileChange } from "../../../repo/history.ts";
import { flatMapAsync, unique } from "../../../util/collections.ts";
import { isSource, isTest } from "../../../util/file-kinds.ts";
import { entriesThatFit } from "../../../util/text.ts";
import { quotedPathsIn } from "../../../verdict/finding.ts";
import type { Finding } from "../../../verdict/schema.ts";
import { describeChange, type Patches } from "../../tools/diff.ts";
import type { DiffInput } from "./input.ts";

export const MAX_PARTS = 16;
/** All the rulings, with their evidence, must fit in one answer. */
const MAX_STEPS_PER_PART = 12;
const CHARACTERS_PER_TOKEN = 4;
const DIFFS_AT_ONCE = 32;
const TOO_LONG =
  "has too long a diff for one run. Split it, raise budget.diff-tokens, or mark it linguist-generated on the base branch";

/** The share of a diff that one conversation reads. */
export interface Part {
  steps: CheckedStep[];
  files: FileChange[];
  pages: string[];
}

export interface Division {
  parts: Part[];
  /** The files and steps that did not fit completely in `MAX_PARTS` parts. */
  overflow: { files: FileChange[]; steps: CheckedStep[] };
  /** The files that should be read but cannot be shown, each with the cause. */
  unreadable: Map<FileChange, string>;
}

/** Divides the work by step. `others` are further files to read; each file is shown once. */
export async function splitIntoParts(
  steps: CheckedStep[],
  others: FileChange[],
  patches: Patches,
  tokens: number,
): Promise<Division> {
  const room = tokens * CHARACTERS_PER_TOKEN;
  const files = unique([...steps.flatMap((step) => step.files), ...others]);
  const unreadable = new Map<FileChange, string>();
  const pending = new Map<FileChange, string[]>();
  // Files are read in batches, so that little more of a huge change is read than can be shown.
  for (let size = 0, next = 0; next < files.length && size <= MAX_PARTS * room; next += DIFFS_AT_ONCE) {
    const batch = files.slice(next, next + DIFFS_AT_ONCE);
    const read = await Promise.all(
      batch.map(async (file) => ({ file, pages: await patches.pagesOf(file, room) })),
    );
    for (const { file, pages } of read) {
      let shown = "unreadable" in pages ? [] : pages;
      if ("unreadable" in pages || pages.length >= MAX_PARTS) {
        const cause = "unreadable" in pages ? pages.unreadable : TOO_LONG;
        const mustBeRead = file.after && (isSource(file.path) || cause === TOO_LONG);
        if (mustBeRead) unreadable.set(file, cause);
        shown = mustBeRead ? [] : [`=== ${describeChange(file)} ${cause}`];
      }
      pending.set(file, shown);
      size += lengthOf(shown);
    }
  }
  const unread = files.filter((file) => !pending.has(file));

  const parts: Part[] = [];
  const partWith = (length: number, isForStep = false): Part => {
    const last = parts.at(-1);
    const fits = last && (last.pages.length === 0 || lengthOf(last.pages) + length <= room);
    if (fits && !(isForStep && last.steps.length >= MAX_STEPS_PER_PART)) return last;
    const part = { steps: [], files: [], pages: [] };
    parts.push(part);
    return part;
  };
  const place = (file: FileChange) => {
    for (const page of pending.get(file) ?? []) {
      const part = partWith(page.length);
      part.pages.push(page);
      if (part.files.at(-1) !== file) part.files.push(file);
    }
    pending.delete(file);
  };
  for (const step of steps) {
    const length = lengthOf(step.files.flatMap((file) => pending.get(file) ?? []));
    const partWithItsFile = parts.find(
      (part) =>
        length === 0 &&
        part.steps.length < MAX_STEPS_PER_PART &&
        step.files.some((file) => part.files.includes(file)),
    );
    (partWithItsFile ?? partWith(length, true)).steps.push(step);
    step.files.forEach(place);
  }
  others.forEach(place);
  const cut = parts.slice(MAX_PARTS);
  const overflow = {
    files: unique([...cut.flatMap((part) => part.files), ...unread]),
    steps: cut.flatMap((part) => part.steps),
  };
  return { parts: parts.slice(0, MAX_PARTS), overflow, unreadable };
}

/** One part's worth of the diff, for triage: first the files that the findings quote, then their steps' files. */
export async function diffFor(findings: Finding[], input: DiffInput, patches: Patches, tokens: number) {
  const quoted = findings.flatMap(({ evidence }) => quotedPathsIn(evidence));
  const steps = input.facts.steps.filter(({ step }) => findings.some((finding) => finding.step === step.id));
  const files = unique([
    ...input.facts.diff.files.filter(({ path }) => quoted.includes(path)),
    ...steps.flatMap((step) => step.files).filter(({ path }) => !isTest(path)),
  ]);
  const room = tokens * CHARACTERS_PER_TOKEN;
  const pages = await flatMapAsync(files.slice(0, DIFFS_AT_ONCE), async (file) => {
    const own = await patches.pagesOf(file, room / 2);
    return "unreadable" in own ? [] : own;
  });
  return entriesThatFit(pages, room).join("\n\n");
}

const lengthOf = (pages: string[]) => pages.reduce((sum, page) => sum + page.length, 0);
