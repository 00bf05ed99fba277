import { isAbsolute, join } from "node:path";

const PLACES = {
  config: ["XDG_CONFIG_HOME", ".config"],
  state: ["XDG_STATE_HOME", ".local/state"],
} as const;

/** The path of a per-user file. A relative XDG folder is ignored, because it would be inside the repository. */
export function userPath(kind: keyof typeof PLACES, name: string, env: NodeJS.ProcessEnv) {
  const [variable, inHome] = PLACES[kind];
  const home = env.HOME || env.USERPROFILE;
  const folder = [env[variable], home && join(home, inHome)].find((path) => path && isAbsolute(path));
  return folder && join(folder, "plangate", name);
}
