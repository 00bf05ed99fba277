import { runAction } from "./github/run.ts";

// Windows would otherwise run a git.exe that the pull request has put in the checkout.
process.env.NoDefaultCurrentDirectoryInExePath = "1";

// Node ends with 0 if a promise never settles.
const fail = () => process.exit(1);
process.once("beforeExit", fail);
void runAction().then(() => process.off("beforeExit", fail));
