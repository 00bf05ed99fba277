import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as core from "@actions/core";
import { forLog, oneLine } from "../report/escape.ts";
import type { Links } from "../report/finding-blocks.ts";
import { renderJson } from "../report/json.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { renderSarif } from "../report/sarif.ts";
import { renderText } from "../report/terminal.ts";
import { annotationsOf } from "../report/wording.ts";
import { clip } from "../util/text.ts";
import type { Result } from "../verdict/schema.ts";

/** The limit is 1 MiB, and a character takes up to three bytes. */
const MAX_SUMMARY_LENGTH = 340_000;
const MAX_ANNOTATIONS = 50;
const ANNOTATE = { BLOCKER: core.error, MAJOR: core.warning, MINOR: core.notice };

const safe = (message: string) => forLog(oneLine(message));
export const log = (message: string) => core.info(safe(`plangate: ${message}`));
export const warn = (message: string): undefined => void core.warning(safe(message));
export const fail = (message: string) => core.setFailed(safe(message));

/** Everything that needs no permission: outputs, the log, annotations and the job summary. */
export async function reportToRunner(result: Result, links: Links | undefined): Promise<void> {
  const folder = mkdtempSync(join(process.env.RUNNER_TEMP || tmpdir(), "plangate-report-"));
  const saved = (name: string, text: string) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  core.setOutput("verdict", result.verdict);
  core.setOutput("report", saved("report.json", renderJson(result)));
  core.setOutput("sarif", saved("report.sarif", renderSarif(result)));
  core.info(renderText(result));

  for (const { finding, path, line, weight } of annotationsOf(result.reviews).slice(0, MAX_ANNOTATIONS)) {
    const { severity, rule, title, fix } = finding;
    const properties = { file: forLog(path), startLine: line, title: `plangate ${severity} (${rule})` };
    ANNOTATE[weight](clip(`${safe(title)}\nFix: ${safe(fix)}`, 4000), properties);
  }
  for (const notice of result.reviews.length === 0 ? (result.notices ?? []) : []) core.notice(safe(notice));
  if (process.env.GITHUB_STEP_SUMMARY) {
    await core.summary.addRaw(renderMarkdown(result, { maxLength: MAX_SUMMARY_LENGTH, links })).write();
  }
}

export function setCommentUrl(url: string): void {
  core.setOutput("comment-url", url);
}
