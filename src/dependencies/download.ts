import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { search } from "../repo/search.ts";
import type { Tree } from "../repo/tree.ts";
import { once } from "../util/collections.ts";
import { unpack } from "./archive.ts";
import { clientIn, type Limits } from "./client.ts";
import { type Client, type Ecosystem, type Pin, Unavailable } from "./ecosystem.ts";

const LIMITS = { packages: 30, seconds: 60, megabytes: 200 };
const AT_ONCE = 4;
/** Matches a setting whose value is a URL, as in `registry=URL` or `--index-url URL`. One line may have several. */
const SETS_ADDRESS = /[^\s=]+(?:\s*=\s*|\s+)["']?(https?:\/\/[^\s"',|]+)\S*/g;

const temporaryRoot = once(() => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "plangate-packages-")));
  process.once("exit", () => rmSync(root, { recursive: true, force: true }));
  return root;
});

/** The packages of one run, each fetched once. */
export class Downloads {
  private readonly folders = new Map<string, Promise<string>>();
  private readonly whenFree = pLimit(AT_ONCE);

  constructor(
    private readonly env: NodeJS.ProcessEnv,
    private readonly limits: Limits & { packages: number } = LIMITS,
  ) {}

  /** Downloads a package if needed, and gives the folder with its files. `tree` has the lockfile that pins it. */
  folderOf(ecosystem: Ecosystem, pin: Pin, tree: Tree): Promise<string> {
    const key = JSON.stringify([ecosystem.program, pin]);
    if (!this.folders.has(key) && this.folders.size >= this.limits.packages)
      return Promise.reject(new Unavailable(`a run asks for at most ${this.limits.packages} packages`, true));
    const folder = this.folders.get(key) ?? this.whenFree(() => this.download(ecosystem, pin, tree));
    this.folders.set(key, folder);
    return folder;
  }

  private async download(ecosystem: Ecosystem, pin: Pin, tree: Tree): Promise<string> {
    if (!ecosystem.spec.test(`${pin.name}@${pin.version}`))
      throw new Unavailable("it is no published version");
    const root = mkdtempSync(join(temporaryRoot(), "package-"));
    const [work, source] = [join(root, "client"), join(root, "source")];
    mkdirSync(work);
    // npm reads the settings of the nearest folder that has a package.json. This empty one stops that search.
    writeFileSync(join(root, "package.json"), "{}");
    try {
      const client = clientIn(work, ecosystem, this.env, this.limits);
      await assertPublic(ecosystem, pin, tree, client);
      await unpack(await ecosystem.download(pin, client), pin, source, this.limits);
      return source;
    } finally {
      rmSync(work, { recursive: true, force: true, maxRetries: 3 });
    }
  }
}

/** Throws unless the package comes from the registry that the client will ask, or from the public one. */
async function assertPublic(
  { publicRegistry, registryFor, privacy }: Ecosystem,
  pin: Pin,
  tree: Tree,
  client: Client,
) {
  const registry = (await registryFor?.(pin, client))?.replace(/\/*$/, "/");
  const isDefault = (address: string) =>
    publicRegistry.test(address) || (registry && `${address}/`.startsWith(registry));
  if (pin.source) {
    if (!isDefault(pin.source))
      throw new Unavailable("the lockfile does not take it from the default registry");
    return;
  }
  if (!privacy) return;
  const { hits, unread } = await search(tree, {
    patterns: [privacy.pattern],
    syntax: "perl",
    within: privacy.files,
  });
  const setting = hits.find(({ text }) => {
    const rest = text.replace(SETS_ADDRESS, (whole, address: string) => (isDefault(address) ? "" : whole));
    return new RegExp(privacy.pattern).test(rest) && privacy.covers(rest, pin);
  });
  const path = setting?.path ?? unread[0];
  if (path) throw new Unavailable(`it may be private, going by ${path}`, true);
}
