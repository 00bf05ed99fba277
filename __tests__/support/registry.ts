// One server on loopback that speaks enough of each registry's protocol for the real client.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { devNull, homedir } from "node:os";
import { dirname, join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { create } from "tar";
import { tempFolder } from "./repo.ts";
import { listen } from "./server.ts";

export const isInstalled = (program) => spawnSync(`${program} help`, { shell: true }).status === 0;

const hash = (algorithm, bytes, encoding) => createHash(algorithm).update(bytes).digest(encoding);

export function tarOf(top, files, prepare = () => {}) {
  const folder = tempFolder();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, top, path)), { recursive: true });
    writeFileSync(join(folder, top, path), text);
  }
  prepare(join(folder, top));
  create({ sync: true, gzip: true, cwd: folder, file: join(folder, "archive") }, [top]);
  return readFileSync(join(folder, "archive"));
}

export const zipOf = (files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])));

/** Each method publishes version 1.2.0 of a package, and gives the files of a repository that pins it. */
export async function startRegistry() {
  const [served, asked] = [new Map(), []];
  const url = await listen((request, _, response) => {
    const path = decodeURIComponent(request.url);
    asked.push(path);
    const body = served.get(path);
    if (body === "hang") return;
    const type = path.startsWith("/simple/") ? "text/html" : "application/octet-stream";
    response.writeHead(body ? 200 : 404, { "content-type": type }).end(body);
  });
  const home = tempFolder();
  mkdirSync(join(home, ".cargo"));
  const mirror = `[source.crates-io]\nreplace-with = "test"\n[source.test]\nregistry = "sparse+${url}/index/"\n`;
  writeFileSync(join(home, ".cargo/config.toml"), mirror);
  served.set("/index/config.json", JSON.stringify({ dl: `${url}/crates` }));
  const { PATH, PATHEXT, SystemRoot, ComSpec, RUSTUP_HOME = join(homedir(), ".rustup") } = process.env;

  return {
    url,
    served,
    asked,
    env: {
      ...{ PATH, PATHEXT, SystemRoot, ComSpec, RUSTUP_HOME, HOME: home },
      npm_config_registry: `${url}/npm/`,
      PIP_CONFIG_FILE: devNull,
      PIP_INDEX_URL: `${url}/simple`,
      GOPROXY: `${url}/go,direct`,
      GOENV: "off",
    },

    npm(name, files, { manifest, prepare } = {}) {
      const own = { name, version: "1.2.0", ...manifest };
      const archive = tarOf("package", { "package.json": JSON.stringify(own), ...files }, prepare);
      const integrity = `sha512-${hash("sha512", archive, "base64")}`;
      const dist = { tarball: `${url}/npm/${name}/-/a.tgz`, integrity };
      served.set(`/npm/${name}`, JSON.stringify({ name, versions: { "1.2.0": { ...own, dist } } }));
      served.set(`/npm/${name}/-/a.tgz`, archive);
      const packages = { [`node_modules/${name}`]: { version: "1.2.0", integrity } };
      return { "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages }) };
    },

    pypi(name, files, { hasWheel = true } = {}) {
      const metadata = `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.2.0\nRequires-Dist: other\n`;
      const info = `${name}-1.2.0.dist-info`;
      const wheel = zipOf({
        ...files,
        [`${info}/METADATA`]: metadata,
        [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      });
      const archives = {
        [`${name}-1.2.0.tar.gz`]: tarOf(`${name}-1.2.0`, { ...files, "PKG-INFO": metadata }),
        ...(hasWheel && { [`${name}-1.2.0-py3-none-any.whl`]: wheel }),
      };
      for (const [file, bytes] of Object.entries(archives)) served.set(`/files/${file}`, bytes);
      const links = Object.keys(archives).map((file) => `<a href="/files/${file}">${file}</a>`);
      served.set(`/simple/${name}/`, `<!DOCTYPE html>${links.join("")}`);
      return {
        "uv.lock": `[[package]]\nname = "${name}"\nversion = "1.2.0"\nsource = { registry = "https://pypi.org/simple" }\nwheels = [{ hash = "sha256:${hash("sha256", wheel, "hex")}" }]\n`,
      };
    },

    cargo(name, files) {
      const manifest = `[package]\nname = "${name}"\nversion = "1.2.0"\nedition = "2021"\n`;
      const archive = tarOf(`${name}-1.2.0`, { "Cargo.toml": manifest, ...files });
      const cksum = hash("sha256", archive, "hex");
      const entry = { name, vers: "1.2.0", deps: [], cksum, features: {}, yanked: false };
      served.set(`/index/${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`, JSON.stringify(entry));
      served.set(`/crates/${name}/1.2.0/download`, archive);
      return {
        "Cargo.lock": `[[package]]\nname = "${name}"\nversion = "1.2.0"\nsource = "registry+https://github.com/rust-lang/crates.io-index"\nchecksum = "${cksum}"\n`,
      };
    },

    go(name, files) {
      // It asks for a toolchain that no machine has.
      const manifest = `module ${name}\n\ngo 1.16\n\ntoolchain go1.999.0\n`;
      const entries = Object.entries({ "go.mod": manifest, ...files })
        .map(([path, text]) => [`${name}@v1.2.0/${path}`, text])
        .sort();
      served.set(`/go/${name}/@v/v1.2.0.info`, '{"Version":"v1.2.0"}');
      served.set(`/go/${name}/@v/v1.2.0.mod`, manifest);
      served.set(`/go/${name}/@v/v1.2.0.zip`, zipOf(Object.fromEntries(entries)));
      const listing = entries.map(([path, text]) => `${hash("sha256", text, "hex")}  ${path}\n`).join("");
      return {
        "go.mod": `module shop.invalid/shop\n\nrequire (\n\t${name} v1.2.0 // indirect\n)\n`,
        "go.sum": `${name} v1.2.0 h1:${hash("sha256", listing, "base64")}\n`,
      };
    },
  };
}
