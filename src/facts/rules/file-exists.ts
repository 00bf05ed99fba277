import { makesName } from "../../plan/introductions.ts";
import { DISTINCTIVE } from "../../plan/plan.ts";
import { namesDefinedIn } from "../../util/definitions.ts";
import { confirmed, type Rule, unchecked, wrong } from "../rule.ts";

/** The plan creates a file that is already there. Mostly the plan was committed late, so this is only MINOR. */
export const fileExists: Rule = {
  id: "file-exists",
  async check(reference, { planIndex, code, planPath }) {
    const { subject: path, intent } = reference;
    if (reference.kind !== "path" || intent !== "creates" || reference.shape !== "file") return undefined;
    if (!code.index.files.has(path)) return confirmed("no such file is there yet");
    // A bare `README.md` may be meant for some new folder.
    const mayBeOther =
      !path.includes("/") && planIndex.fullerSpellings(path).length + code.index.withName(path).length > 1;
    const lines = await code.lines(path);
    if (path === planPath || mayBeOther || planIndex.removes(reference) || lines?.length === 0)
      return unchecked("a file of that name is there, but the plan may not overwrite it");
    if (lines?.flatMap(namesDefinedIn).some((name) => DISTINCTIVE.test(name) && makesName(name, planIndex)))
      return unchecked("the file is there, and has what the plan writes");
    const title = `\`${path}\` already exists, but the plan creates it`;
    const fix = "Read the file, and say that the plan modifies or replaces it, or choose another name.";
    return wrong("MINOR", title, fix, `${path} is in ${code.tree.label}.`);
  },
};
