import type { Plan, Reference } from "./plan.ts";

/** Coding agents write paths in full. One that leads into the work tree is a path of this repository. */
export function relativeTo(workTree: string | undefined, plan: Plan): Plan {
  const prefix = `${workTree}/`;
  if (!workTree || !plan.lines.some((text) => text.includes(prefix))) return plan;
  const relative = (path: string) => (path.startsWith(prefix) ? path.slice(prefix.length) : path);
  const references = plan.references.map(
    (reference): Reference => ({
      ...reference,
      subject: relative(reference.subject),
      ...("paths" in reference && { paths: reference.paths.map(relative) }),
      ...("importers" in reference && { importers: reference.importers.map(relative) }),
      ...("file" in reference && reference.file && { file: relative(reference.file) }),
    }),
  );
  return { ...plan, references };
}
