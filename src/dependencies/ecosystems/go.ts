import { join } from "node:path";
import picomatch from "picomatch";
import * as z from "zod";
import { BUILD_FILES, type Client, type Ecosystem, Unavailable } from "../ecosystem.ts";

const SHARED_HOSTS = /^(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)\/[^/]+/;
/** Go would otherwise download the toolchain that a module asks for, or clone a repository. */
const ARCHIVES_ONLY = { GOTOOLCHAIN: "local", GOVCS: "*:off", GOWORK: "off", GOFLAGS: "-modcacherw" };

const settingsSchema = z.object({ GOPROXY: z.string(), GOPRIVATE: z.string(), GONOPROXY: z.string() });
const downloaded = z.object({ Zip: z.string(), Sum: z.string() });

const ownerOf = (module: string) => SHARED_HOSTS.exec(module)?.[0] ?? module.split("/")[0];

/** Matches as Go does for `GOPRIVATE`: a pattern also covers the modules under it. */
const isAmong = (patterns: string[], module: string) =>
  patterns.some((it) => it && picomatch([it.replace(/\/$/, ""), `${it.replace(/\/$/, "")}/**`])(module));

async function proxyFor(module: string, client: Client): Promise<string> {
  const output = await client.run(["env", "-json", ...Object.keys(settingsSchema.shape)], ARCHIVES_ONLY);
  const { GOPROXY, GOPRIVATE, GONOPROXY } = settingsSchema.parse(JSON.parse(output));
  if (isAmong(`${GOPRIVATE},${GONOPROXY}`.split(","), module))
    throw new Unavailable("GOPRIVATE or GONOPROXY covers it");
  // Only the first proxy is used, so that a name which a private proxy lacks is never sent to a public one.
  const [proxy = ""] = GOPROXY.split(/[,|]/);
  if (proxy === "direct" || proxy === "off") throw new Unavailable(`GOPROXY is ${proxy}`, true);
  return proxy;
}

export const go: Ecosystem = {
  program: "go",
  variables: /^GO(?:PROXY|PRIVATE|NOPROXY|ENV|ROOT)$/,
  lockfiles: /(?:^|\/)go\.mod$/,

  // go.mod has the versions, and go.sum their hashes.
  async pinsIn(manifest, path, tree) {
    const sums = (await tree.lines(path.replace(/mod$/, "sum"))) ?? [];
    const hashes = new Map(sums.map((line) => [line.replace(/ \S+$/, ""), line.split(" ").slice(2)]));
    const replaced = [...manifest.matchAll(/^\s*(?:replace\s+)?(\S+)(?:\s+\S+)?\s*=>/gm)].map(
      ([, name]) => name,
    );
    return [...manifest.matchAll(/^\s*(?:require\s+)?(\S+)\s+(v\d\S*)\s*(?:\/\/.*)?$/gm)].flatMap(
      ([, name = "", version = ""]) => {
        const own = hashes.get(`${name} ${version}`);
        const source = replaced.includes(name) ? "what go.mod replaces it with" : undefined;
        return own ? { name, version, source, hashes: own } : [];
      },
    );
  },
  spec: /^(?!golang\.org\/toolchain@)\w[\w-]*\.[\w./~-]+@v\d+\.\d+\.\d+[\w.+-]*$/,
  copyIn: (folder, { name, version }, installed) =>
    installed.has(`${folder}/${name}@${version}`) && `${folder}/${name}@${version}`,
  publicRegistry: /^https:\/\/proxy\.golang\.org(?:\/|$)/,
  registryFor: ({ name }, client) => proxyFor(name, client),

  privacy: {
    files: ["*go.mod", "*go.env", ...BUILD_FILES],
    pattern: String.raw`\bGO(PRIVATE|NOPROXY|NOSUMDB|PROXY)\b\s*[:?]?[:=]|ENV GO(PRIVATE|NOPROXY|PROXY) |^module\s`,
    covers(line, { name }) {
      // A module with the same owner as the repository's own module may be private, even if no setting says so.
      const own = /^module\s+"?([^\s"]+)/.exec(line)?.[1];
      if (own) return ownerOf(own) === ownerOf(name);
      const patterns = line.match(/[\w*-]+\.[\w*./-]+|\*/g) ?? [];
      return /\bGOPROXY\b|\$/.test(line) || isAmong(patterns, name);
    },
  },

  async download({ name, version }, client) {
    const output = await client.run(["mod", "download", "-json", `${name}@${version}`], {
      ...ARCHIVES_ONLY,
      GOPROXY: await proxyFor(name, client),
      // go.sum has the hash, so the checksum database need not learn the name.
      GOSUMDB: "off",
      GOPATH: client.folder,
      GOMODCACHE: join(client.folder, "modules"),
    });
    const { Zip: path, Sum: hash } = downloaded.parse(JSON.parse(output));
    return { path, format: "zip", depth: name.split("/").length, hash };
  },
};
