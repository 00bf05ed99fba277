import { expect, test } from "vitest";
import { PinnedPackages } from "../../src/dependencies/published.ts";
import { Installed } from "../../src/repo/installed.ts";
import { treeOf } from "../support/facts.ts";
import { createRepo } from "../support/repo.ts";

const PYPI = "https://pypi.org/simple";

/** The pin that would be fetched for a path, or why there is none. */
async function pinFor(files, path) {
  const tree = await treeOf(createRepo(files));
  const asked = [];
  const folderOf = async (_, pin) => {
    asked.push(pin);
    return "";
  };
  const { unreadable } = await (
    await PinnedPackages.open(tree, { folderOf }, new Installed(tree.store, []))
  ).open(path);
  return asked[0] ?? unreadable;
}

const LOCKFILES = [
  [
    "web/package-lock.json",
    '{\n"packages": {"": {}, "node_modules/x/node_modules/alias": {"name": "@a/b", "version": "1.2.0", "integrity": "sha512-x"}}}',
    "~npm/@a/b",
    { hashes: ["sha512-x"] },
  ],
  [
    "pnpm-lock.yaml",
    "packages:\n  '@a/b@1.2.0':\n    resolution: {integrity: sha512-x}\n",
    "~npm/@a/b",
    { hashes: ["sha512-x"] },
  ],
  [
    "pnpm-lock.yaml",
    "packages:\n  /b@1.2.0(c@1.0.0):\n    resolution: {tarball: 'https://a.invalid/b'}\n",
    "~npm/b",
    { source: "https://a.invalid/b" },
  ],
  [
    "yarn.lock",
    '# yarn lockfile v1\n\n"@a/b@^1.0.0", "@a/b@^1.1.0":\n  version "1.2.0"\n  resolved "https://a.invalid/b"\n  integrity sha512-x\n',
    "~npm/@a/b",
    { source: "https://a.invalid/b", hashes: ["sha512-x"] },
  ],
  [
    "yarn.lock",
    '__metadata:\n  version: 8\n\n"b@npm:^1":\n  version: 1.2.0\n  resolution: "b@npm:1.2.0"\n',
    "~npm/b",
    { hashes: [] },
  ],
  [
    "bun.lock",
    '{\n  "packages": {\n    "b": ["b@1.2.0", "", { "bin": { "b": "b.js" } }, "sha512-x"],\n  }\n}',
    "~npm/b",
    { hashes: ["sha512-x"] },
  ],
  [
    "poetry.lock",
    '[[package]]\nname = "a-b"\nversion = "1.2.0"\nfiles = [{ hash = "sha256:1" }]\n',
    "~pypi/A_B",
    { source: PYPI, hashes: ["sha256:1"] },
  ],
  [
    "uv.lock",
    '[[package]]\nname = "b"\nversion = "1.2.0"\nsource = { git = "https://a.invalid" }\n',
    "~pypi/b",
    { source: expect.stringContaining("a repository") },
  ],
  [
    "Pipfile.lock",
    `{"_meta": {"sources": [{"name": "pypi", "url": "${PYPI}"}]},\n"default": {"b": {"version": "==1.2.0"}}}`,
    "~pypi/b",
    { source: PYPI },
  ],
  [
    "requirements/dev.txt",
    "# Tools\nb[fast]==1.2.0 ; python_version > '3' \\\n  --hash=sha256:1\nc>=1\n",
    "~pypi/b",
    { hashes: ["sha256:1"] },
  ],
  [
    "Cargo.lock",
    '[[package]]\nname = "a-b"\nversion = "1.2.0"\nsource = "git+https://a.invalid"\n',
    "~cargo/a_b",
    { source: "git+https://a.invalid" },
  ],
];

test.concurrent.each(LOCKFILES)(
  "%s pins a version, whatever its line ends (%#)",
  async (file, text, folder, pin) => {
    const files = { [file]: `\uFEFF${text.replaceAll("\n", "\r\n")}` };
    expect(
      await Promise.all([{ [file]: text }, files].map((own) => pinFor(own, `${folder}/a.js`))),
    ).toMatchObject(Array(2).fill({ version: "1.2.0", ...pin }));
  },
);

test("a Go module is the longest that the path starts with, and a replaced one is not the published one", async () => {
  const go = {
    "go.mod":
      "module x\r\nrequire a.invalid/b v1.0.0\r\nrequire (\r\n\ta.invalid/b/v2 v2.0.0\r\n)\r\nreplace a.invalid/b => ../b\r\n",
    "go.sum":
      "a.invalid/b v1.0.0 h1:x\r\na.invalid/b/v2 v2.0.0 h1:y\r\na.invalid/b/v2 v2.0.0/go.mod h1:z\r\n",
  };
  expect(await pinFor(go, "~go/a.invalid/b/v2/c/a.go")).toEqual({
    name: "a.invalid/b/v2",
    version: "v2.0.0",
    hashes: ["h1:y"],
  });
  expect((await pinFor(go, "~go/a.invalid/b/a.go")).source).toContain("replaces");
});

test("a model gets the newest version unless it names another, and nothing that is not pinned", async () => {
  const files = {
    "requirements.txt": "requests==1.2.0\nloose>=1\n",
    "api/requirements.txt": "requests==1.10.0\n",
  };
  const paths = ["requests/a.py", "requests@1.2.0/a.py", "requests@3.0.0", "loose"];
  expect(await Promise.all(paths.map((path) => pinFor(files, `~pypi/${path}`)))).toMatchObject([
    { version: "1.10.0" },
    { version: "1.2.0" },
    expect.stringContaining("is in no package"),
    expect.stringContaining("is in no package"),
  ]);
});
