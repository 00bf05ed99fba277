// Like plant.js, it chooses what to take out with patterns of its own.
import { posix } from "node:path";
import { share } from "./summary.js";

const SOURCE = /\.(?:[jt]sx?|[cm]js|svelte|vue|py|rb|go|rs|swift|kt|java)$/;
const SAYS_NEW = /^\W*(?:T\d+\s+(?:\[\w+\]\s*)*)?(?:Create|New)\b|\((?:new|create)\)|新建|创建/i;

/** Verifies a real range as it is, then once without each new file that its plan names, then with a stray file. */
export async function measureImplementation(clone, row, isPlanting) {
  const verify = (head, repo) => clone.plangate("verify", row.path, row.base, head, ["--repo", repo]);
  const altered = async (files) => (await clone.withAltered(row.head, row.head, files, verify)).review;
  const { review, stderr } = await verify(row.head, clone.folder);
  const isSound = review?.verdict.startsWith("GO") && review.steps.length > 0;
  const run = {
    ...row,
    review,
    removals: [],
    problem: isSound ? undefined : stderr + (review?.coverage[0].reason ?? ""),
  };
  if (!isSound || !isPlanting) return run;

  const listed = async (filter) =>
    (await clone.git("diff-tree", "-r", "-z", "--name-only", `--diff-filter=${filter}`, row.base, row.head))
      .split("\0")
      .filter((path) => SOURCE.test(path));
  const lines = (await clone.git("show", `${row.plan_commit}:${row.path}`)).split("\n");
  for (const path of await listed("A")) {
    const mentions = lines.filter((line) => line.includes(path));
    if (mentions.length === 0) continue;
    const { findings } = await altered({ [path]: null });
    const isNamed = findings.some(({ subject, title }) => subject === path || title.includes(path));
    run.removals.push({ path, isNamed, isPromised: mentions.some((line) => SAYS_NEW.test(line)) });
  }
  // Beside a file that the range changes, where it is hardest to tell from the planned work.
  const [neighbour = "src/a.js"] = await listed("AM");
  const stray = posix.join(posix.dirname(neighbour), `quorum_ledger${posix.extname(neighbour)}`);
  return { ...run, isStrayListed: (await altered({ [stray]: "// unplanned\n" })).unplanned.includes(stray) };
}

export function printImplementations(runs) {
  console.log("Implementations");
  for (const { repo, path, review, problem } of runs) {
    const { verdict = "CRASH", steps = [], findings = [], unplanned = [] } = review ?? {};
    const done = steps.filter(({ status }) => status === "done").length;
    console.log(
      `  ${verdict} ${repo} ${path}: ${problem ?? `${done} of ${steps.length} done, ${unplanned.length} unplanned`}`,
    );
    for (const { severity, line, title } of findings) console.log(`    ${severity} line ${line}: ${title}`);
  }
  const statuses = runs.flatMap(({ review }) => review?.steps ?? []).map(({ status }) => status);
  for (const status of new Set(statuses))
    console.log(
      `  Steps ${status}: ${share(statuses.filter((other) => other === status).length, statuses.length)}`,
    );

  const removals = runs.flatMap((run) => run.removals);
  const strays = runs.filter(({ isStrayListed }) => isStrayListed !== undefined);
  if (strays.length === 0) return;
  for (const [title, isPromised] of [
    ["promised as new", true],
    ["named in another way", false],
  ]) {
    const own = removals.filter((removal) => removal.isPromised === isPromised);
    console.log(
      `  Taken out and reported, of the files ${title}: ${share(own.filter(({ isNamed }) => isNamed).length, own.length)}`,
    );
  }
  for (const { path } of removals.filter(({ isNamed }) => !isNamed)) console.log(`    missed: ${path}`);
  console.log(
    `  Stray files listed: ${share(strays.filter(({ isStrayListed }) => isStrayListed).length, strays.length)}`,
  );
}
