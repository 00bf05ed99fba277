import { pastedIn, type Step, type SymbolReference } from "../../plan/plan.ts";
import { DISTINCTIVE } from "../../plan/symbols.ts";
import { groupBy, unique } from "../../util/collections.ts";
import { namesDefinedIn } from "../syntax.ts";
import type { Diff } from "./diff.ts";
import { type Observation, OR_EDIT_PLAN } from "./observation.ts";
import { isTestName, testFor } from "./substitutes.ts";

const DECLARATION = /\b(?:def|fn|func|fun|function|class|struct|enum|trait|interface|protocol)\s/;
const SAID_TO_BE_TEST = /\btest(?: case| function| method)?(?: named| called)?\W*$/i;
const MAX_PASTED_NAMES = 20;

/** Checks each symbol that a step clearly adds or removes. */
export async function observeSymbols(references: SymbolReference[], diff: Diff): Promise<Observation[]> {
  const stated = references.filter(
    ({ intent, certainty, isCode, name }) =>
      (intent === "creates" || (intent === "deletes" && certainty === "stated")) &&
      certainty !== "hedged" &&
      (isCode || DISTINCTIVE.test(name)),
  );
  const lastClaims = [...groupBy(stated, ({ name }) => name).values()].flatMap((same) => same.slice(-1));
  const observations = await Promise.all(lastClaims.map((reference) => checkSymbol(reference, diff)));
  return observations.filter((found) => found !== undefined);
}

async function checkSymbol(reference: SymbolReference, diff: Diff): Promise<Observation | undefined> {
  const { name, subject, line, intent, isCode, certainty } = reference;
  const { after } = diff;
  const { was, is } = await diff.filesWith(name);
  const isUndone = after.created
    .lifecycleOf(reference)
    .some((other) => other.line > line && other.intent !== intent);
  const files = unique([...was, ...is].flatMap((path) => diff.changeOf(path) ?? []));
  const base = { subject, line, isCertain: false, files };
  if (isUndone || after.words.isPartial) return undefined;

  if (intent === "creates") {
    if (is.length > 0 && was.length === 0) return { ...base, state: "done", summary: `\`${name}\` is new` };
    // A name that was already there may belong to something else.
    if (is.length > 0 || after.hasModule(name)) return undefined;
    const isTest =
      isTestName(name) ||
      SAID_TO_BE_TEST.test(after.plan.lines[line - 1]?.slice(0, 500).split(name)[0] ?? "");
    const renamed = isTest && (await observeRenamedTest(name, line, diff));
    if (renamed) return renamed;
    return {
      ...base,
      state: "not-done",
      isCertain: isCode && certainty === "stated",
      summary: `\`${subject}\` was not added`,
      fault: {
        rule: "symbol-not-created",
        searched: `${name} is in no code of ${after.tree.label}.`,
        fix: `Add it, ${OR_EDIT_PLAN}`,
      },
    };
  }
  if (was.length > 0 && is.length === 0) return { ...base, state: "done", summary: `\`${name}\` is gone` };
  // The plan may remove only one use, or one of two symbols of this name. So report it only if
  // no changed file has the name, or the plan's line names the file that defines it.
  const definition = isCode && (await after.definitionOf(name));
  if (!definition) return undefined;
  if (files.length > 0 && !after.mentionsOf(definition.path).some((mention) => mention.line === line))
    return undefined;
  return {
    ...base,
    state: "not-done",
    summary: `\`${subject}\` was not removed`,
    fault: {
      rule: "not-deleted",
      searched: `${name} is still defined at ${definition.path}:${definition.line}.`,
      fix: `Remove it, ${OR_EDIT_PLAN}`,
    },
  };
}

async function observeRenamedTest(name: string, line: number, diff: Diff): Promise<Observation | undefined> {
  const other = await testFor(name, diff);
  if (!other) return undefined;
  const summary = `\`${name}\` was not added, though \`${other.name}\` was`;
  return { state: "deviated", subject: name, line, isCertain: false, summary, files: [other.file] };
}

/**
 * Checks the names that a step's pasted code defines, which tell apart steps that share a file.
 * One new name is enough, since the others may have been renamed.
 */
export async function observePastedCode(step: Step, diff: Diff): Promise<Observation[]> {
  const { plan, created } = diff.after;
  const defined = unique(
    pastedIn(plan, step)
      .filter((text) => DECLARATION.test(text))
      .flatMap(namesDefinedIn),
  )
    .filter((name) => DISTINCTIVE.test(name) && (created.defined.get(name) ?? 0) >= step.start)
    .slice(0, MAX_PASTED_NAMES);
  const names = await Promise.all(defined.map(async (name) => ({ name, ...(await diff.filesWith(name)) })));
  const fresh = names.filter(({ was }) => was.length === 0);
  const [first] = fresh;
  if (!first || diff.after.words.isPartial) return [];
  const made = fresh.filter(({ is }) => is.length > 0);
  const base = { subject: first.name, line: created.defined.get(first.name) ?? step.start, isCertain: false };
  if (made.length > 0) {
    const files = unique(made.flatMap(({ is }) => is.flatMap((path) => diff.changeOf(path) ?? [])));
    return [{ ...base, state: "done", summary: `\`${made[0]?.name}\` is new`, files }];
  }
  for (const { name } of fresh) {
    const renamed = isTestName(name) && (await observeRenamedTest(name, base.line, diff));
    if (renamed) return [renamed];
  }
  // If its other names were already there, an earlier change may have done the step and renamed this one.
  if (fresh.length < names.length) return [];
  return [
    {
      ...base,
      state: "not-done",
      summary: `\`${first.name}\`, of the step's code, was not added`,
      files: [],
      fault: {
        rule: "symbol-not-created",
        searched: `No code of ${diff.after.tree.label} has ${fresh.map(({ name }) => name).join(" or ")}.`,
        fix: `Add it, ${OR_EDIT_PLAN}`,
      },
    },
  ];
}
