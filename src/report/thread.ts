import { clip, entriesThatFit } from "../util/text.ts";
import type { Finding, Review } from "../verdict/schema.ts";
import { code, fenced, inline, printable } from "./escape.ts";
import { FindingBlocks } from "./finding-blocks.ts";
import { describeClosure } from "./wording.ts";

const MAX_LENGTH = 60_000;
const MAX_SUGGESTION = 4000;

/** Leaves out links to commits and the "new" mark, so that a push does not rewrite the review comment. */
export function renderOpenThread(finding: Finding, review: Review, replacement?: string): string {
  const text = new FindingBlocks(review, undefined).open({ ...finding, new: undefined });
  // A replacement that escaping would alter cannot be offered as a suggestion.
  const isExact =
    replacement && printable(replacement) === replacement && replacement.length <= MAX_SUGGESTION;
  const shown =
    entriesThatFit([text], MAX_LENGTH)[0] ?? `${finding.severity}: ${inline(clip(finding.title, 300))}`;
  return isExact ? `${shown}\n\n${fenced(replacement, "suggestion")}` : shown;
}

export function renderClosedThread(finding: Finding): string {
  const { status, refutation } = finding;
  const closure = status === "open" ? `refuted: ${refutation?.reason ?? ""}` : describeClosure(finding);
  const said = inline(closure.charAt(0).toUpperCase() + closure.slice(1).replace(/: $/, ""));
  return `**${said}**\n\n${whatItWas(finding)}`;
}

/** For a finding whose plan is gone, that is shown as a duplicate, or that the ledger had no room for. */
export function renderUnreportedThread(stored: Finding | undefined): string {
  return `**No longer reported.**${stored ? `\n\n${whatItWas(stored)}` : ""}`;
}

const whatItWas = ({ id, severity, title }: Finding) =>
  `It was a ${severity}: ${inline(title)} <sub>${code(id)}</sub>`;
