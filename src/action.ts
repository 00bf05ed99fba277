import {
  error,
  getInput,
  info,
  notice,
  setFailed,
  setOutput,
  setSecret,
  summary,
  warning,
} from "@actions/core";
import { context } from "@actions/github";
import { runAction } from "./action/run.ts";
import { createFetch } from "./forge/transport.ts";
import { SYSTEM_CLOCK } from "./util/clock.ts";

// Windows would otherwise run a git.exe that the pull request has put in the checkout.
process.env.NoDefaultCurrentDirectoryInExePath = "1";

// If a promise never resolves, Node exits with 0, which would look like a pass.
const fail = () => process.exit(1);
process.once("beforeExit", fail);
void runAction({
  process,
  github: context,
  core: { getInput, setSecret, setOutput, setFailed, info, notice, warning, error, summary },
  fetch: createFetch(),
  clock: SYSTEM_CLOCK,
}).then(() => process.off("beforeExit", fail));
