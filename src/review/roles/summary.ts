import * as z from "zod";
import { filterAsync } from "../../util/collections.ts";
import { nameOf } from "../../util/paths.ts";
import { clip } from "../../util/text.ts";
import type { Point, Summary } from "../../verdict/schema.ts";
import { cleanPath } from "../evidence/codebase.ts";
import { documentNamed, type Sources } from "../evidence/sources.ts";
import { anyCase } from "../tools/tool.ts";

const ACTIONS = ["create", "change", "delete"] as const;
const MAX_DECISIONS = 5;
const MAX_MIGRATIONS = 20;
const MAX_LENGTH = 250;

// A malformed summary must not invalidate the findings that are submitted with it, so every part has a fallback.
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).catch([]);
const text = z.string().trim().catch("");
const points = listOf(z.object({ text, line: z.coerce.number().catch(0), plan_file: text }));

/** The summary's fields in the critic's submission. */
export const summarySchema = z.object({
  goal: text,
  files: listOf(z.object({ path: text, action: anyCase([...ACTIONS, "none"]).catch("change") })),
  migrations: points,
  decisions: points,
});
type Written = z.output<typeof summarySchema>;

export function describeFiles({ files }: Summary): string {
  return ACTIONS.map((action) => `${action}: ${files[action].join(", ") || "none"}`).join("\n");
}

/** Adds what the critic wrote to the fact check's summary, without any file or line that cannot be found. */
export async function completeSummary(
  byCode: Summary,
  written: Written,
  reviewer: string,
  sources: Sources,
): Promise<Summary> {
  const { documents, codebase } = sources;
  const isNamed = (path: string) =>
    documents.some(({ plan }) => plan.lines.some((line) => line.includes(nameOf(path))));
  const corrections = await filterAsync(
    written.files.map(({ path, action }) => ({ path: cleanPath(path).replace(/\/$/, ""), action })),
    // Drop a file that the plan does not name, as a guess. But a plan may delete an existing file by describing it.
    async ({ path, action }) =>
      path && (isNamed(path) || (action === "delete" && (await codebase.tree.entries()).has(path))),
  );
  const actions = new Map<string, string>([
    ...ACTIONS.flatMap((action) => byCode.files[action].map((path) => [path, action] as const)),
    ...corrections.map(({ path, action }) => [path, action] as const),
  ]);
  const pathsTo = (action: string) => [...actions.keys()].filter((path) => actions.get(path) === action);
  const placed = ({ text, line, plan_file }: Written["decisions"][number]): Point[] => {
    const document = documentNamed(plan_file, sources);
    const isThere = text && document?.plan.lines[line - 1] !== undefined;
    return isThere ? [{ text: clip(text, MAX_LENGTH), file: document.file, line }] : [];
  };
  const migrations = written.migrations.flatMap(placed).slice(0, MAX_MIGRATIONS);
  return {
    reviewer,
    goal: clip(written.goal, MAX_LENGTH),
    steps: byCode.steps,
    files: { create: pathsTo("create"), change: pathsTo("change"), delete: pathsTo("delete") },
    migrations: migrations.length > 0 ? migrations : byCode.migrations,
    decisions: written.decisions.flatMap(placed).slice(0, MAX_DECISIONS),
  };
}
