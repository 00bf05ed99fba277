import { context } from "@actions/github";
import { Change } from "../change/change.ts";
import { changedPlans } from "../change/discover.ts";
import { planMatcher } from "../config/globs.ts";
import { configIn, DEFAULT_CONFIG_PATH, resolveSettings } from "../config/settings.ts";
import { InputError } from "../errors.ts";
import { selectModels } from "../models/select.ts";
import { reviewPlans } from "../pipeline.ts";
import { fetchChange } from "../repo/fetch.ts";
import { type FailOn, resultOf } from "../verdict/decide.ts";
import type { Result } from "../verdict/result.ts";
import { type Client, explainFailure } from "./client.ts";
import type { Inputs } from "./inputs.ts";
import { log } from "./runner.ts";

export interface PullRequest {
  number: number;
  head: string;
  baseBranch: string;
}

export function repositoryUrl(): string {
  return `${context.serverUrl}/${context.repo.owner}/${context.repo.repo}`;
}

/** As it is now: the event may be old, or a re-run's. */
export async function readPullRequest(client: Client, number: number): Promise<PullRequest> {
  try {
    const { data } = await client.pulls.get({ ...context.repo, pull_number: number });
    return { number, head: data.head.sha, baseBranch: data.base.ref };
  } catch (error) {
    throw new InputError(explainFailure("read the pull request", "pull-requests: write", error));
  }
}

export async function reviewPullRequest(
  pull: PullRequest,
  inputs: Inputs,
  onPlanFound: () => Promise<unknown>,
): Promise<{ result: Result; failOn: FailOn }> {
  const basic = Buffer.from(`x-access-token:${inputs.token}`).toString("base64");
  const { store, base } = await fetchChange({
    workspace: process.env.GITHUB_WORKSPACE ?? process.cwd(),
    url: `${repositoryUrl()}.git`,
    credential: { origin: context.serverUrl, header: `AUTHORIZATION: basic ${basic}` },
    baseBranch: pull.baseBranch,
    head: pull.head,
  });
  const change = await Change.between(store, base, pull.head);
  const editsConfig = change.files.some(({ path }) => path === inputs.configPath);
  // Otherwise a broken config on the base branch would block the pull request that mends it.
  if (editsConfig && change.files.length === 1) {
    resolveSettings(
      await configIn(store.tree(pull.head), inputs.configPath),
      inputs.overrides,
      describeInput,
    );
    return { result: resultOf([]), failOn: "no-go" };
  }

  const config = await configIn(store.tree(base), inputs.configPath);
  if (!config && !editsConfig && inputs.configPath !== DEFAULT_CONFIG_PATH) {
    throw new InputError(
      `The config ${inputs.configPath} is not on ${pull.baseBranch}. Add it, or correct the "config" input.`,
    );
  }
  const settings = resolveSettings(config, inputs.overrides, describeInput);
  const jobs = await changedPlans(change, planMatcher(settings.plans));
  if (jobs.length === 0) return { result: resultOf([]), failOn: settings["fail-on"] };

  await onPlanFound();
  const result = await reviewPlans(jobs, {
    settings,
    models: selectModels(settings, inputs.credentials),
    progress: log,
  });
  const note = `This pull request edits ${inputs.configPath}. The base branch's settings were used.`;
  if (editsConfig) for (const review of result.reviews) review.notes.push(note);
  return { result, failOn: settings["fail-on"] };
}

const describeInput = (key: string) => `The input "${key}"`;
