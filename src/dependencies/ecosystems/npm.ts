import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { BUILD_FILES, type Ecosystem, type Pin, Unavailable } from "../ecosystem.ts";

const NO_UPDATE_CHECK = "--no-update-notifier";

const text = z.string().optional();
const packageLock = z.object({
  packages: z.record(z.string(), z.object({ name: text, version: text, resolved: text, integrity: text })),
});
const pnpmLock = z.object({
  packages: z
    .record(z.string(), z.object({ resolution: z.object({ integrity: text, tarball: text, type: text }) }))
    .default({}),
});

const scopeOf = (name: string) => /^@[^/]+/.exec(name)?.[0];
const hashesIn = (integrity = "") => integrity.split(" ").filter(Boolean);

function pinOf(spec: string, source: string | undefined, integrity: string | undefined): Pin[] {
  const [, name, version] = /^(@?[^@]+)@(.+)/.exec(spec) ?? [];
  return name && version ? [{ name, version, source: source || undefined, hashes: hashesIn(integrity) }] : [];
}

function npmPins(lockfile: string): Pin[] {
  return Object.entries(packageLock.parse(JSON.parse(lockfile)).packages).flatMap(([path, entry]) => {
    const installedAs = /.*node_modules\/(.+)/.exec(path)?.[1];
    // A package with neither `resolved` nor `integrity` is bundled in another one, and may not be published.
    if (!installedAs || !entry.version || !(entry.resolved || entry.integrity)) return [];
    return pinOf(`${entry.name ?? installedAs}@${entry.version}`, entry.resolved, entry.integrity);
  });
}

async function pnpmPins(lockfile: string): Promise<Pin[]> {
  const { parseAllDocuments } = await import("yaml");
  return parseAllDocuments(lockfile, { uniqueKeys: false })
    .flatMap((document) => Object.entries(pnpmLock.parse(document.toJS()).packages))
    .flatMap(([key, { resolution }]) =>
      pinOf(key.replace(/^\/|\(.*/g, ""), resolution.tarball ?? resolution.type, resolution.integrity),
    );
}

function yarnPins(lockfile: string): Pin[] {
  return lockfile.split(/\n(?=\S)/).flatMap((entry) => {
    const field = (name: string) => new RegExp(`^  ${name}:? "?([^"\\r\\n]+)`, "m").exec(entry)?.[1];
    // From Yarn 2 on, the resolution names the package, and the checksum is not the archive's.
    const resolution = field("resolution");
    if (resolution) return pinOf(resolution.replace("@npm:", "@"), undefined, undefined);
    const [, name, aliased] = /^"?(@?[^@\s]+)@(?:npm:(@?[^@]+)@)?/.exec(entry) ?? [];
    const resolved = field("resolved");
    return name && resolved
      ? pinOf(`${aliased ?? name}@${field("version")}`, resolved, field("integrity"))
      : [];
  });
}

function bunPins(lockfile: string): Pin[] {
  const rows = lockfile.matchAll(/^ {4}"[^"]+": \["([^"]+)", "([^"]*)", .*"([^"]*)"\],?\r?$/gm);
  return [...rows].flatMap(([, spec = "", source, integrity]) => pinOf(spec, source, integrity));
}

export const npm: Ecosystem = {
  program: "npm",
  variables:
    /^npm_config_(?:registry|@.+:registry|userconfig|globalconfig|cafile|offline|(?:https_|no)?proxy)$/i,
  lockfiles: /(?:^|\/)(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lock)$/,
  pinsIn(lockfile, path) {
    if (path.endsWith(".json")) return npmPins(lockfile);
    if (path.endsWith(".yaml")) return pnpmPins(lockfile);
    return path.endsWith("bun.lock") ? bunPins(lockfile) : yarnPins(lockfile);
  },
  spec: /^(?:@\w[\w.-]*\/)?\w[\w.-]*@\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/,
  copyIn(folder, { name, version }, installed) {
    const manifest = installed.read(`${folder}/${name}/package.json`);
    const own = "lines" in manifest && /"version":\s*"([^"]+)"/.exec(manifest.lines.join(""))?.[1];
    return own === version && `${folder}/${name}`;
  },
  publicRegistry: /^https?:\/\/registry\.(?:npmjs\.org|yarnpkg\.com)(?:\/|$)/,

  async registryFor({ name }, client) {
    const config = z
      .record(z.string(), z.unknown())
      .parse(JSON.parse(await client.run(["config", "list", "--json", NO_UPDATE_CHECK])));
    if (config[`${scopeOf(name)}:registry`])
      throw new Unavailable("npm's config has another registry for its scope");
    return String(config.registry);
  },

  privacy: {
    files: ["*.npmrc", "*.yarnrc*", "*bunfig.toml", "*pnpm-workspace.yaml", "*package.json", ...BUILD_FILES],
    pattern: String.raw`^\s*"?(@\S+:)?registry"?(\s*=|\s+")|@\S+:registry|npmRegistryServer|registry-url:|npm_config_registry|NPM_CONFIG_REGISTRY|config set registry|(npm|yarn|bun) .*--registry|--tool[ =]npm|install\.scopes|^\s*"name":\s*"@`,
    covers(line, { name }) {
      // A line that names a scope covers only that scope. It is either the repository's own, or has its own registry.
      const [, own, configured] = /"name":\s*"(@[^/"]+)|(@[\w.-]+):registry/.exec(line) ?? [];
      return !(own ?? configured) || (own ?? configured) === scopeOf(name);
    },
  },

  async download({ name, version }, { folder, run }) {
    const options = ["--ignore-scripts", "--fetch-retries=0", NO_UPDATE_CHECK, "--loglevel=error"];
    await run(["pack", `${name}@${version}`, ...options, `--cache=${join(folder, "cache")}`]);
    const file = readdirSync(folder).find((entry) => entry.endsWith(".tgz")) ?? "";
    return { path: join(folder, file), format: "tar", depth: 1 };
  },
};
