import { wordList } from "./text.ts";

export const PROSE_EXTENSIONS = wordList("md mdx mdc markdown rst adoc txt");

export const BINARY_EXTENSIONS = wordList(`
  png jpg jpeg gif webp ico icns bmp tiff avif psd mp3 mp4 mov webm wav ogg pdf zip gz tgz bz2 xz zst 7z tar
  jar aar war apk dmg exe dll so dylib a o class wasm woff woff2 ttf otf eot sqlite db parquet pkl npy npz
  pt onnx h5 bin`);

const SOURCE = wordList(`
  ts tsx mts cts js jsx mjs cjs vue svelte astro py pyi rb erb rake go rs swift m mm kt kts java scala groovy
  gradle c h cc cpp hpp cxx cs fs php ex exs erl hs ml clj lua pl r jl dart zig nim sh bash zsh fish ps1 bat
  cmd sql proto graphql gql prisma tf nix wgsl glsl cl cu  sol`);

const DATA = wordList(`
  json jsonc jsonl yaml yml toml ini cfg conf xml plist properties lock csv tsv svg env example mod sum snap
  ipynb tmpl tpl j2 hbs mk cmake xcconfig pbxproj gemspec html css scss sass less`);

const KNOWN = new Set([...PROSE_EXTENSIONS, ...BINARY_EXTENSIONS, ...SOURCE, ...DATA]);
const TEST_PATH =
  /(?:^|\/)(?:tests?|__tests__|specs?|e2e[\w-]*|\w*Tests?)\/|(?:^|\/)test_|[._-](?:test|spec)s?\.\w+$|Tests?\.\w+$/;

const LOCKFILE =
  /\.lock(?:b|file|\.hcl)?$|(?:^|\/)(?:(?:packages?|pnpm)[.-]lock\.\w+|go(?:\.work)?\.sum|npm-shrinkwrap\.json|Package\.resolved)$/;

/** These folders contain built or copied code, whose names are not the project's own. */
export const VENDORED_FOLDERS = wordList("dist node_modules vendor vendored third_party third-party Pods");

/**
 * Matches the paths of generated code, vendored code, lockfiles and mocks. `build/` is left out, since many projects
 * keep their own scripts there.
 */
const GENERATED = new RegExp(
  [
    LOCKFILE.source,
    `(?:^|/)(?:${VENDORED_FOLDERS.join("|")}|_*generated_*|_*snapshots_*|__mocks__|mocks)/`,
    String.raw`[._](?:min\.(?:js|css)|(?:js|css)\.map|snap|pb(?:\.gw)?\.go|pb2(?:_grpc)?\.pyi?|(?:g|freezed)\.dart|(?:gen|generated|mock)\.\w+|pbxproj)$`,
    String.raw`(?:^|/)(?:db/(?:schema\.rb|structure\.sql)|(?:zz_generated|mock_)[\w.]*\.go|\.DS_Store)$`,
  ].join("|"),
);

/** The files in which a project writes down its rules for contributors and coding agents. */
const CONVENTIONS = /(?:^|\/)(?:(?:AGENTS|CLAUDE|CONTRIBUTING|copilot-instructions)\.md|\.cursorrules)$/;

/** Matches the folders and the numbered file names that common database tools use for migrations. */
const MIGRATIONS = /(?:^|\/)(?:migrat(?:e|ions?)|alembic\/versions)\/|(?:^|\/)V?\d+_[^/]*\.sql$/i;

export function extensionOf(path: string): string {
  return path.match(/[^/]\.(\w+)$/)?.[1]?.toLowerCase() ?? "";
}

export const hasKnownExtension = (path: string) => KNOWN.has(extensionOf(path));
export const isProse = (path: string) =>
  // Some tools keep a plan's tasks beside it, as plan.md.tasks.json.
  (PROSE_EXTENSIONS.includes(extensionOf(path)) && !/(?:CMakeLists|requirements[^/]*)\.txt$/.test(path)) ||
  /\.md\.\w+\.json$/.test(path);
export const isSource = (path: string) => SOURCE.includes(extensionOf(path));
export const isTest = (path: string) => TEST_PATH.test(path);
export const isBinary = (path: string) => BINARY_EXTENSIONS.includes(extensionOf(path));
export const isGeneratedPath = (path: string) => GENERATED.test(path);
export const isConventions = (path: string) => CONVENTIONS.test(path);
export const isMigration = (path: string) => MIGRATIONS.test(path) && isSource(path) && !isTest(path);
export const isLockfile = (path: string) => LOCKFILE.test(path);
