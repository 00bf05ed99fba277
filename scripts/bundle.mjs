// Builds dist/, or the folder given as the first argument.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "dist";
rmSync(outdir, { recursive: true, force: true });

/** Large, and needed by few runs. Each is a file of its own, which is read when one of its exports is first used. */
const SEPARATE_FILES = { "@anthropic-ai/sdk": "anthropic", openai: "openai", undici: "undici", yaml: "yaml" };

const loadedOnUse = {
  name: "on-use",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: new RegExp(`^(?:${Object.keys(SEPARATE_FILES).join("|")})$`) }, ({ path, kind }) =>
      kind === "entry-point" ? undefined : { path, namespace: "on-use" },
    );
    onResolve({ filter: /./, namespace: "on-use" }, ({ path }) => ({ path, external: true }));
    onLoad({ filter: /./, namespace: "on-use" }, async ({ path }) => ({
      contents: `for (const name of ${JSON.stringify(Object.keys(createRequire(import.meta.url)(path)))})
        Object.defineProperty(exports, name, { enumerable: true, get: () => require("./${SEPARATE_FILES[path]}.js")[name] });`,
    }));
  },
};

// Node starts one CommonJS file much faster than a graph of modules. What is imported on use still runs on use.
const { metafile } = await build({
  entryPoints: {
    index: "src/action.ts",
    cli: "src/cli.ts",
    ...Object.fromEntries(Object.entries(SEPARATE_FILES).map(([name, file]) => [file, name])),
  },
  outdir,
  plugins: [loadedOnUse],
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  format: "cjs",
  target: "node20",
  loader: { ".md": "text" },
  // A dependency makes a `require` of its own from it, which takes a path as well.
  define: { "import.meta.url": "__filename" },
  legalComments: "none",
});

writeFileSync(join(outdir, "package.json"), '{ "type": "commonjs" }\n');

const packages = new Set(Object.keys(metafile.inputs).flatMap((path) => packageOf(path) ?? []));
writeFileSync(join(outdir, "licenses.txt"), [...packages].sort().map(noticeOf).join("\n\n"));

function packageOf(path) {
  return path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/)?.[0];
}

function noticeOf(folder) {
  const { name, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file ? readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n").trim() : "";
  return `== ${name} (${license})\n${text}\n`;
}
