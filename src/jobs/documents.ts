import { placeIn } from "../change/folder-plan.ts";
import type { PlanJob } from "../change/job.ts";
import type { Evidence, Finding, Review } from "../verdict/schema.ts";

/** A folder's review under the folder's name, with each line given in its own document. */
export function inOwnDocuments(review: Review, folder: PlanJob["folder"]): Review {
  if (!folder) return review;
  const placed = <Item extends { line: number }>(item: Item) => {
    const { file, line } = placeIn(folder, item.line);
    return { ...item, file, line };
  };
  const withEvidence = <Item extends { evidence: Evidence[] }>(item: Item) => ({
    ...item,
    evidence: item.evidence.map((piece) => (piece.kind === "plan" ? placed(piece) : piece)),
  });
  const finding = (given: Finding): Finding => ({
    ...placed(withEvidence(given)),
    refutation: given.refutation && withEvidence(given.refutation),
  });
  return {
    ...review,
    plan: folder.path,
    findings: review.findings.map(finding),
    refuted: review.refuted.map(finding),
    explanations: review.explanations?.map(placed),
  };
}
