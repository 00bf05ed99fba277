import * as z from "zod";
import { planTextAt } from "../../plan/plan.ts";
import { clip } from "../../util/text.ts";
import { SEVERITIES } from "../../verdict/constants.ts";
import { findingId, modelFindingId } from "../../verdict/finding.ts";
import type { DroppedFinding, Finding } from "../../verdict/schema.ts";
import { capByRule, isWorse } from "../../verdict/severity.ts";
import { checkCitations, citationSchema } from "../evidence/citations.ts";
import { documentNamed, type Sources } from "../evidence/sources.ts";
import { attributionOf, type Reviewer } from "../team.ts";
import { anyCase, repairRequest } from "../tools/tool.ts";

const FAILURES = [
  "edge-case",
  "concurrency",
  "security",
  "performance",
  "compatibility",
  "rollback",
] as const;

const PLAN_KINDS = [
  "wrong-mechanism",
  "phantom-reference",
  "overclaimed-guarantee",
  "missed-caller",
  "not-wired",
  "pasted-bug",
  ...FAILURES,
  "broken-convention",
  "underspecified",
  "vacuous-check",
  "stale-mention",
  "needs-evidence",
  "simplification",
  "other",
] as const;

const CODE_KINDS = [
  "bug",
  "broken-constraint",
  "scope-creep",
  "untested-risk",
  ...FAILURES,
  "simplification",
] as const;

export const planProposal = z.object({
  title: z.string().describe("The defect, in one short sentence"),
  rule: anyCase(PLAN_KINDS).catch("other"),
  plan_line: z.number().describe("The line of the plan that is wrong"),
  plan_file: z
    .string()
    .trim()
    .default("")
    .describe("If the plan has several documents, the one with that line; else empty"),
  evidence: z.array(citationSchema),
  consequence: z.string().default("").describe("What happens if the plan is followed"),
  severity: anyCase(SEVERITIES),
  wanted: z
    .string()
    .default("")
    .describe("For needs-evidence, the log or measurement that would settle it; else empty"),
  fix: z.string().describe("Wording for the plan that mends it"),
  same_as: z
    .string()
    .trim()
    .default("")
    .describe("The id of an earlier finding that is this same defect; else empty"),
});

export const codeProposal = planProposal.omit({ wanted: true, plan_file: true }).extend({
  rule: anyCase(CODE_KINDS).catch("bug"),
  plan_line: z.number().default(1).describe("The line of the plan that it bears on most"),
  consequence: z.string().default("").describe("What happens if the change is merged"),
  fix: z.string().describe("What to change in the code"),
});

type Proposal = (z.output<typeof planProposal> | z.output<typeof codeProposal>) & {
  wanted?: string;
  confirm?: string;
  plan_file?: string;
};

/** The findings that one reviewer has proposed. A finding is kept only if all its citations pass the check. */
export class Proposals {
  private readonly kept = new Map<string, Finding>();
  private readonly failed = new Map<string, DroppedFinding>();

  constructor(
    private readonly reviewer: Reviewer,
    private readonly sources: Sources,
    private readonly earlierIds: Set<string>,
  ) {}

  /** Records the proposals, and returns a request to repair those whose evidence failed, if any. */
  async take(proposals: Proposal[]): Promise<string | undefined> {
    const checked = await Promise.all(proposals.map((proposal) => this.check(proposal)));
    for (const { title } of checked) this.failed.delete(title);
    for (const item of checked) {
      if ("id" in item) this.keep(item);
      else this.failed.set(item.title, item);
    }
    return repairRequest(
      "The evidence of these findings failed its check. Your other findings are kept.",
      checked.flatMap((item) => ("reason" in item ? `${JSON.stringify(item.title)}: ${item.reason}` : [])),
      "Submit once more with only these, under the same titles and with correct evidence. Leave out any that you cannot prove.",
    );
  }

  get outcome(): { findings: Finding[]; dropped: DroppedFinding[] } {
    return { findings: [...this.kept.values()], dropped: [...this.failed.values()] };
  }

  /** Findings with the same title on different lines get different ids. On the same line, the more severe is kept. */
  private keep(finding: Finding): void {
    const sameTitle = this.kept.get(finding.id);
    if (sameTitle && (sameTitle.line !== finding.line || sameTitle.file !== finding.file))
      this.keep({ ...finding, id: findingId(finding.id, String(finding.line)) });
    else if (!sameTitle || !isWorse(sameTitle.severity, finding.severity)) this.kept.set(finding.id, finding);
  }

  private async check(proposal: Proposal): Promise<Finding | DroppedFinding> {
    const { reviewer, sources, earlierIds } = this;
    const { evidence, faults } = await checkCitations(proposal.evidence, sources);
    const rule = reviewer.role === "simplifier" ? "simplification" : proposal.rule;
    const wanted = rule === "needs-evidence" ? clip((proposal.wanted ?? "").trim(), 600) : undefined;
    if (wanted === "") faults.push('it names no log or measurement in "wanted"');

    const severity = capByRule(proposal.severity, rule);
    const title = clip(proposal.title, 300);
    if (faults.length > 0)
      return { severity, title, ...attributionOf(reviewer), reason: clip(faults.join("; "), 600) };
    const named = proposal.plan_file || (evidence.find((item) => item.kind === "plan")?.file ?? "");
    const document = documentNamed(named, sources);
    const lines = document?.plan.lines ?? [];
    const line = Math.min(Math.max(1, Math.floor(proposal.plan_line)), lines.length);
    return {
      id: modelFindingId(rule, title),
      severity,
      status: "open",
      rule,
      ...(document?.file && { file: document.file }),
      line,
      planText: planTextAt(lines, line),
      title,
      consequence: clip(proposal.consequence, 1500) || undefined,
      wanted,
      ...(proposal.confirm && { confirm: proposal.confirm }),
      fix: clip(proposal.fix, 1500),
      evidence,
      ...attributionOf(reviewer),
      ...(earlierIds.has(proposal.same_as) && { repeats: proposal.same_as }),
    };
  }
}
