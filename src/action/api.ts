import type { ConfigFile } from "../config/file.ts";
import {
  type Connection,
  createClient,
  createPlainClient,
  isGitea,
  LONGEST_WAIT_SECONDS,
} from "../forge/client.ts";
import { headersOf, isDenied } from "../forge/errors.ts";
import { gitea } from "../forge/gitea.ts";
import { gitHub, type Site } from "../forge/github.ts";
import type { Host } from "./host.ts";

export type Apis = ReturnType<typeof createApis>;
/** The code host's API, together with this job's name, event and clock. */
export type Api = Apis["api"];

export function createApis({ github, clock }: Host, connection: Connection, site: Site, name: string) {
  const forge = isGitea(connection.apiUrl) ? gitea : gitHub;
  const job = { jobName: name, event: github.payload, clock };
  return {
    api: { ...forge(createClient(connection), site), ...job },
    /** The same API without retries or throttling. */
    plainApi: { ...forge(createPlainClient(connection), site), ...job },
  };
}

/** Tries a call that is safe to repeat on the faster plain API first, and with retries if that fails. */
export function tryPlainFirst<T>({ plainApi, api }: Apis, call: (api: Api) => Promise<T>) {
  return call(plainApi).catch(async (error: unknown) => {
    const seconds = Number(headersOf(error)["retry-after"]) || 0;
    if (isDenied(error) || seconds > LONGEST_WAIT_SECONDS) throw error;
    await api.clock.sleep(1000 * seconds);
    return call(api);
  });
}

/** Reads a config through the API, which needs no git fetch. */
export async function readConfig(api: Api, path: string, ref: string): Promise<ConfigFile | undefined> {
  const bytes = await api.file(path, ref);
  return bytes && { path, bytes };
}
