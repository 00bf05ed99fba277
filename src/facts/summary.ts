import type { PlanInTree } from "../code/plan-in-tree.ts";
import { type PathReference, stepAt } from "../plan/plan.ts";
import { promisesIn } from "../plan/promises.ts";
import { groupBy } from "../util/collections.ts";
import { isMigration } from "../util/file-kinds.ts";
import { nameOf } from "../util/paths.ts";
import { FACTS } from "../verdict/constants.ts";
import type { Summary } from "../verdict/schema.ts";

type Action = keyof Summary["files"];

/** The part of a plan's summary that needs no interpreting: what its labels and plain instructions say about files. */
export function summaryOf(tree: PlanInTree): Summary {
  const { planIndex } = tree;
  const promises = promisesIn(planIndex.paths, planIndex).filter((it) => it.kind === "path");
  const work = new Map(promises.flatMap((promise) => workOf(promise, tree).map((it) => [it.path, it])));
  // A step often gives a file's path once, and then only its name.
  const byName = groupBy([...work.keys()], nameOf);
  const isShortFor = (path: string) => byName.get(nameOf(path))?.some((other) => other.endsWith(`/${path}`));
  const distinct = [...work.values()].filter(({ path, isExact }) => isExact || !isShortFor(path));
  const having = (action: Action) => distinct.filter((it) => it.action === action);
  // A migration's name often has a placeholder for its date, so the parser does not read it as a path.
  const undated = planIndex.documents.flatMap(({ plan, file }) =>
    plan.unread
      .filter(({ text, line }) => isMigration(text) && !/[\s*]/.test(text) && stepAt(plan, line))
      .map(({ text, line }) => ({ path: text, place: { file, line } })),
  );
  const migrations = [...having("create").filter(({ path }) => isMigration(path)), ...undated];
  const pathsTo = (action: Action) => having(action).map(({ path }) => path);
  return {
    reviewer: FACTS,
    steps: planIndex.documents.at(-1)?.plan.steps.filter(({ parent }) => !parent).length ?? 0,
    files: { create: pathsTo("create"), change: pathsTo("change"), delete: pathsTo("delete") },
    migrations: [...groupBy(migrations, ({ path }) => path)].flatMap(([path, [first]]) =>
      first ? { text: `\`${path}\``, ...first.place } : [],
    ),
    decisions: [],
  };
}

function workOf(promise: PathReference, tree: PlanInTree) {
  const { subject, intent, shape } = promise;
  const [first, other] = tree.pathsMeantBy(subject);
  const existing = other === undefined || first === subject ? first : undefined;
  const isNew = intent === "creates" || (intent === "writes" && !first);
  const action: Action = intent === "deletes" ? "delete" : isNew ? "create" : "change";
  // A name that the tree lacks may be a branch, a route or a file outside the repository.
  const isOutside = (!first && shape !== "file") || (!existing && /^(?:[/~$]|\.\.)/.test(subject));
  if (isOutside || (shape !== "file" && action !== "delete")) return [];
  const [fuller = subject, ambiguous] = tree.planIndex.fullerSpellings(subject);
  const path = (!isNew && existing) || (ambiguous ? subject : fuller);
  return [{ path, action, isExact: !isNew && path === existing, place: tree.planIndex.placeOf(promise) }];
}
