import { context } from "@actions/github";
import { Change } from "../change/change.ts";
import { fetchChange } from "../repo/fetch.ts";
import { type PullRequest, repositoryUrl, workspace } from "./pull-request.ts";

export async function changeOf({ head, baseBranch }: PullRequest, token: string): Promise<Change> {
  const basic = Buffer.from(`x-access-token:${token}`).toString("base64");
  const { store, base } = await fetchChange({
    workspace: workspace(),
    url: `${repositoryUrl()}.git`,
    credential: { origin: context.serverUrl, header: `AUTHORIZATION: basic ${basic}` },
    baseBranch,
    head,
  });
  return Change.between(store, base, head);
}
