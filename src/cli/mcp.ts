import { once } from "node:events";
import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { documentsIn } from "../change/folder-plan.ts";
import { describeLimited } from "../config/limits.ts";
import { hasUntrustedBaseUrl } from "../config/load.ts";
import type { Call } from "../mcp/tools.ts";
import { InputError } from "../util/errors.ts";
import { asGitPath, findJobs, pathInside, STDIN } from "./jobs.ts";
import { type SettingFlags, UNCONFIRMED_BASE_URL } from "./options.ts";
import { reviewAndPrint } from "./review.ts";
import type { Runtime } from "./runtime.ts";
import type { Scope } from "./scope.ts";

export interface McpFlags extends SettingFlags {
  codexPlugin?: boolean;
  /** Set for the process that the server starts for each call. */
  call?: boolean;
}

export async function runMcp(flags: McpFlags, runtime: Runtime): Promise<void> {
  if (!flags.call)
    return (await import("../mcp/server.ts")).serve(
      process.stdin,
      process.stdout,
      flags.codexPlugin ? "codex" : flags.repo === "." ? "roots" : "flag",
    );

  const stdin = runtime.openStdin();
  // The call was cancelled, or the server is gone. The exit listeners stop the reviewers.
  stdin.once("end", () => process.exit(2));
  const [line] = await once(createInterface({ input: stdin }), "line");
  await runCall(JSON.parse(line), flags, runtime).finally(() => stdin.destroy());
}

/** Prints the JSON report for one call of a tool. */
export async function runCall(call: Call, given: SettingFlags, runtime: Runtime): Promise<void> {
  // Some models send an empty string for what they mean to leave out.
  const [plan, text, base, steps] = [call.plan, call.text, call.base, call.steps].map(
    (value) => value || undefined,
  );
  if ((plan === undefined) === (text === undefined)) throw new InputError("Give either `plan` or `text`.");
  const flags = { ...given, base, steps, format: "json" as const, isUnattended: true };
  const useModels = call.command !== "check";
  const withText = { ...runtime, openStdin: () => Readable.from([text ?? ""]) };

  await reviewAndPrint(flags, withText, useModels, async (scope, settings) => {
    if (useModels && hasUntrustedBaseUrl(settings, flags)) throw new InputError(UNCONFIRMED_BASE_URL);
    const plans = [plan === undefined ? STDIN : await planInRepository(plan, scope)];
    const found =
      call.command === "verify"
        ? await (await import("./verify.ts")).findImplementations(plans, flags, scope, settings)
        : await findJobs(plans, scope, settings);
    return { ...found, notices: [...(found.notices ?? []), ...describeLimited(settings)] };
  });
}

async function planInRepository(plan: string, scope: Scope): Promise<string> {
  const { checkout, store, head } = scope;
  const folder = resolve(checkout.workTree ?? ".", plan);
  const documents = await documentsIn(
    store.tree(head),
    asGitPath(relative(checkout.workTree ?? ".", folder)),
  );
  if (documents.length === 0) return fileInRepository(plan, scope);
  // A document may be a link that leaves the repository.
  await Promise.all(documents.map((path) => fileInRepository(path, scope)));
  return folder;
}

/**
 * A report quotes the plan, so a client may name only the repository's own files. Every refusal has the same message,
 * so that it does not reveal which files exist.
 */
async function fileInRepository(
  plan: string,
  { checkout: { workTree }, store, head }: Scope,
): Promise<string> {
  const file = workTree && resolve(workTree, plan);
  const path = workTree && file && existsSync(file) && pathInside(workTree, file);
  if (file && path && (await store.tree(head).entry(path))) return file;
  throw new InputError(
    `${plan} is not a file of this repository, or git ignores it. Give a path from the repository's root, or the plan as \`text\`.`,
  );
}
