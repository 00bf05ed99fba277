import * as z from "zod";
import type { Recheck } from "../../ledger/schema.ts";
import { clip } from "../../util/text.ts";
import type { Coverage, Evidence, Finding } from "../../verdict/schema.ts";
import { checkCitations, citationSchema } from "../evidence/citations.ts";
import type { ReviewContext } from "../session/context.ts";
import { runRole, type Sections } from "../session/run-role.ts";
import type { Reviewer, Team } from "../team.ts";
import { anyCase, defineTool, repairRequest } from "../tools/tool.ts";
import { describeFindings } from "./describe.ts";

const recheckSchema = z.object({
  id: z.string().trim(),
  evidence: z.array(citationSchema).default([]),
  reason: z.string().describe("Why, in one sentence for the author"),
});
const STATES = ["open", "fixed", "not-built", "waived"] as const;

export const sharedRecheckSchema = recheckSchema.extend({ state: anyCase(STATES.slice(0, 2)) });

export interface Rechecked {
  rechecks: Recheck[];
  coverage: Coverage[];
}

/** `areOnPlan` is set when the findings are from a plan's review, and are rechecked against the plan's code. */
type RecheckContext = ReviewContext & { areOnPlan?: boolean };

/** Collects one model's answers on whether each finding is fixed. The answer "fixed" needs evidence. */
export class Rechecks {
  readonly answers = new Map<string, Recheck>();

  constructor(
    private readonly findings: Finding[],
    private readonly label: string,
    private readonly context: RecheckContext,
  ) {}

  get sections(): Sections {
    return { "findings to recheck": describeFindings(this.findings) };
  }

  get left(): Finding[] {
    return this.findings.filter(({ id }) => !this.answers.has(id));
  }

  /** Records the answers. Returns the fault of each answer that was not kept, by finding id. */
  async take(given: z.output<typeof sharedRecheckSchema>[] = []): Promise<Map<string, string>> {
    const { context } = this;
    // Evidence from the plan cannot show that a defect in the code is fixed.
    const isOfCode = (item: Evidence) =>
      item.kind === "quote" || (item.kind === "search" && item.absent?.path !== context.planPath);
    const faults = new Map<string, string>();
    for (const { id, state, reason, evidence: citations } of given) {
      const finding = this.findings.find((other) => other.id === id);
      if (!finding) continue;
      const checked = await checkCitations(citations, context);
      if (state === "fixed" && checked.faults.length > 0)
        faults.set(id, clip(checked.faults.join("; "), 400));
      else if (state === "fixed" && context.isOnCode && !checked.evidence.some(isOfCode))
        faults.set(id, "it has no evidence from the code");
      else if (state === "waived" && !finding.dismissal) faults.set(id, "nobody has waived it");
      else
        this.answers.set(id, {
          id,
          isFixed: state === "fixed",
          isWaived: state === "waived" || undefined,
          isUnbuilt: state === "not-built" || undefined,
          reviewer: this.label,
          reason: clip(reason, 600),
          evidence: checked.evidence,
        });
    }
    return faults;
  }
}

/**
 * Rechecks findings in a separate conversation. A finding with no answer stays as it was. If that could let a defect
 * pass, `needsAnswer` is true for the finding, and a missing answer leaves the review unfinished.
 */
export async function recheck(
  { refuter }: Team,
  findings: Finding[],
  context: RecheckContext,
  needsAnswer: (finding: Finding) => boolean,
): Promise<Rechecked> {
  if (findings.length === 0) return { rechecks: [], coverage: [] };
  const reviewer: Reviewer = { ...refuter, role: "rechecker" };
  const rechecks = new Rechecks(findings, reviewer.model.label, context);
  const schema = context.areOnPlan ? recheckSchema.extend({ state: anyCase(STATES) }) : sharedRecheckSchema;
  const submit = defineTool(
    "submit_rechecks",
    "Ends the work, with the state of each finding.",
    z.object({ rechecks: z.array(schema) }),
    async (input) => {
      const faults = await rechecks.take(input.rechecks);
      const missing = rechecks.left.map(({ id }) => `${id}: ${faults.get(id) ?? "it was left out"}`);
      return repairRequest("These stay as they were unless you submit them once more:", missing);
    },
  );

  const task = { task: "Recheck each finding.", sections: rechecks.sections, submit };
  const coverage = await runRole(reviewer, task, context);
  const left = rechecks.left.filter((it) => it.severity !== "MINOR" && needsAnswer(it));
  const reason = `it did not show what became of ${clip(left.map(({ id }) => id).join(", "), 100)}`;
  return {
    rechecks: [...rechecks.answers.values()],
    coverage: [coverage.finished && left.length > 0 ? { ...coverage, finished: false, reason } : coverage],
  };
}
