import type { PlanJob } from "../change/job.ts";
import { compareLines } from "../ledger/lines.ts";
import type { Tree } from "../repo/tree.ts";
import type { Evidence, Finding } from "../verdict/finding.ts";
import type { PlanRecord } from "../ledger/ledger.ts";
import { Codebase } from "./evidence/codebase.ts";
import { recheckEvidence, type Sources } from "./evidence/citations.ts";

/** What has changed since the last finished review. */
export interface Changes {
  /** The plan's new and altered lines, if they are known. */
  editedLines?: Set<number>;
  /** Whether all that a finding rests on was there for that review to see. What cannot be told was not. */
  isLate: (finding: Finding) => Promise<boolean>;
  /** Whether it is known to be about something that has changed. */
  isOnEdit: (finding: Finding) => Promise<boolean>;
}

export async function changesSince(
  record: PlanRecord | undefined,
  job: PlanJob,
  sources: Sources,
  isAfresh: boolean,
): Promise<Changes> {
  const never = async () => false;
  const hunks = compareLines(record?.basis?.lines, sources.planLines)?.hunks;
  if (!record?.basis || !hunks) return { isLate: never, isOnEdit: never };
  const editedLines = new Set(hunks.flatMap(({ added }) => added));
  const isOnEdit = async ({ line }: Finding) => editedLines.has(line);
  // A cut can break any other step, unless it was made to answer a finding.
  const hasCut = hunks.some(
    ({ removed, added }) =>
      removed.length > added.length && !record.findings.some(({ line }) => removed.includes(line)),
  );
  if (isAfresh || hasCut) return { editedLines, isOnEdit, isLate: never };

  const before = await firstPresent(record.basis.commits, job.baseline);
  const wasThere = async (item: Evidence): Promise<boolean> => {
    if (item.kind === "plan")
      return item.text.split("\n").every((_, offset) => !editedLines.has(item.line + offset));
    if (item.kind === "quote" && item.from) return item.from === "installed";
    if (!before) return false;
    if (item.kind === "quote")
      return (
        (await before.entries()).get(item.path)?.id === (await job.baseline.entries()).get(item.path)?.id
      );
    const then = { ...sources, codebase: new Codebase(before, sources.codebase.installed), witnesses: [] };
    return (await recheckEvidence(item, then)) !== undefined;
  };
  return {
    editedLines,
    isOnEdit,
    isLate: async ({ line, evidence }) =>
      !editedLines.has(line) && (await Promise.all(evidence.map(wasThere))).every(Boolean),
  };
}

async function firstPresent(commits: string[], { store }: Tree): Promise<Tree | undefined> {
  for (const commit of commits) if (await store.treeIdOf(commit)) return store.tree(commit);
  return undefined;
}
