import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../util/errors.ts";
import { Checkout } from "./checkout.ts";
import { errorOf, Git } from "./git.ts";
import { mergeBase } from "./history.ts";
import { Store } from "./store.ts";

interface FetchRequest {
  /** The job's folder, which is empty if the workflow has no checkout step. */
  workspace: string;
  /** The repository's URL, used if no checkout has an origin. */
  url: string;
  /** An HTTP header, sent only to addresses under `origin`. */
  credential: { origin: string; header: string };
  baseBranch: string;
  head: string;
}

/** How many commits each attempt fetches. The last is git's own value for no limit. */
const DEPTHS = [50, 1000, 2 ** 31 - 1];
/** What git says when a server refuses the token, or hides the repository from it. */
const REFUSAL = /authentication failed|could not read username|repository .*not found|error: 40[134]/i;

/** Brings a pull request's commits and its base branch into a scratch store. */
export async function fetchChange(request: FetchRequest): Promise<{ store: Store; base: string }> {
  // Git refuses a checkout that another user owns, as in a container job. A checkout only saves time, so that is no error.
  const hasCheckout = existsSync(join(request.workspace, ".git"));
  const checkout = hasCheckout ? await Checkout.open(request.workspace).catch(() => undefined) : undefined;
  // A partial clone would claim objects that it does not have, and the server would not send them.
  const borrowed = checkout && !(await checkout.isPartialClone()) ? checkout : undefined;
  const store = await Store.create(borrowed);
  const url = (await checkout?.originUrl()) ?? request.url;
  const hasFullHistory = borrowed && !existsSync(borrowed.shallowFile);

  // Unlike reading, fetching needs the user's config: proxies and certificates are set there.
  const git = new Git(checkout?.workTree ?? store.folder, {
    GIT_DIR: store.folder,
    ...credentialEnv(request),
  });
  const refspecs = [`+refs/heads/${request.baseBranch}:refs/base`, `+${request.head}:refs/head`];
  for (const limit of hasFullHistory ? [[]] : DEPTHS.map((depth) => [`--depth=${depth}`])) {
    const quiet = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"];
    const outcome = await git.attempt(["fetch", ...quiet, ...limit, "--", url, ...refspecs]);
    if (outcome.end !== 0) {
      const cause = errorOf(outcome);
      const advice = REFUSAL.test(cause)
        ? `Check that the workflow's permissions have "contents: read"`
        : "Run the job again";
      throw new InputError(`Cannot fetch the pull request: ${cause}. ${advice}.`);
    }
    if (await holdsWholeChange(store)) break;
  }
  return { store, base: await store.git.text(["rev-parse", "refs/base"]) };
}

/** Finding a merge base is not enough: a branch that merged its base may still lack its own older commits. */
async function holdsWholeChange(store: Store): Promise<boolean> {
  const cutOff = store.shallowCommits();
  if (cutOff.size === 0) return true;
  if (!(await mergeBase(store, "refs/base", "refs/head"))) return false;
  const commits = await store.git.text(["rev-list", "refs/base..refs/head"]);
  return !commits.split("\n").some((commit) => cutOff.has(commit));
}

/** Passes the token through the environment, so that it is on no command line and in no file. */
function credentialEnv({ credential }: FetchRequest): Record<string, string> {
  const taken = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  const key = `http.${credential.origin}/.extraheader`;
  return {
    GIT_CONFIG_COUNT: String(taken + 2),
    // An empty value clears a header set elsewhere; GitHub refuses two.
    [`GIT_CONFIG_KEY_${taken}`]: key,
    [`GIT_CONFIG_VALUE_${taken}`]: "",
    [`GIT_CONFIG_KEY_${taken + 1}`]: key,
    [`GIT_CONFIG_VALUE_${taken + 1}`]: credential.header,
  };
}
