import { readdirSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import * as z from "zod";
import { BUILD_FILES, type Ecosystem, type Pin, Unavailable } from "../ecosystem.ts";

const PYPI = "https://pypi.org/simple";

const text = z.string().optional();
const files = z.array(z.object({ hash: text })).default([]);
/** The lockfiles of uv and Poetry. Poetry gives no `source` for a package from PyPI. */
const tomlLock = z.object({
  package: z
    .array(
      z.object({
        name: z.string(),
        version: text,
        source: z.object({ registry: text, url: text, type: text }).optional(),
        wheels: files,
        files,
      }),
    )
    .default([]),
});
const pipfilePackages = z
  .record(z.string(), z.object({ version: text, index: text, hashes: z.array(z.string()).default([]) }))
  .default({});
const pipfileLock = z.object({
  _meta: z.object({ sources: z.array(z.object({ name: z.string(), url: z.string() })) }),
  default: pipfilePackages,
  develop: pipfilePackages,
});

function tomlPins(lockfile: string): Pin[] {
  return tomlLock.parse(parse(lockfile)).package.flatMap(({ name, version, source, wheels, files }) => {
    const registry = source ? (source.registry ?? (source.type === "legacy" && source.url)) : PYPI;
    const hashes = [...wheels, ...files].flatMap(({ hash }) => hash ?? []);
    return version ? { name, version, source: registry || "a repository, a file or a folder", hashes } : [];
  });
}

function pipfilePins(lockfile: string): Pin[] {
  const { _meta: meta, ...groups } = pipfileLock.parse(JSON.parse(lockfile));
  return Object.entries({ ...groups.develop, ...groups.default }).flatMap(
    ([name, { version, index, hashes }]) => {
      const [source, other] = meta.sources.filter((it) => !index || it.name === index);
      const registry = source && !other ? source.url : "one of several indexes";
      return version ? { name, version: version.replace(/^=+/, ""), source: registry, hashes } : [];
    },
  );
}

function requirementPins(lockfile: string): Pin[] {
  const rows = lockfile.replace(/\\\r?\n/g, " ").matchAll(/^([\w.-]+)(?:\[[^\]]*\])? *== *([^\s;,#]+)(.*)/gm);
  return [...rows].map(([, name = "", version = "", rest = ""]) => ({
    name,
    version,
    hashes: rest.match(/sha256:\w+/g) ?? [],
  }));
}

export const pypi: Ecosystem = {
  program: "pip3",
  variables:
    /^(?:PIP_(?:INDEX_URL|EXTRA_INDEX_URL|NO_INDEX|FIND_LINKS|CONFIG_FILE|CERT|TRUSTED_HOST|PROXY)|PYENV_(?:ROOT|VERSION))$/,
  lockfiles: /(?:^|\/)(?:uv\.lock|poetry\.lock|Pipfile\.lock|requirements[\w./-]*\.txt)$/,
  pinsIn(lockfile, path) {
    if (path.endsWith(".txt")) return requirementPins(lockfile);
    return path.endsWith("Pipfile.lock") ? pipfilePins(lockfile) : tomlPins(lockfile);
  },
  spec: /^[a-z\d][\w.-]*(?<!\.(?:whl|zip|tar|t?gz|t?bz2?|t?xz|t?lz|lzma))@\d[\w.+!-]*(?<!\.(?:whl|zip|tar|t?gz|t?bz2?|t?xz|t?lz|lzma))$/i,
  normalise: (name) => name.toLowerCase().replace(/[_.]/g, "-"),
  // A package's modules may have other names than the package, so the whole folder is returned.
  copyIn: (folder, { name, version }, installed) =>
    [name, name.toLowerCase()].some((it) =>
      installed.has(`${folder}/${it.replace(/[-.]/g, "_")}-${version}.dist-info`),
    ) && folder,
  publicRegistry: /^https:\/\/pypi\.(?:python\.)?org\/simple\/?$/,

  async registryFor({ source }, client) {
    const config = await client.run(["config", "list"]);
    // The environment's settings are listed first, and win.
    if (!config.includes(".extra-index-url=")) return /\.index-url='(.*)'/.exec(config)?.[1];
    // pip asks every index for each name, which would reveal a private package's name.
    if (!source) throw new Unavailable("it may be private, since pip has an extra index", true);
    return undefined;
  },

  privacy: {
    files: ["*requirements*.txt", "*pip.conf", "*pyproject.toml", "*uv.toml", ...BUILD_FILES],
    pattern: String.raw`index[-_]url|INDEX_URL|^-[if] |--find-links|pip.* -i |--tool[ =]pip|UV_(DEFAULT_)?INDEX|\[\[(tool\.(uv\.index|poetry\.source)|index)\]\]`,
    covers: () => true,
  },

  async download({ name, version }, { folder, run }) {
    // Only wheels are accepted, because pip would run a source archive's build to learn its name.
    const options = [
      "--only-binary=:all:",
      "--no-deps",
      "--ignore-requires-python",
      "--no-cache-dir",
      "--no-input",
    ];
    await run([
      "download",
      `${name}==${version}`,
      ...options,
      "--retries=0",
      "--disable-pip-version-check",
      "--quiet",
    ]);
    const file = readdirSync(folder).find((entry) => entry.endsWith(".whl")) ?? "";
    return { path: join(folder, file), format: "zip", depth: 0 };
  },
};
