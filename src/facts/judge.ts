import type { PlanJob } from "../change/job.ts";
import type { Reference } from "../plan/plan.ts";
import { changesBetween } from "../repo/history.ts";
import type { Tree } from "../repo/tree.ts";
import { capSeverity } from "../verdict/severity.ts";
import type { Judgement, Rule } from "./rule.ts";
import { deletedEarlier } from "./rules/deleted-earlier.ts";
import { fileExists } from "./rules/file-exists.ts";
import { lineOutOfRange } from "./rules/line-out-of-range.ts";
import { misplacedSymbol } from "./rules/misplaced-symbol.ts";
import { missingFile } from "./rules/missing-file.ts";
import { missingScript } from "./rules/missing-script.ts";
import { missingSymbol } from "./rules/missing-symbol.ts";
import { staleQuote } from "./rules/stale-quote.ts";
import { type PlanWithSiblings, Scene } from "./scene.ts";

export const RULES: Rule[] = [
  missingFile,
  fileExists,
  deletedEarlier,
  lineOutOfRange,
  staleQuote,
  missingSymbol,
  misplacedSymbol,
  missingScript,
];

export interface Ruling {
  rule: Rule;
  reference: Reference;
  judgement: Judgement;
}

/** Runs the rules at the baseline. A reference stays refuted only if no other tree of the job clears it. */
export async function judgeAll(job: PlanJob, plan: PlanWithSiblings, references: Reference[], rules: Rule[]) {
  const scene = await Scene.open(plan, job.baseline, references);
  const asked = references.flatMap((reference) => rules.map((rule) => ({ rule, reference })));
  const judgements = await Promise.all(asked.map(({ rule, reference }) => rule.judge(reference, scene)));
  const rulings = asked.flatMap((question, index): Ruling[] => {
    const judgement = judgements[index];
    return judgement ? [{ ...question, judgement }] : [];
  });

  for (const tree of job.laterTrees) await hear(tree, scene, rulings);
  // A merged plan's own steps may have changed what it names, so check that against the tree it was written for.
  const { origin, text = "" } = job.merged ?? {};
  const wasNamed = ({ reference }: Ruling) => text.includes(spellingOf(reference));
  if (origin) await hear(origin, scene, rulings.filter(wasNamed));
  else if (job.merged) {
    for (const { judgement } of rulings.filter(wasNamed))
      if (judgement.state === "refuted")
        judgement.severity = capSeverity(judgement.severity, { alreadyMerged: true });
  }
  return { scene, rulings };
}

/** Runs the refuted checks again in another tree, and takes its outcome wherever it is better. */
async function hear(witness: Tree, baseline: Scene, rulings: Ruling[]): Promise<void> {
  const contested = rulings.filter(({ judgement }) => judgement.state === "refuted");
  if (contested.length === 0) return;
  const changes = await changesBetween(witness.store, baseline.tree.commit, witness.commit);
  // The working tree has ignore rules of its own, even with the same files.
  if (!witness.workTree && changes.every(({ path }) => path === baseline.planPath)) return;
  const references = contested.map(({ reference }) => reference);
  const scene = await baseline.at(witness, references);
  await Promise.all(
    contested.map(async (ruling) => {
      const judgement = await ruling.rule.judge(ruling.reference, scene);
      if (judgement && judgement.state !== "refuted") ruling.judgement = judgement;
    }),
  );
}

function spellingOf(reference: Reference): string {
  if (reference.kind === "symbol") return reference.name;
  return reference.kind === "lines" ? `${reference.ranges[0]?.start}` : reference.subject;
}
