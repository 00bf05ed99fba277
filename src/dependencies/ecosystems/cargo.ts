import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "smol-toml";
import { glob } from "tinyglobby";
import * as z from "zod";
import type { Ecosystem } from "../ecosystem.ts";

const text = z.string().optional();
const cargoLock = z.object({
  package: z
    .array(z.object({ name: z.string(), version: z.string(), source: text, checksum: text }))
    .default([]),
});

export const cargo: Ecosystem = {
  program: "cargo",
  variables: /^(?:CARGO_(?:HOME|NET_OFFLINE|HTTP_(?:PROXY|CAINFO))|RUSTUP_(?:HOME|TOOLCHAIN))$/,
  lockfiles: /(?:^|\/)Cargo\.lock$/,
  // A package with no source is the repository's own.
  pinsIn: (lockfile) =>
    cargoLock
      .parse(parse(lockfile))
      .package.flatMap(({ name, version, source, checksum }) =>
        source ? { name, version, source, hashes: checksum ? [`sha256:${checksum}`] : [] } : [],
      ),
  spec: /^\w[\w-]*@\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/,
  normalise: (name) => name.toLowerCase().replaceAll("_", "-"),
  copyIn: (folder, { name, version }, installed) =>
    installed.has(`${folder}/${name}-${version}`) && `${folder}/${name}-${version}`,
  publicRegistry:
    /^(?:registry\+https:\/\/github\.com\/rust-lang\/crates\.io-index|sparse\+https:\/\/index\.crates\.io\/)$/,

  async download({ name, version }, { folder, env, run }) {
    // The user's config is passed on, because it may name a mirror. The credentials file beside it is not read.
    const config = join(env.CARGO_HOME ?? join(env.HOME ?? homedir(), ".cargo"), "config.toml");
    const options = [
      ...(existsSync(config) ? ["--config", config] : []),
      "--config",
      "net.retry=0",
      "--quiet",
    ];
    // `cargo fetch` would get the crate's dependencies too, at versions that nobody pinned.
    await run(["info", `${name}@${version}`, "--registry", "crates-io", ...options], {
      CARGO_HOME: folder,
      RUSTUP_AUTO_INSTALL: "0",
    });
    const [file = ""] = await glob("registry/cache/*/*.crate", { cwd: folder });
    return { path: join(folder, file), format: "tar", depth: 1 };
  },
};
