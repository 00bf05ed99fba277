import { posix } from "node:path";
import type { Plan } from "../../plan/plan.ts";
import { commitBeforeAdding } from "../../repo/history.ts";
import type { Tree } from "../../repo/tree.ts";
import { flatMapAsync, groupBy, unique } from "../../util/collections.ts";
import { extensionOf, isGeneratedPath, isSource, isTest } from "../../util/file-kinds.ts";
import { eitherEndsWith, nameOf, stemOf } from "../../util/paths.ts";
import { truncated } from "../../util/text.ts";
import type { RuleContext } from "../context.ts";
import { editedFiles } from "./edited.ts";

const MAX_FILES = 20;
const MAX_LISTED = 6;
const MAX_PLANS_TRACED = 10;

/** Designs, research notes and summaries name the same files, but are not work to be done. */
const PLAN_PATH = /(?:^|\/)plans\/(?!.*(?:design|spec)\.\w+$)|(?:^|[-_/])(?:plan|tasks)\.\w+$/i;

const isProduction = (path: string) => isSource(path) && !isTest(path) && !isGeneratedPath(path);
/** The `gateway` of both `card_gateway.py` and `CardGateway.ts`. */
const lastWordOf = (path: string) =>
  /.(?:[-_.]([a-z]{3,})|([A-Z][a-z]{2,}))$/.exec(stemOf(path))?.slice(1).join("").toLowerCase();

/** For each file that the plan changes or creates, the others whose names say that they do the same kind of job. */
export function siblingFiles(context: RuleContext): string[] {
  const { index, created } = context;
  const named = new Set(context.namedFiles());
  const made = created.paths.filter(({ shape }) => shape === "file").map(({ subject }) => subject);
  const listed = new Set<string>();
  return unique([...editedFiles(context), ...made].filter(isProduction))
    .slice(0, MAX_FILES)
    .flatMap((path) => {
      const kind = lastWordOf(path);
      const beside = index
        .childrenOf(posix.dirname(path))
        .filter((other) => kind && lastWordOf(other) === kind && extensionOf(other) === extensionOf(path));
      const namesakes = /^(?:index|main|mod|lib|__init__)$/.test(stemOf(path))
        ? []
        : index.withStem(stemOf(path));
      const others = unique([...(namesakes.length <= MAX_LISTED ? namesakes : []), ...beside]).filter(
        (other) => isProduction(other) && !named.has(other) && !listed.has(other) && listed.add(other),
      );
      const names = others.map((other) => (beside.includes(other) ? nameOf(other) : other));
      return names.length > 0
        ? `- like ${path}: ${truncated(names, MAX_LISTED, (more) => `${more} more`).join(", ")}`
        : [];
    });
}

/** Other plans that change the same files, and whose work has not reached them. `head` has those plans. */
export async function unfinishedPlans(context: RuleContext, head: Tree): Promise<string[]> {
  const mentions = await flatMapAsync(editedFiles(context).slice(0, MAX_FILES), async (file) =>
    (await context.siblings.mentioning(nameOf(file)))
      .filter(({ path, plan }) => PLAN_PATH.test(path) && edits(plan, file) && isOpen(plan, context))
      .map(({ path }) => ({ path, file })),
  );
  // Plans are mostly named by date or number, so the last names are the newest.
  const newest = [...groupBy(mentions, ({ path }) => path)].sort(([a], [b]) => b.localeCompare(a, "en"));
  return flatMapAsync(newest.slice(0, MAX_PLANS_TRACED), async ([path, shared]) => {
    const before = await commitBeforeAdding(head.store, head.commit, path);
    const then = before ? await head.store.tree(before).entries() : undefined;
    const files = shared.map(({ file }) => file);
    const isUntouched = files.every((file) => then?.get(file)?.id === context.index.files.get(file)?.id);
    return isUntouched ? [`- ${path} also changes ${files.join(", ")}`] : [];
  });
}

function edits({ references }: Plan, file: string): boolean {
  return references.some(
    (reference) =>
      reference.kind === "path" &&
      (reference.edits || reference.placement === "declared") &&
      eitherEndsWith(reference.subject, file),
  );
}

function isOpen(plan: Plan, context: RuleContext): boolean {
  const { promised, present } = context.progressOf(plan);
  return plan.steps.some(({ isTicked }) => !isTicked) && (promised === 0 || present < promised);
}
