import type { PlanJob } from "../change/job.ts";
import { Code } from "../code/code.ts";
import { PlanInTree } from "../code/plan-in-tree.ts";
import { planMatcher } from "../config/globs.ts";
import type { Settings } from "../config/schema.ts";
import { type PlanDocument, type Reference, saysItExists } from "../plan/plan.ts";
import { PlanIndex } from "../plan/plan-index.ts";
import { relativeTo } from "../plan/read.ts";
import type { IgnoreRules } from "../repo/ignored.ts";
import { flatMapAsync, groupBy, unique } from "../util/collections.ts";
import { findingId } from "../verdict/finding.ts";
import type { Finding, Review } from "../verdict/schema.ts";
import { isChangedFunction } from "./callers.ts";
import { findingFor, referencesToCheck } from "./findings.ts";
import { cameTicked, chooseBaseline, uncheckImplemented } from "./implemented.ts";
import { uncheckOtherRepository } from "./other-repository.ts";
import { checkOtherTrees, reportRemovedFromBase } from "./other-trees.ts";
import { type Rule, type RuleContext, type RuleResult, wrongAmong } from "./rule.ts";
import { deletedEarlier } from "./rules/deleted-earlier.ts";
import { fileExists } from "./rules/file-exists.ts";
import { lineOutOfRange } from "./rules/line-out-of-range.ts";
import { misplacedSymbol } from "./rules/misplaced-symbol.ts";
import { missingFile } from "./rules/missing-file.ts";
import { missingImport } from "./rules/missing-import.ts";
import { missingScript } from "./rules/missing-script.ts";
import { missingSymbol } from "./rules/missing-symbol.ts";
import { staleQuote } from "./rules/stale-quote.ts";
import { siblingsOf } from "./siblings.ts";
import { keepStale, type MergedPlan } from "./stale.ts";

const RULES: Rule[] = [
  missingFile,
  fileExists,
  deletedEarlier,
  lineOutOfRange,
  staleQuote,
  missingSymbol,
  misplacedSymbol,
  missingImport,
  missingScript,
];

export interface Facts extends RuleContext {
  findings: Finding[];
  references: Review["references"];
  /** The references that are not ignored. `results` has each rule's outcome for them. */
  checked: Reference[];
  results: RuleResult[];
  /**
   * The files that the plan creates but that exist already, if there are several. A single one is a finding instead.
   */
  alreadyThere: string[];
  /** A path which shows that the plan also covers another repository. Set only if that left a reference unchecked. */
  otherRepository?: string;
  /** The plan in the job's baseline, which is the merge base if the change put its code before its plan. */
  tree: PlanInTree;
  /** Whether the plan seems to be already implemented in the baseline. */
  isImplemented: boolean;
}

interface CheckOptions {
  /** Also looks up names that are only mentioned, which make no finding and cost a search of the whole tree. */
  withMentions?: boolean;
  /**
   * The findings of an earlier run. A ticked step or a sign of another repository normally lowers or hides a finding.
   * It does not do so for these, or an author could pass by adding one.
   */
  reported?: Finding[];
  ignoreRules?: IgnoreRules;
}

/** Looks up a plan's references. With `asMerged`, it reports only what has gone stale since the plan was merged. */
export async function checkFacts(
  given: PlanJob & { asMerged?: MergedPlan },
  documents: PlanDocument[],
  settings: Settings,
  { withMentions = false, reported = [], ignoreRules }: CheckOptions = {},
): Promise<Facts> {
  const { asMerged, head, path } = given;
  const planIndex = new PlanIndex(
    documents.map((own) => ({ ...own, plan: relativeTo(head.workTree, own.plan) })),
  );
  const checked = referencesToCheck(planIndex, settings);
  const wanted = checked.filter((it) => withMentions || it.kind !== "symbol" || saysItExists(it));
  // One search finds a hundred names as fast as one, so if any name is needed, all are searched for.
  const isSearched =
    withMentions || planIndex.symbols.some((it) => saysItExists(it) || isChangedFunction(it));
  const names = isSearched ? planIndex.symbols.map(({ name }) => name) : [];
  const code = await Code.open(given.baseline, names, ignoreRules);
  const inBaseline = new PlanInTree(planIndex, path, code);
  const { job, tree, isImplemented } = asMerged
    ? { job: given, tree: inBaseline, isImplemented: false }
    : await chooseBaseline(given, inBaseline);
  const own = [path, ...documents.flatMap(({ file }) => file ?? [])];
  const context = { job, siblings: siblingsOf(head, own, planMatcher(settings.plans)) };

  const rules = RULES.filter(({ id }) => settings.rules[id] !== "off");
  const results = await flatMapAsync(wanted, (reference) =>
    flatMapAsync(rules, async (rule) => {
      const outcome = await rule.check(reference, tree, context);
      return outcome ? [{ rule, reference, id: findingId(rule.id, reference.subject), outcome }] : [];
    }),
  );
  await checkOtherTrees(results, tree, context);
  if (!isImplemented && !job.merged && !job.isOnBase) await reportRemovedFromBase(results, tree, context);
  const reportedIds = reported.map(({ id }) => id);
  await uncheckImplemented(results, { job, tree, isImplemented }, reportedIds);
  const otherRepository = asMerged ? undefined : uncheckOtherRepository(results, tree, reportedIds);
  if (asMerged) await keepStale(asMerged, results, tree, context);

  const existing = unique(
    wrongAmong(results).flatMap((it) => (it.rule === fileExists ? it.reference.subject : [])),
  );
  const alreadyThere = existing.length > 1 && !settings.rules["file-exists"] ? existing : [];
  const blocked = reported.flatMap(({ id, severity }) => (severity === "BLOCKER" ? id : []));
  const findings = await flatMapAsync(wrongAmong(results), async ({ rule, reference, id, outcome }) => {
    if (rule === fileExists && alreadyThere.length > 0) return [];
    const [{ line, subject }, document] = [reference, planIndex.documentOf(reference)];
    // A step that was ticked when it was first committed records finished work, and is not a plan any more.
    const isTickedRecord = !blocked.includes(id) && (await cameTicked(reference, job, document));
    const caps = { cameTicked: isTickedRecord, alreadyImplemented: isImplemented };
    return findingFor(outcome, { rule: rule.id, line, subject, caps }, document, settings);
  });
  findings.push(...(asMerged?.collisions ?? []));
  const references = countByState(checked, results);
  return {
    ...context,
    findings,
    references,
    checked,
    results,
    alreadyThere,
    otherRepository,
    tree,
    isImplemented,
  };
}

/** Counts each subject once: wrong if any reference to it is wrong, else confirmed if any is, else unchecked. */
function countByState(references: Reference[], results: RuleResult[]): Review["references"] {
  const keyOf = ({ kind, subject }: Reference) => `${kind} ${subject}`;
  const byKey = groupBy(results, ({ reference }) => keyOf(reference));
  const counts = { confirmed: 0, wrong: 0, unchecked: 0 };
  for (const [key, mentions] of groupBy(references, keyOf)) {
    const states = (byKey.get(key) ?? []).map(({ outcome }) => outcome.state);
    const state = (["wrong", "confirmed"] as const).find((wanted) => states.includes(wanted));
    const isNew = mentions.some(({ intent }) => intent === "creates");
    const isFromLibrary = mentions[0]?.kind === "import" && states.length === 0;
    if (state || !(isNew || isFromLibrary)) counts[state ?? "unchecked"]++;
  }
  return { confirmed: counts.confirmed, refuted: counts.wrong, unchecked: counts.unchecked };
}
