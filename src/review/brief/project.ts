import { makeTargets, packageScripts } from "../../code/manifests.ts";
import type { PlanInTree } from "../../code/plan-in-tree.ts";
import { flatMapAsync, unique } from "../../util/collections.ts";
import { isGeneratedPath, isProse } from "../../util/file-kinds.ts";
import { folderOf, stemOf } from "../../util/paths.ts";
import { clip, wordList } from "../../util/text.ts";

const PACKAGE_FILES = wordList(
  "package.json Cargo.toml go.mod pyproject.toml Package.swift build.gradle.kts pom.xml",
);
/** Matches `plan`, `01-PLAN` or `tasks`. Such a plan has its own folder, which also has its spec and design. */
const GENERIC_NAME = /^(?:[\d-]*plan|tasks)$/i;

const topicOf = (path: string) => stemOf(path).replace(/[-_](?:plan|design|spec|implementation)/gi, "");

/** The documents that the plan names, and those that go with it by name or by folder. */
export function linkedDocuments({ planPath, planIndex, code: { index }, filesAt }: PlanInTree): string[] {
  const named = planIndex.paths.flatMap(({ subject }) => filesAt(subject).slice(0, 1));
  const related = GENERIC_NAME.test(stemOf(planPath))
    ? index.childrenOf(folderOf(planPath))
    : [...index.files.keys()].filter((path) => isProse(path) && topicOf(path) === topicOf(planPath));
  return unique([...related, ...named])
    .filter((path) => isProse(path) && path !== planPath)
    .map((path) => `- ${path}`);
}

/** Packages, scripts and CI commands, so that a model can judge the plan's checks. */
export async function projectSetup({ code }: PlanInTree): Promise<string[]> {
  const { index, tree } = code;
  const manifests = [...(await packageScripts(tree)), ...(await makeTargets(tree))];
  manifests.sort((a, b) => a.path.length - b.path.length);
  const workflows = await flatMapAsync(index.childrenOf(".github/workflows"), async (path) => {
    const lines = (await code.lines(path)) ?? [];
    const commands = lines.flatMap((line) => /^[\s-]*run:\s*([^|>\s].*)/.exec(line)?.[1] ?? []);
    return row(`CI, ${path}`, commands, "; ");
  });
  const packages = PACKAGE_FILES.flatMap((name) => index.withName(name)).filter(
    (path) => !isGeneratedPath(path),
  );
  return [
    ...row("Packages", packages),
    ...manifests.slice(0, 5).flatMap(({ path, names }) => row(path, names)),
    ...workflows,
  ];
}

function row(label: string, items: string[], separator = ", "): string[] {
  return items.length > 0 ? [`- ${label}: ${clip(unique(items).join(separator), 400)}`] : [];
}
