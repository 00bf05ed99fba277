import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import type * as Sarif from "sarif";
import { version } from "../../package.json";
import { unique } from "../util/collections.ts";
import { PLAN_REQUIRED, STEP_NOT_DONE, TESTS_FAILED } from "../verdict/constants.ts";
import { DIFF_RULES, PLAN_RULES } from "../verdict/rules.ts";
import type { Result } from "../verdict/schema.ts";
import { inUrl, oneLine, renderJson } from "./escape.ts";
import { annotationsOf, describeAllUnfinished } from "./wording.ts";

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const LEVELS = { BLOCKER: "error", MAJOR: "warning", MINOR: "note" } as const;
const DESCRIPTIONS: Record<string, string> = {
  ...PLAN_RULES,
  ...DIFF_RULES,
  [TESTS_FAILED]: "The tests failed",
  [PLAN_REQUIRED]: "A change that needs a plan has none",
  [STEP_NOT_DONE]: "A step lacks its behaviour",
};

/** SARIF 2.1.0. Closed findings are left out, since that is how code scanning closes an alert. */
export function renderSarif({ verdict, reviews, error }: Result): string {
  const open = annotationsOf(reviews);
  const ruleIds = unique(open.map(({ finding }) => finding.rule));
  const unfinished = [
    ...(error ? [error] : []),
    ...reviews.flatMap(({ plan, coverage }) =>
      describeAllUnfinished(coverage).map((text) => `${plan}: ${text}`),
    ),
  ];
  const run: Sarif.Run = {
    tool: { driver: { name: "plangate", version, rules: ruleIds.map(ruleOf) } },
    // Without this, a run that did not finish and so has no results would read as a pass.
    invocations: [
      {
        executionSuccessful: unfinished.length === 0,
        toolExecutionNotifications: unfinished.map((text) => ({ level: "error", message: messageOf(text) })),
      },
    ],
    results: open.map((annotation) => resultOf(annotation, ruleIds.indexOf(annotation.finding.rule))),
    properties: { verdict },
  };
  return renderJson({ $schema: SCHEMA, version: "2.1.0", runs: [run] } satisfies Sarif.Log);
}

function ruleOf(id: string): Sarif.ReportingDescriptor {
  const text = DESCRIPTIONS[id] ?? `A model's finding: ${id.replaceAll("-", " ")}`;
  const help = `${text}. Correct it, or have someone with write access comment: /review-plan dismiss ID REASON`;
  return { id, shortDescription: { text }, fullDescription: { text: `${text}.` }, help: { text: help } };
}

function resultOf(
  { finding, review, path, line, shownSeverity }: ReturnType<typeof annotationsOf>[number],
  ruleIndex: number,
): Sarif.Result {
  const { id, rule, severity, title, consequence, fix, evidence, reviewer } = finding;
  const sentences = [title.replace(/\.?$/, "."), consequence, fix && `Fix: ${fix}`, `(${severity} ${id})`];
  return {
    ruleId: rule,
    ruleIndex,
    level: LEVELS[shownSeverity],
    message: messageOf(sentences.filter(Boolean).join(" ")),
    locations: [{ physicalLocation: locationOf(path, line) }],
    relatedLocations: evidence
      .filter((item) => item.kind === "quote")
      .map((quote, index) => ({
        id: index + 1,
        physicalLocation: locationOf(quote.path, quote.line, quote.text),
      })),
    partialFingerprints: { "plangateFinding/v1": `${review.kind}:${review.plan}:${id}` },
    properties: { id, severity, reviewer, plan: review.plan },
  };
}

function locationOf(path: string, line: number, snippet?: string): Sarif.PhysicalLocation {
  return {
    artifactLocation: { uri: isAbsolute(path) ? pathToFileURL(path).href : inUrl(path) },
    region: { startLine: Math.max(1, line), snippet: snippet === undefined ? undefined : { text: snippet } },
  };
}

/** In a message, square brackets make a link and braces a placeholder. */
function messageOf(text: string): Sarif.Message {
  return {
    text: oneLine(text)
      .replace(/[\\[\]]/g, "\\$&")
      .replace(/[{}]/g, "$&$&"),
  };
}
