// Points `v1` at the release `v1.2.3` on origin, unless a later 1.x is out.
import { execFileSync } from "node:child_process";

const git = (...args) => execFileSync("git", args, { encoding: "utf8" }).trim();
const RELEASE = /^(v\d+)\.\d+\.\d+$/;

const tag = process.argv[2] ?? "";
const major = RELEASE.exec(tag)?.[1];
if (!major) throw new Error(`"${tag}" is not a release's tag, such as v1.2.3.`);

const latest = git("tag", "--list", `${major}.*`, "--sort=-version:refname")
  .split("\n")
  .find((other) => RELEASE.test(other));
if (latest === tag) git("push", "--force", "origin", `refs/tags/${tag}^{commit}:refs/tags/${major}`);
else console.log(`${major} stays at ${latest}.`);
