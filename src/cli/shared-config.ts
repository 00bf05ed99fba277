import type { SharedReader } from "../config/shared.ts";
import type { Client } from "../forge/client.ts";
import { sharedReader } from "../forge/shared-config.ts";
import { memoize } from "../util/collections.ts";
import type { Scope } from "./scope.ts";

const ADVICE = "Set GH_TOKEN to a token that can read it, such as that of `gh auth token`.";
const OFFLINE = "Try again later, or give --config a copy of it.";

/** An agent may be waiting on the hook, so a read gives up soon and is not repeated. */
const SECONDS_TO_ANSWER = 10;

async function connect({ runtime, checkout }: Scope, withToken: boolean): Promise<Client> {
  const { connectionOf } = await import("./connection.ts");
  const { createPlainClient } = await import("../forge/client.ts");
  const connection = connectionOf(runtime, await checkout.originUrl(), SECONDS_TO_ANSWER);
  return createPlainClient(withToken ? connection : { ...connection, token: undefined });
}

/** The reader of shared configs. A run has one, so that no file is fetched twice. */
export const readerIn = memoize(
  (scope: Scope): SharedReader => sharedReader(() => connect(scope, true), ADVICE, OFFLINE),
);

/** A reader with no token, which can see only public repositories. */
export const publicReaderIn = (scope: Scope) => sharedReader(() => connect(scope, false), ADVICE);
