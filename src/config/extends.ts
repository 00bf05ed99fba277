import { InputError } from "../util/errors.ts";
import { nameOf } from "../util/paths.ts";
import { DEFAULT_CONFIG_PATH, DEFAULT_CONFIG_PATHS } from "./defaults.ts";
import { resolveSettings, type SharedConfig } from "./settings.ts";
import { type Extended, labelOf, type SharedReader } from "./shared.ts";

const MAX_SHARED = 3;

/** Reads the chain of configs that the config at `path` extends, nearest first. Each must be valid by itself. */
export async function sharedConfigs(
  path: string,
  first: Extended,
  reader: SharedReader | undefined,
): Promise<SharedConfig[]> {
  if (!reader) throw new InputError(`${path} extends ${labelOf(first)}, which cannot be read here.`);
  const chain: SharedConfig[] = [];
  for (let next: Extended | undefined = first; next; ) {
    const namedIn = chain.at(-1)?.path ?? path;
    const config = await configAt(next, namedIn, reader);
    const route = [path, ...[...chain, config].map((other) => other.path)].join(" extends ");
    if (chain.some((other) => other.path === config.path))
      throw new InputError(`The configs form a cycle: ${route}. Remove "extends" from ${namedIn}.`);
    if (chain.length === MAX_SHARED)
      throw new InputError(
        `At most ${MAX_SHARED} shared configs are read, but ${route}. Merge some of them.`,
      );
    chain.push(config);
    next = extendedBy(config);
  }
  return chain;
}

async function configAt(extended: Extended, namedIn: string, reader: SharedReader): Promise<SharedConfig> {
  for (const path of extended.path ? [extended.path] : DEFAULT_CONFIG_PATHS) {
    const origin = { ...extended, path };
    const bytes = await reader.read(origin);
    if (bytes) return { path: labelOf(origin), bytes, origin };
  }
  const missing = labelOf({ ...extended, path: extended.path ?? DEFAULT_CONFIG_PATH });
  throw new InputError(`Cannot read ${missing}, which ${namedIn} extends. ${reader.whyMissing}`);
}

/**
 * `extends` can name any file that the token can read, which may contain secrets. So an error quotes the file only if
 * it has a config's usual name.
 */
function extendedBy(config: SharedConfig): Extended | undefined {
  try {
    return resolveSettings(config, {}, String).extends;
  } catch (error) {
    if (DEFAULT_CONFIG_PATHS.map(nameOf).includes(nameOf(config.origin.path))) throw error;
    throw new InputError(
      `${config.path} is not a valid config. A shared file is quoted only if its name is plangate.yml or plangate.yaml. To see the fault, run "plangate doctor --config FILE" on a copy.`,
    );
  }
}
