import { lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { latestApproval } from "../hook/approval.ts";
import { slugOf } from "../loop/state.ts";
import { fingerprint } from "../plan/edits.ts";
import { MAX_PLAN_BYTES, planIn, withoutWorkTree } from "../plan/read.ts";
import { Checkout } from "../repo/checkout.ts";
import { forLog, oneLine } from "../report/escape.ts";
import { InputError, messageOf } from "../util/errors.ts";
import type { Runtime } from "./runtime.ts";

const FOLDER = "plans";

export async function runSave({ repo }: { repo: string }, runtime: Runtime): Promise<void> {
  const { workTree } = await Checkout.open(runtime.fromCwd(repo));
  const approval = latestApproval(workTree, runtime.env);
  if (!workTree || !approval)
    throw new InputError(
      "No approved plan is remembered for this work tree. Approve one in Claude Code or Codex, with plangate's plugin installed.",
    );
  // Absolute paths are made relative, because they would mean nothing on another machine.
  const bytes = Buffer.from(withoutWorkTree(approval.start.workTree, approval.plan).replace(/\n?$/, "\n"));
  const { name, isNew } = saveIn(join(workTree, FOLDER), bytes);
  const path = oneLine(`${FOLDER}/${name}`);
  const lines = [
    isNew ? `Saved the approved plan as ${path}.` : `The approved plan is already saved as ${path}.`,
    "Commit it with the code, and put this line in the pull request's description:",
    "",
    `Plan: ${path}`,
  ];
  runtime.stdout.write(forLog(`${lines.join("\n")}\n`));
}

function saveIn(folder: string, bytes: Buffer): { name: string; isNew: boolean } {
  // A link could lead out of the repository.
  if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new InputError(`${folder} is a file or a link. Move it away, so that a folder can be made there.`);
  try {
    mkdirSync(folder, { recursive: true });
    const names = readdirSync(folder).sort();
    const saved = names.find((name) => hasSamePlan(join(folder, name), bytes));
    if (saved) return { name: saved, isNew: false };

    const stem = slugOf(planIn(bytes)?.headings[0]?.title ?? bytes.toString());
    const taken = new Set(names.map((name) => name.toLowerCase()));
    let name = `${stem}.md`;
    for (let number = 2; taken.has(name); number++) name = `${stem}-${number}.md`;
    writeFileSync(join(folder, name), bytes, { flag: "wx" });
    return { name, isNew: true };
  } catch (error) {
    throw new InputError(`Cannot save the plan in ${folder} (${messageOf(error)}). Check its permissions.`);
  }
}

/** A copy whose steps have been ticked since is still the same plan. */
function hasSamePlan(path: string, bytes: Buffer): boolean {
  const file = lstatSync(path);
  return (
    file.isFile() && file.size <= MAX_PLAN_BYTES && fingerprint(readFileSync(path)) === fingerprint(bytes)
  );
}
