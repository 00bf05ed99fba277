import { agentItem } from "../report/agent-prompt.ts";
import { oneLine } from "../report/escape.ts";
import { clip, count, truncated } from "../util/text.ts";
import type { Finding } from "../verdict/schema.ts";

/** Lists are kept short, because the agents truncate a hook's long output or move it to a file. */
export const MAX_FINDINGS = 10;
const MAX_LINE_LENGTH = 300;

export const describeBriefly = ({ severity, line, title }: Finding) => `${severity}, line ${line}: ${title}`;

export function listForUser(headline: string, rows: string[]): string {
  const items = rows.map((row) => `- ${clip(oneLine(row), MAX_LINE_LENGTH)}`);
  return [
    `plangate: ${headline}`.trim(),
    ...truncated(items, MAX_FINDINGS, (more) => `- and ${more} more`),
  ].join("\n");
}

export function listForAgent(findings: Finding[], plan: string): string {
  const items = findings.map((finding) => agentItem(finding, plan));
  return truncated(items, MAX_FINDINGS, (more) => `Not shown: ${count(more, "more finding")}.`).join("\n\n");
}
