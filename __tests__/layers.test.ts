import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "./support/run.ts";

const read = (path) => readFileSync(PROJECT + path, "utf8");
const files = readdirSync(`${PROJECT}src`, { recursive: true })
  .map((path) => path.replaceAll("\\", "/"))
  .filter((path) => path.endsWith(".ts"));
const imports = files.flatMap((from) =>
  [...read(`src/${from}`).matchAll(/(?:^(?:import|export) [^;]*?from |import\()"([^"]+)"/gm)].map(
    ([, name]) => ({
      from,
      to: name.startsWith(".") ? posix.join(posix.dirname(from), name) : name,
    }),
  ),
);

test("a folder imports only those that the architecture page lists above it", () => {
  const layers = [
    ...read("docs/architecture.md")
      .match(/## The folders.*?^#/ms)[0]
      .matchAll(/^\| `([\w.]+)\/?`/gm),
  ].map(([, name]) => name);
  // The two entry points lie above all layers.
  const layerOf = (path) =>
    /^(?:action|cli)\.ts$/.test(path) ? layers.length : layers.indexOf(path.split("/")[0]);
  expect(files.filter((path) => layerOf(path) < 0)).toEqual([]);
  expect(imports.filter(({ from, to }) => files.includes(to) && layerOf(to) > layerOf(from))).toEqual([]);
});

test("no file imports itself by way of others, even for a type", () => {
  const circles = [];
  const seen = new Set();
  const visit = (file, path) => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(" -> "));
    if (seen.has(file)) return;
    seen.add(file);
    for (const { from, to } of imports) if (from === file) visit(to, [...path, file]);
  };
  for (const file of files) visit(file, []);
  expect(circles).toEqual([]);
});

test.each([
  [/^@(?:octokit|actions)\//, /^(?:forge\/|action\/|action\.ts)/],
  [/^(?:openai|@anthropic-ai|@aws-sdk|@smithy|@azure|google-auth)/, /^models\//],
  [/^node:child_process/, /^(?:util\/kill\.ts|repo\/git\.ts)/],
  [/^execa$/, /^(?:dependencies\/client|models\/local\/shell|loop\/worktree|mcp\/child)\.ts/],
  [/^@modelcontextprotocol\//, /^(?:mcp\/server\.ts|models\/claude-)/],
  // These run the user's commands, which the Action must never do.
  [/^models\/local\//, /^(?:models\/local|loop|cli)\//],
  [/^loop\//, /^(?:loop|cli)\//],
])("%s is imported only by %s", (imported, importer) => {
  const uses = imports.filter(({ to }) => imported.test(to));
  expect(uses.length).toBeGreaterThan(0);
  expect(uses.filter(({ from }) => !importer.test(from))).toEqual([]);
});

test.each([
  ["marks a finding fixed or dismissed", /\bstatus: [^,;}]*"(?:fixed|dismissed)"[ ,]/, "ledger/lifecycle.ts"],
  [
    "replaces a finding's severity with no cap",
    /\.\.\.finding, severity: (?:"|proposedSeverity)|\.severity = "/,
    "verdict/severity.ts",
  ],
  ["compares rounds with their cap", /\brounds? (?:>=|<) /, "verdict/rounds.ts"],
  ["runs triage", /await triage\(/, "review/run.ts"],
])("only one file %s", (_, pattern, owner) => {
  expect(files.filter((path) => pattern.test(read(`src/${path}`)))).toEqual([owner]);
});
