import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "./support/run.ts";

const read = (path) => readFileSync(PROJECT + path, "utf8");
const files = readdirSync(`${PROJECT}src`, { recursive: true })
  .map((path) => path.replaceAll("\\", "/"))
  .filter((path) => path.endsWith(".ts"));
const imports = files.flatMap((from) =>
  [...read(`src/${from}`).matchAll(/(?:^import (type )?[^;]*?from |import\()"([^"]+)"/gm)].map(
    ([, isType, name]) => ({
      from,
      to: name.startsWith(".") ? posix.join(posix.dirname(from), name) : name,
      isType,
    }),
  ),
);

test("a folder imports only those that the architecture page lists above it", () => {
  const layers = [
    ...read("docs/architecture.md")
      .match(/## The folders.*?^#/ms)[0]
      .matchAll(/^\| `([\w.]+)\/?`/gm),
  ].map(([, name]) => name);
  // The helpers in the root of src/ lie below all layers, and the two entry points above.
  const layerOf = (path) =>
    /^(?:action|cli)\.ts$/.test(path) ? layers.length : layers.indexOf(path.split("/")[0]);
  expect(files.filter((path) => path.includes("/") && layerOf(path) < 0)).toEqual([]);
  expect(imports.filter(({ from, to }) => files.includes(to) && layerOf(to) > layerOf(from))).toEqual([]);
});

test("no file's code depends on itself", () => {
  let left = imports.filter(({ to, isType }) => !isType && files.includes(to));
  for (let before = -1; before !== left.length; ) {
    before = left.length;
    const importers = new Set(left.map(({ from }) => from));
    left = left.filter(({ to }) => importers.has(to));
  }
  expect(left).toEqual([]);
});

test.each([
  [/^@(?:octokit|actions)\//, /^github\//],
  [/^(?:openai|@anthropic-ai)/, /^models\//],
  [/^node:child_process/, /^(?:repo\/git\.ts|loop\/)/],
  [/^loop\//, /^(?:loop|cli)\//],
])("%s is imported only by %s", (imported, importer) => {
  const uses = imports.filter(({ to }) => imported.test(to));
  expect(uses.length).toBeGreaterThan(0);
  expect(uses.filter(({ from }) => !importer.test(from))).toEqual([]);
});
