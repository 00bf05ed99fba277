import { issueIn } from "../util/issue-path.ts";
import { nameOf } from "../util/paths.ts";
import { clip, count, truncated } from "../util/text.ts";
import { isOnPlan } from "../verdict/finding.ts";
import type { Evidence, Finding, Justification, Review } from "../verdict/schema.ts";
import { code, fenced, inline, inUrl, quoted, table } from "./escape.ts";
import { describeToConfirm, describeTriage } from "./triage-wording.ts";
import { describeAgreement, describeClosure, describeMarks, shownEvidenceOf } from "./wording.ts";

const MAX_ROWS = 8;
const MAX_TITLE = 180;

export interface Links {
  repository: string;
  lineUrl(commit: string, path: string, line: number): string;
  head: string;
  run: string;
}

/** The findings of one review as Markdown. With `links`, locations become links pinned to their commit. */
export class FindingBlocks {
  constructor(
    readonly review: Review,
    private readonly links: Links | undefined,
  ) {}

  /** An open finding in full, with its consequence, evidence, triage's ruling and fix. */
  open(finding: Finding): string {
    const { severity, step, line, title, consequence, wanted, refutation, recheck, fix, rule, id } = finding;
    const lead = this.review.kind === "plan" ? "If followed: " : "";
    const shown = shownEvidenceOf(finding);
    const where =
      !isOnPlan(finding) ||
      shown.some((item) => item.kind === "plan" && item.line === line && item.file === finding.file)
        ? ""
        : ` (${this.inPlan(finding)})`;
    return [
      `#### ${severity}${this.review.advisory ? " (advisory)" : ""}${step ? `, step ${inline(step)}` : ""}${describeMarks(finding)}: ${inline(title)}${where}`,
      ...(consequence ? [`${lead}${inline(consequence)}`] : []),
      ...shown.map((item) => this.evidence(item)),
      ...(finding.output ? [fenced(finding.output)] : []),
      ...describeTriage(finding, this.review.coverage).map((text) => inline(text) + this.sources(refutation)),
      ...describeToConfirm(finding).map((text) => `**To confirm:** ${inline(text)}`),
      ...(recheck?.reason ? [`Still open: ${inline(recheck.reason)}${this.sources(recheck)}`] : []),
      ...(wanted ? [`**Evidence wanted:** ${inline(wanted)}`] : []),
      `${fix ? `**Fix:** ${inline(fix)} ` : ""}<sub>${code(rule)} ${code(id)}</sub>`,
      ...describeAgreement(finding).map((text) => `<sub>${inline(text)}</sub>`),
    ].join("\n\n");
  }

  closed(finding: Finding): string {
    const { id, severity, status, title, recheck, agreed = [] } = finding;
    const wordings =
      status === "dismissed"
        ? agreed.map((other) => `\n  - Also raised as ${other.severity}: ${inline(other.title)}`)
        : [];
    return `- ${code(id)} ${severity}: ${inline(title)} — ${inline(describeClosure(finding))}${status === "fixed" ? this.sources(recheck) : wordings.join("")}`;
  }

  refuted(finding: Finding): string {
    return [
      `**Refuted:** ${inline(finding.title)} (${this.inPlan(finding)})`,
      ...[...describeTriage(finding), ...describeAgreement(finding)].map(inline),
      ...(finding.refutation?.evidence ?? []).map((item) => this.evidence(item)),
    ].join("\n\n");
  }

  evidence(item: Evidence): string {
    return item.kind === "search" ? this.source(item) : `${this.source(item)}\n${quoted(item.text)}`;
  }

  /** The locations of the first `most` quotations in a justification. */
  quotedSources({ evidence }: Justification, most: number): string {
    return this.sources({ evidence: evidence.filter(({ kind }) => kind === "quote").slice(0, most) });
  }

  private sources({ evidence = [] }: Partial<Justification> = {}): string {
    return evidence.length > 0 ? ` (${evidence.map((item) => this.source(item)).join(", ")})` : "";
  }

  private source(item: Evidence): string {
    if (item.kind === "search") return `Searched: ${inline(item.text)}`;
    if (item.kind === "plan") return this.inPlan(item);
    if (item.from === "head") return this.place(item.path, item.line, this.links?.head);
    return this.place(item.path, item.line, item.from ? undefined : this.review.baseline);
  }

  inPlan({ file, line }: { file?: string; line: number }, label?: string): string {
    return this.place(file ?? this.review.plan, line, this.review.planCommit ?? this.links?.head, label);
  }

  private place(path: string, line: number, commit: string | undefined, label = code(`${path}:${line}`)) {
    if (!this.links || !commit) return label;
    if (issueIn(path)) return `[${label}](${this.links.repository}/issues/${issueIn(path)})`;
    return `[${label}](${this.links.lineUrl(commit, inUrl(path), line)})`;
  }
}

export function findingsTable(entries: { finding: Finding; blocks: FindingBlocks }[]) {
  if (entries.length === 0) return [];
  const isOfOnePlan = entries.every(({ blocks }) => blocks.review.plan === entries[0]?.blocks.review.plan);
  const rows = entries.map(({ finding, blocks }) => {
    const { review } = blocks;
    const { severity, title, step, line, id } = finding;
    const plan = isOfOnePlan ? "" : `${code(nameOf(review.plan))} `;
    return [
      `${severity}${review.advisory ? " (advisory)" : ""}`,
      `${inline(clip(title, MAX_TITLE))}${finding.new && review.summary?.sinceLastRound ? describeMarks(finding) : ""}`,
      isOnPlan(finding) ? blocks.inPlan(finding, `${plan}${step ? inline(step) : `line&nbsp;${line}`}`) : "",
      code(id),
    ];
  });
  const rest = (more: number) => ["", `and ${count(more, "more finding")}`, "", ""];
  return [table(["", "Finding", "Step", "Id"], truncated(rows, MAX_ROWS, rest))];
}
