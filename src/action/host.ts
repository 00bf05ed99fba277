import type * as core from "@actions/core";
import type { context } from "@actions/github";
import type { createFetch } from "../forge/transport.ts";
import type { Adapter } from "../models/model.ts";
import type { Clock } from "../util/clock.ts";

/** All that a run takes from outside. src/action.ts passes the real things, and tests pass fakes. */
export interface Host {
  process: Pick<NodeJS.Process, "env" | "cwd" | "once" | "off" | "exit">;
  /** The event, the repository and GitHub's addresses. */
  github: typeof context;
  core: Pick<
    typeof core,
    "getInput" | "setSecret" | "setOutput" | "summary" | "setFailed" | "info" | "notice" | "warning" | "error"
  >;
  fetch: ReturnType<typeof createFetch>;
  clock: Clock;
  /** Lets tests turn off the timers of Octokit's plugins, which do not use `clock`. */
  pluginOptions?: { throttle: object; retry: object };
  /** Replaces the models' SDKs in tests. */
  adapter?: Adapter;
}
