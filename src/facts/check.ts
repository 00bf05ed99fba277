import type { PlanJob } from "../change/job.ts";
import { Code } from "../code/code.ts";
import { PlanInTree } from "../code/plan-in-tree.ts";
import { planMatcher } from "../config/globs.ts";
import type { Settings } from "../config/schema.ts";
import { Claims } from "../plan/claims.ts";
import { type PlanDocument, type Reference, saysItExists } from "../plan/plan.ts";
import { relativeTo } from "../plan/read.ts";
import type { IgnoreRules } from "../repo/ignored.ts";
import { flatMapAsync, groupBy, unique } from "../util/collections.ts";
import { findingId } from "../verdict/finding.ts";
import type { Finding, Review } from "../verdict/schema.ts";
import { isChangedFunction } from "./callers.ts";
import { findingFor, referencesToCheck } from "./findings.ts";
import { cameTicked, chooseBaseline, spareWorkDone } from "./landed.ts";
import { spareOtherRepository } from "./other-repository.ts";
import { checkOtherTrees, refuteRemovedFromBase } from "./other-trees.ts";
import { type Rule, type RuleResult, refutedAmong, type Surroundings } from "./rule.ts";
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

export interface Facts extends Surroundings {
  findings: Finding[];
  references: Review["references"];
  /** The references that are not ignored, and what each rule made of them. */
  checked: Reference[];
  results: RuleResult[];
  /** The files that the plan creates and the tree has already, if there are several. One alone is a finding. */
  alreadyThere: string[];
  /** A path that shows the plan to be about another repository too, if that left something unchecked. */
  otherRepository?: string;
  /** The plan in the job's baseline, which is the merge base if the change put its code before its plan. */
  tree: PlanInTree;
  /** Whether the baseline seems to hold the plan's work. */
  isLanded: boolean;
}

interface CheckOptions {
  /** Also looks up names that are only mentioned, which make no finding and cost a search of the whole tree. */
  withMentions?: boolean;
  /** The findings of an earlier run. No later tick, or sign of another repository, lowers or removes them. */
  reported?: Finding[];
  ignoreRules?: IgnoreRules;
}

/** Looks up what a plan names. With `asMerged`, only what has gone stale since then is reported. */
export async function checkFacts(
  given: PlanJob & { asMerged?: MergedPlan },
  documents: PlanDocument[],
  settings: Settings,
  { withMentions = false, reported = [], ignoreRules }: CheckOptions = {},
): Promise<Facts> {
  const { asMerged, head, path } = given;
  const claims = new Claims(documents.map((own) => ({ ...own, plan: relativeTo(head.workTree, own.plan) })));
  const checked = referencesToCheck(claims, settings);
  const wanted = checked.filter((it) => withMentions || it.kind !== "symbol" || saysItExists(it));
  // One search finds a hundred names as fast as one, so if any is needed, all are fetched.
  const isSearched = withMentions || claims.symbols.some((it) => saysItExists(it) || isChangedFunction(it));
  const names = isSearched ? claims.symbols.map(({ name }) => name) : [];
  const code = await Code.open(given.baseline, names, ignoreRules);
  const inBaseline = new PlanInTree(claims, path, code);
  const { job, tree, isLanded } = asMerged
    ? { job: given, tree: inBaseline, isLanded: false }
    : await chooseBaseline(given, inBaseline);
  const own = [path, ...documents.flatMap(({ file }) => file ?? [])];
  const around = { job, siblings: siblingsOf(head, own, planMatcher(settings.plans)) };

  const rules = RULES.filter(({ id }) => settings.rules[id] !== "off");
  const results = await flatMapAsync(wanted, (reference) =>
    flatMapAsync(rules, async (rule) => {
      const outcome = await rule.check(reference, tree, around);
      return outcome ? [{ rule, reference, id: findingId(rule.id, reference.subject), outcome }] : [];
    }),
  );
  await checkOtherTrees(results, tree, around);
  if (!isLanded && !job.merged && !job.isOnBase) await refuteRemovedFromBase(results, tree, around);
  const reportedIds = reported.map(({ id }) => id);
  await spareWorkDone(results, { job, tree, isLanded }, reportedIds);
  const otherRepository = asMerged ? undefined : spareOtherRepository(results, tree, reportedIds);
  if (asMerged) await keepStale(asMerged, results, tree, around);

  const existing = unique(
    refutedAmong(results).flatMap((it) => (it.rule === fileExists ? it.reference.subject : [])),
  );
  const alreadyThere = existing.length > 1 && !settings.rules["file-exists"] ? existing : [];
  const blocked = reported.flatMap(({ id, severity }) => (severity === "BLOCKER" ? id : []));
  const findings = await flatMapAsync(refutedAmong(results), async ({ rule, reference, id, outcome }) => {
    if (rule === fileExists && alreadyThere.length > 0) return [];
    const [{ line, subject }, document] = [reference, claims.documentOf(reference)];
    const isTickedRecord = !blocked.includes(id) && (await cameTicked(reference, job, document));
    const caps = { cameTicked: isTickedRecord, landed: isLanded };
    return findingFor(outcome, { rule: rule.id, line, subject, caps }, document, settings);
  });
  findings.push(...(asMerged?.collisions ?? []));
  const references = tally(checked, results);
  return { ...around, findings, references, checked, results, alreadyThere, otherRepository, tree, isLanded };
}

/** Counts each subject once: refuted if any mention of it is, else confirmed if any is, else unchecked. */
function tally(references: Reference[], results: RuleResult[]): Review["references"] {
  const keyOf = ({ kind, subject }: Reference) => `${kind} ${subject}`;
  const byKey = groupBy(results, ({ reference }) => keyOf(reference));
  const counts = { confirmed: 0, refuted: 0, unchecked: 0 };
  for (const [key, mentions] of groupBy(references, keyOf)) {
    const states = (byKey.get(key) ?? []).map(({ outcome }) => outcome.state);
    const state = (["refuted", "confirmed"] as const).find((wanted) => states.includes(wanted));
    const isNew = mentions.some(({ claim }) => claim === "creates");
    const isLibrarys = mentions[0]?.kind === "import" && states.length === 0;
    if (state || !(isNew || isLibrarys)) counts[state ?? "unchecked"]++;
  }
  return counts;
}
