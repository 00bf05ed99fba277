import { count } from "../../util/text.ts";
import { isCarriedOut } from "../carried-out.ts";
import { confirmed, type Rule, refuted, searched, unchecked } from "../rule.ts";

/** The plan creates a file that is already there, and would overwrite it. */
export const fileExists: Rule = {
  id: "file-exists",
  async check(reference, context) {
    if (reference.kind !== "path" || reference.intent !== "creates") return undefined;
    if (reference.certainty !== "stated" || reference.shape !== "file") return undefined;
    const path = reference.subject;
    if (!context.index.files.has(path)) return confirmed("no such file is there yet");
    if (await isCarriedOut(reference.line, context))
      return unchecked("the step seems to be carried out already");
    if (path === context.planPath) return undefined;

    const others = context.plan.references.filter((other) => other !== reference && other.kind === "path");
    // A bare `README.md` may be meant for some new folder.
    if (
      !path.includes("/") &&
      (others.some(({ subject }) => subject.endsWith(`/${path}`)) || context.index.withName(path).length > 1)
    )
      return undefined;
    if (others.some((other) => other.subject === path && other.intent === "deletes")) return undefined;

    const lines = await context.lines(path);
    if (lines?.length === 0) return undefined;
    return refuted({
      severity: path.includes("/") ? "MAJOR" : "MINOR",
      title: `\`${path}\` already exists, but the plan creates it`,
      fix: "Read the file, and say that the plan modifies or replaces it, or choose another name.",
      evidence: [
        searched(
          `${path} is in ${context.tree.label}${lines ? `, with ${count(lines.length, "line")}` : ""}.`,
        ),
      ],
    });
  },
};
