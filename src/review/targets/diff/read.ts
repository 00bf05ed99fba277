import pLimit from "p-limit";
import { unique } from "../../../util/collections.ts";
import type { TracedStep } from "../../../facts/diff/step.ts";
import type { FileChange } from "../../../repo/history.ts";
import { clip, count } from "../../../util/text.ts";
import { type DroppedFinding, type Finding, SEVERITIES } from "../../../verdict/finding.ts";
import { type Coverage, STEP_STATUSES } from "../../../verdict/result.ts";
import type { Seat } from "../../team.ts";
import { findDefects } from "../../roles/finder.ts";
import { type Assignment, together } from "../../session/run-role.ts";
import { type Ruled, type Verification, verify } from "../../roles/verifier.ts";
import { listSteps } from "./brief.ts";
import { type Division, MAX_PARTS, type Part } from "./parts.ts";

const CONTEXTS_AT_ONCE = 4;
const MOST_NAMED = 8;

export interface Read {
  /** Of the steps that every verifier has judged, the least favourable ruling. */
  rulings: Map<TracedStep, Ruled>;
  /** By context. */
  proposals: Finding[][];
  dropped: DroppedFinding[];
  coverage: Coverage[];
  /** What some reader did not finish. */
  unread: Set<FileChange>;
}

/** Has each reader read each part, in a context of its own. */
export async function readParts(
  readers: Seat[],
  { parts, over, unreadable }: Division,
  assignment: Assignment,
  past: { handed: Record<string, string>; ids: Set<string> },
): Promise<Read> {
  const readPart = async (seat: Seat, part: Part): Promise<Verification> => {
    const place = parts.length > 1 ? `part ${parts.indexOf(part) + 1} of ${parts.length}` : "";
    const own = {
      ...assignment,
      progress: (message: string) => assignment.progress(place ? `${place}, ${message}` : message),
    };
    const handed = { ...past.handed, [place ? `diff, ${place}` : "diff"]: part.pages.join("\n\n") };
    return seat.role === "verifier"
      ? verify(seat, part.steps, own, { ...handed, "steps to judge": listSteps(part.steps) }, past.ids)
      : { ...(await findDefects("diff", seat, own, handed, past.ids)), rulings: new Map() };
  };
  const runs = await pLimit(CONTEXTS_AT_ONCE).map(
    readers.flatMap((seat) =>
      parts
        .filter(({ pages }) => seat.role === "verifier" || pages.length > 0)
        .map((part) => ({ seat, part })),
    ),
    async ({ seat, part }) => ({ seat, part, ...(await readPart(seat, part)) }),
  );

  const rulings = new Map<TracedStep, Ruled>();
  for (const part of parts) {
    const verifications = runs.filter((run) => run.part === part && run.seat.role === "verifier");
    for (const step of part.steps) {
      const given = verifications.flatMap((run) => run.rulings.get(step) ?? []).sort(leastFavourableFirst);
      if (given[0] && given.length === verifications.length) rulings.set(step, given[0]);
    }
  }
  const failed = runs.filter(({ coverage }) => !coverage.finished);
  const [[file, cause] = []] = unreadable;
  const shortfall =
    over.files.length + over.steps.length > 0
      ? `a run reads at most ${MAX_PARTS} parts of a diff. Split the change, or run it again to read on`
      : file && `${file.path} ${cause}`;
  const unshown = [...over.files, ...unreadable.keys()];
  const coverage = readers.map((seat) => {
    const whole = together(
      seat,
      runs.filter((run) => run.seat === seat).map((run) => run.coverage),
    );
    const unread = unique([
      ...failed.filter((run) => run.seat === seat).flatMap(({ part }) => part.files),
      ...unshown,
    ]);
    const reason = whole.reason ?? shortfall;
    return reason
      ? { ...whole, finished: false, reason: `${reason.replace(/\.$/, "")}${naming(unread)}` }
      : whole;
  });
  return {
    rulings,
    proposals: runs.map(({ findings }) => findings),
    dropped: runs.flatMap(({ dropped }) => dropped),
    coverage,
    unread: new Set([...failed.flatMap(({ part }) => part.files), ...unshown]),
  };
}

function leastFavourableFirst(a: Ruled, b: Ruled): number {
  const weight = ({ severity }: Ruled) => (severity ? SEVERITIES.indexOf(severity) : SEVERITIES.length);
  return weight(a) - weight(b) || STEP_STATUSES.indexOf(a.status) - STEP_STATUSES.indexOf(b.status);
}

function naming(files: FileChange[]): string {
  const names = files.slice(0, MOST_NAMED).map(({ path }) => `\`${clip(path, 120)}\``);
  const rest = files.length > MOST_NAMED ? ` and ${count(files.length - MOST_NAMED, "more file")}` : "";
  return files.length > 0 ? `. Not read: ${names.join(", ")}${rest}` : "";
}
