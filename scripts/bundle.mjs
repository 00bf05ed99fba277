// Builds dist/, or the folder given as the first argument.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "dist";
rmSync(outdir, { recursive: true, force: true });

const { metafile } = await build({
  entryPoints: { index: "src/action.ts", cli: "src/cli.ts" },
  outdir,
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  minify: true,
  metafile: true,
  platform: "node",
  format: "esm",
  target: "node20",
  loader: { ".md": "text" },
  legalComments: "none",
  // CommonJS dependencies call require() for Node's own modules.
  banner: { js: 'import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);' },
});

// Lets dist/ run when it is copied away from the project's package.json.
writeFileSync(join(outdir, "package.json"), '{ "type": "module" }\n');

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
