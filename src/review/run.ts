import { distinct, type Finding } from "../verdict/finding.ts";
import type { Review } from "../verdict/result.ts";
import type { Cast } from "./team.ts";
import { carryOver, describePast, type Past } from "./continuity.ts";
import { mergeFindings } from "../ledger/matching.ts";
import { isInQuestion } from "./recall.ts";
import { explore } from "./roles/explorer.ts";
import { findDefects } from "./roles/finder.ts";
import type { Assignment } from "./session/run-role.ts";
import { recheck } from "./roles/rechecker.ts";
import { refuteBlockers } from "./roles/refuter.ts";

export type Opinion = Pick<Review, "coverage" | "findings" | "dropped" | "refuted">;

export interface Round {
  place: (finding: Finding) => Finding;
  past: Past;
  isRecheckDue: boolean;
}

/** Runs the roles. The refuter comes last, so that it tests only what could still block. */
export async function convene(
  cast: Cast,
  assignment: Assignment,
  { place, past, isRecheckDue }: Round,
): Promise<Opinion> {
  const explored = cast.explorer && (await explore(cast.explorer, assignment));
  const handed = { "explorer's map": explored?.map ?? "", ...describePast(past) };
  const earlierIds = new Set([...past.findings, ...past.refuted].map(({ id }) => id));
  const open = isRecheckDue ? past.findings.filter((finding) => isInQuestion(finding, past.inDoubt)) : [];
  const [critiques, rechecked] = await Promise.all([
    Promise.all(cast.finders.map((seat) => findDefects("plan", seat, assignment, handed, earlierIds))),
    open.length > 0 ? recheck({ ...cast.refuter, role: "rechecker" }, open, assignment) : undefined,
  ]);
  const proposed = mergeFindings(critiques.map(({ findings }) => findings.map(place)));
  const { findings, refuted, coverage } = await refuteBlockers(
    cast.refuter,
    await carryOver(proposed, past, rechecked?.rechecks ?? new Map()),
    assignment,
  );
  return {
    coverage: [...[explored, ...critiques, rechecked].flatMap((work) => work?.coverage ?? []), ...coverage],
    findings,
    dropped: critiques.flatMap(({ dropped }) => dropped),
    refuted: distinct([...refuted, ...past.refuted.filter(({ id }) => !past.inDoubt.has(id))]).filter(
      ({ id }) => !findings.some((finding) => finding.id === id),
    ),
  };
}
