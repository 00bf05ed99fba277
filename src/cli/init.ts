import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_CONFIG_PATHS } from "../config/defaults.ts";
import { type ConfigFile, configIn } from "../config/file.ts";
import { loadSettings } from "../config/load.ts";
import { linesOnShared } from "../init/config.ts";
import { init, initAgent } from "../init/init.ts";
import { survey } from "../init/layouts.ts";
import { isValidUses } from "../init/uses.ts";
import { forLog } from "../report/escape.ts";
import { InputError } from "../util/errors.ts";
import { keysOf, type Runtime } from "./runtime.ts";
import { openScope } from "./scope.ts";
import { readerIn } from "./shared-config.ts";

export interface InitFlags {
  repo: string;
  model?: string[];
  baseUrl?: string;
  uses: string;
  oidc?: boolean;
  forks?: boolean;
  agent?: boolean;
  force?: boolean;
}

export async function runInit(flags: InitFlags, runtime: Runtime): Promise<void> {
  if (!isValidUses(flags.uses))
    throw new InputError(`--uses cannot be "${flags.uses}". Write OWNER/REPOSITORY@REF.`);
  if (flags.agent && (flags.forks || flags.oidc || flags.model || flags.baseUrl))
    throw new InputError(
      "--agent writes no workflow, so it takes no --forks, --oidc, --model or --base-url. Run init twice.",
    );
  const scope = await openScope(flags, runtime);
  const { checkout, configTree: tree } = scope;
  if (!checkout.workTree)
    throw new InputError("A bare repository has nowhere to put a workflow. Run this in a clone.");
  const factsOnly = flags.model?.join().toLowerCase() === "none";
  const overrides = { model: factsOnly ? undefined : flags.model, "base-url": flags.baseUrl };
  const config = (await configIn(tree, DEFAULT_CONFIG_PATHS)) ?? configOnDisk(checkout.workTree);
  const settings = await loadSettings(config, overrides, (key) => `--${key}`, readerIn(scope));
  const lines = (flags.agent ? initAgent : init)({
    ...flags,
    root: checkout.workTree,
    ...(await survey(tree)),
    config,
    settings,
    factsOnly,
    keys: keysOf(runtime),
  });
  if (!flags.agent) lines.push(...linesOnShared(settings, factsOnly));
  runtime.stdout.write(forLog(`${lines.join("\n")}\n`));
}

/** Finds a config that git ignores, which must not be overwritten either. */
function configOnDisk(root: string): ConfigFile | undefined {
  const path = DEFAULT_CONFIG_PATHS.find((name) =>
    lstatSync(join(root, name), { throwIfNoEntry: false })?.isFile(),
  );
  return path ? { path, bytes: readFileSync(join(root, path)) } : undefined;
}
