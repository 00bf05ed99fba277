import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { forLog, oneLine } from "../report/escape.ts";
import type { Links } from "../report/finding-blocks.ts";
import { renderJson } from "../report/json.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { renderSarif } from "../report/sarif.ts";
import { renderText } from "../report/terminal.ts";
import { annotationsOf } from "../report/wording.ts";
import { clip } from "../util/text.ts";
import type { Result } from "../verdict/schema.ts";
import type { Host } from "./host.ts";

/** The limit is 1 MiB, and a character takes up to three bytes. */
const MAX_SUMMARY_LENGTH = 340_000;
const MAX_ANNOTATIONS = 50;
const LEVELS = { BLOCKER: "error", MAJOR: "warning", MINOR: "notice" } as const;

const safe = (message: string) => forLog(oneLine(message));

export const createLogger = ({ core }: Host) => ({
  log: (message: string) => core.info(safe(`plangate: ${message}`)),
  warn: (message: string): undefined => void core.warning(safe(message)),
  fail: (message: string) => core.setFailed(safe(message)),
});

/** Everything that needs no permission: outputs, the log, annotations and the job summary. */
export async function reportToRunner({ core, process }: Host, result: Result, links?: Links): Promise<void> {
  const folder = mkdtempSync(join(process.env.RUNNER_TEMP || tmpdir(), "plangate-report-"));
  core.setOutput("verdict", result.verdict);
  const save = (output: string, name: string, text: string) => {
    writeFileSync(join(folder, name), text);
    core.setOutput(output, join(folder, name));
  };
  save("report", "report.json", renderJson(result));
  save("sarif", "report.sarif", renderSarif(result));
  core.info(renderText(result));

  for (const { finding, path, line, weight } of annotationsOf(result.reviews).slice(0, MAX_ANNOTATIONS)) {
    const { severity, rule, title, fix } = finding;
    const properties = { file: forLog(path), startLine: line, title: `plangate ${severity} (${rule})` };
    core[LEVELS[weight]](clip(`${safe(title)}\nFix: ${safe(fix)}`, 4000), properties);
  }
  for (const notice of result.reviews.length === 0 ? (result.notices ?? []) : []) core.notice(safe(notice));
  if (process.env.GITHUB_STEP_SUMMARY)
    await core.summary.addRaw(renderMarkdown(result, { maxLength: MAX_SUMMARY_LENGTH, links })).write();
}
