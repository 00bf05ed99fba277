// Builds dist/, or the folder given as the first argument.
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { buildSplit } from "./split.mjs";

const outdir = process.argv[2] ?? "dist";
rmSync(outdir, { recursive: true, force: true });
mkdirSync(outdir, { recursive: true });

const requireHere = createRequire(import.meta.url);

/** These packages are large, and few runs need them. Each file is read when one of its exports is first used. */
const SHARED_FILES = {
  // The clouds' SDKs import these parts, and would otherwise each hold a copy.
  anthropic: ["", "/client", "/error", "/resources/index", "/lib/credentials/oidc-federation"].map(
    (part) => `@anthropic-ai/sdk${part}`,
  ),
  execa: ["execa"],
  lockfile: ["proper-lockfile"],
  mcp: ["@modelcontextprotocol/server", "@modelcontextprotocol/server/stdio"],
  octokit: ["@octokit/rest", "@octokit/plugin-retry", "@octokit/plugin-throttling"],
  openai: ["openai"],
  undici: ["undici"],
  yaml: ["yaml"],
};

/** For each package, its file and the names that it exports from there. */
const separate = new Map();
for (const [file, paths] of Object.entries(SHARED_FILES))
  for (const path of paths) {
    // These have no CommonJS build.
    const exported = ["execa", "octokit"].includes(file) ? await import(path) : requireHere(path);
    separate.set(path, { file, names: Object.keys(exported) });
  }
// Any other package that a provider imports on use goes into a file named after the provider. So do the archive
// libraries.
const importers = [
  ...readdirSync("src/models/providers")
    .sort()
    .map((name) => [`src/models/providers/${name}`, name.replace(/\.ts$/, "")]),
  ["src/dependencies/archive.ts", "archives"],
];
for (const [source, file] of importers) {
  const text = readFileSync(source, "utf8");
  for (const [, names, path] of text.matchAll(/const \{([^}]+)\} = await import\(\s*"(?!\.|node:)(.+?)"/g))
    if (!separate.has(path)) separate.set(path, { file, names: names.match(/\w+/g) });
}

/** Points each import of a separate package at its file, except within that file. */
const loadedOnUse = (ownFile) => ({
  name: "on-use",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /./, namespace: "on-use" }, ({ path }) => ({ path, external: true }));
    onResolve({ filter: /^[^.]/ }, ({ path }) =>
      separate.has(path) && separate.get(path).file !== ownFile ? { path, namespace: "on-use" } : undefined,
    );
    onLoad({ filter: /./, namespace: "on-use" }, ({ path }) => ({
      contents: `for (const name of ${JSON.stringify(separate.get(path).names)})
        Object.defineProperty(exports, name, { enumerable: true, get: () => require("./${separate.get(path).file}.js")[name] });`,
    }));
  },
});

// Node starts one CommonJS file much faster than a graph of modules. A dynamic import still runs only when it is
// reached.
const OPTIONS = {
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  format: "cjs",
  target: "node20",
  loader: { ".md": "text" },
  // One dependency passes `import.meta.url` to `createRequire`, which accepts a path as well.
  define: { "import.meta.url": "__filename" },
  legalComments: "none",
};

function buildSeparate(file) {
  const contents = [...separate]
    .filter(([, other]) => other.file === file)
    .map(([path, { names }]) => `export ${SHARED_FILES[file] ? "*" : `{ ${names} }`} from "${path}";`)
    .join("\n");
  return build({
    ...OPTIONS,
    stdin: { contents, resolveDir: "." },
    outfile: join(outdir, `${file}.js`),
    plugins: [loadedOnUse(file)],
    // Unused code can be dropped only from modules.
    mainFields: ["module", "main"],
    // Bedrock's SDK imports this only if it is given no credential chain.
    external: ["@aws-sdk/credential-providers"],
  });
}

/** A pull request with no plan needs nothing that these files import dynamically. */
const FULL_RUN = ["run", "read", "publish", "comments"].map((name) => `src/action/${name}.ts`);
const { metafile } = await build({
  ...OPTIONS,
  entryPoints: ["src/cli.ts"],
  packages: "external",
  write: false,
});
const cliSources = Object.keys(metafile.inputs)
  .filter((path) => path.endsWith(".ts"))
  .sort();

const built = await Promise.all([
  // Every run of the Action needs Octokit, so it has its own copy.
  buildSplit("index", "src/action.ts", FULL_RUN, { ...OPTIONS, outdir, plugins: [loadedOnUse("octokit")] }),
  buildSplit("cli", "src/cli.ts", cliSources, { ...OPTIONS, outdir, plugins: [loadedOnUse()] }),
  ...[...new Set([...separate.values()].map(({ file }) => file))].map(buildSeparate),
]);

writeFileSync(join(outdir, "package.json"), '{ "type": "commonjs" }\n');

// dist/ is also the agents' plugin, so installing that copies no sources and fetches no dependencies.
cpSync("plugin", outdir, { recursive: true });
const { name, version: release, description, license } = JSON.parse(readFileSync("package.json", "utf8"));
// Claude Code updates a plugin only when its version changes, so that must change with any of the files.
const version = `${release}+${digestOf(outdir)}`;
for (const agent of ["claude", "codex"]) {
  const file = join(outdir, `.${agent}-plugin/plugin.json`);
  const own = JSON.parse(readFileSync(file, "utf8"));
  const manifest = { name, version, description, license, author: { name }, ...own };
  writeFileSync(file, `${JSON.stringify(manifest, null, 2)}\n`);
}

const packages = new Set(
  built.flatMap(({ metafile }) => Object.keys(metafile.inputs)).flatMap((path) => packageOf(path) ?? []),
);
// Many packages share one long text, which is given once under all their names.
const notices = new Map();
for (const { title, text } of [...packages].sort().map(noticeOf))
  notices.set(text, new Set(notices.get(text)).add(title));
writeFileSync(
  join(outdir, "licenses.txt"),
  [...notices].map(([text, titles]) => `${[...titles].join("\n")}\n${text}\n`).join("\n\n"),
);

function digestOf(folder) {
  const files = readdirSync(folder, { recursive: true })
    .map((path) => path.replaceAll("\\", "/"))
    .filter((path) => statSync(join(folder, path)).isFile());
  const hash = createHash("sha256");
  for (const path of files.sort()) hash.update(`${path}\0`).update(readFileSync(join(folder, path)));
  return hash.digest("hex").slice(0, 12);
}

function packageOf(path) {
  return path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/)?.[0];
}

function noticeOf(folder) {
  const { name, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file ? readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n").trim() : "";
  return { title: `== ${name} (${license})`, text };
}
