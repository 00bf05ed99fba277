import type { CheckedStep } from "../../../facts/diff/step.ts";
import type { FileChange } from "../../../repo/history.ts";
import { unique } from "../../../util/collections.ts";
import { clip, count } from "../../../util/text.ts";
import { SEVERITIES, STEP_STATUSES } from "../../../verdict/constants.ts";
import { ranLowOnBudget, totalUsage } from "../../../verdict/coverage.ts";
import type { Coverage } from "../../../verdict/schema.ts";
import { findDefects, type ReviewerContext, withSections } from "../../roles/reviewer.ts";
import { type Verification, type VerifierRuling, verify } from "../../roles/verifier.ts";
import { attributionOf, type Reviewer } from "../../team.ts";
import { combineResults, type ReviewersOutput } from "../target.ts";
import { listSteps } from "./brief.ts";
import { type Division, MAX_PARTS, type Part } from "./parts.ts";
import type { Requirements } from "./requirements.ts";

const CONVERSATIONS_AT_ONCE = 4;
const MAX_NAMED = 8;

export interface PartsRead extends ReviewersOutput {
  /** The least favourable ruling on each step. A step is left out until every verifier has judged it. */
  rulings: Map<CheckedStep, VerifierRuling>;
  /** The files that at least one reviewer did not finish reading. */
  unread: Set<FileChange>;
}

/** Runs each reviewer on each part in a separate conversation. The first part's verifiers may list `requirements`. */
export async function readParts(
  reviewers: Reviewer[],
  { parts, overflow, unreadable }: Division,
  context: ReviewerContext,
  requirements: Requirements | undefined,
): Promise<PartsRead> {
  const readPart = async (reviewer: Reviewer, part: Part): Promise<Verification> => {
    const place = parts.length > 1 ? `part ${parts.indexOf(part) + 1} of ${parts.length}` : "";
    const own = {
      ...withSections(context, { [place ? `diff, ${place}` : "diff"]: part.pages.join("\n\n") }),
      progress: (message: string) => context.progress(place ? `${place}, ${message}` : message),
    };
    if (reviewer.role !== "verifier") return { ...(await findDefects(reviewer, own)), rulings: new Map() };
    const withSteps = withSections(own, { "steps to judge": listSteps(part.steps) });
    return verify(reviewer, part.steps, withSteps, part === parts[0] ? requirements : undefined);
  };
  const runs = await context.spending.map(
    // The runs are ordered by part, since a part counts as read only once every reviewer has finished it.
    parts.flatMap((part) =>
      reviewers
        .filter(({ role }) => role === "verifier" || part.pages.length > 0)
        .map((reviewer) => ({ reviewer, part })),
    ),
    CONVERSATIONS_AT_ONCE,
    context.budget,
    async ({ reviewer, part }) => ({ reviewer, part, ...(await readPart(reviewer, part)) }),
  );

  const rulings = new Map<CheckedStep, VerifierRuling>();
  for (const part of parts) {
    const verifications = runs.filter((run) => run.part === part && run.reviewer.role === "verifier");
    for (const step of unique(verifications.flatMap((run) => [...run.rulings.keys()]))) {
      const given = verifications.flatMap((run) => run.rulings.get(step) ?? []).sort(leastFavourableFirst);
      const isAwaited = part.steps.includes(step) && given.length < verifications.length;
      if (given[0] && !isAwaited) rulings.set(step, given[0]);
    }
  }
  const [[file, cause] = []] = unreadable;
  const shortfall =
    overflow.files.length + overflow.steps.length > 0
      ? `a run reads at most ${MAX_PARTS} parts of a diff. Split the change, or run it again to read on`
      : file && `${file.path} ${cause}`;
  const unshown = [...overflow.files, ...unreadable.keys()];
  const unreadIn = (some: typeof runs) =>
    unique([...some.flatMap(({ coverage, part }) => (coverage.finished ? [] : part.files)), ...unshown]);
  const coverage = reviewers.map((reviewer) => {
    const own = runs.filter((run) => run.reviewer === reviewer);
    const whole = combineCoverage(reviewer, own);
    const reason = whole.reason ?? shortfall;
    return reason
      ? { ...whole, finished: false, reason: `${reason.replace(/\.$/, "")}${listUnread(unreadIn(own))}` }
      : whole;
  });
  return { ...combineResults(runs), coverage, rulings, unread: new Set(unreadIn(runs)) };
}

/** Merges one reviewer's runs into one entry, with the worst outcome and the total usage. */
function combineCoverage(reviewer: Reviewer, parts: { coverage: Coverage }[]): Coverage {
  const runs = parts.map(({ coverage }) => coverage);
  const worst = runs.find(({ finished }) => !finished) ?? runs.find(ranLowOnBudget);
  const usage = totalUsage(runs.map((run) => run.usage));
  return { ...attributionOf(reviewer), finished: true, ...worst, usage };
}

function leastFavourableFirst(a: VerifierRuling, b: VerifierRuling): number {
  const rank = ({ severity }: VerifierRuling) =>
    severity ? SEVERITIES.indexOf(severity) : SEVERITIES.length;
  return rank(a) - rank(b) || STEP_STATUSES.indexOf(a.status) - STEP_STATUSES.indexOf(b.status);
}

function listUnread(files: FileChange[]): string {
  const names = files.slice(0, MAX_NAMED).map(({ path }) => `\`${clip(path, 120)}\``);
  const rest = files.length > MAX_NAMED ? ` and ${count(files.length - MAX_NAMED, "more file")}` : "";
  return files.length > 0 ? `. Not read: ${names.join(", ")}${rest}` : "";
}
