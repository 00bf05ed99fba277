import { context } from "@actions/github";
import { memoize } from "../util/collections.ts";
import { type Client, explained, statusOf } from "./client.ts";
import type { PullRequest } from "./pull-request.ts";

/** Who may decide, and who may spend tokens. */
export class Trust {
  constructor(private readonly client: Client) {}

  /** By real permission: `author_association` hides private members, and says nothing of access. */
  readonly isMaintainer = memoize(async (username: string): Promise<boolean> => {
    try {
      const { data } = await this.client.repos.getCollaboratorPermissionLevel({ ...context.repo, username });
      return data.permission === "write" || data.permission === "admin";
    } catch (error) {
      return statusOf(error) === 404
        ? false
        : explained(`check the access of ${username}`, "contents: read")(error);
    }
  });

  /** An App has no permission level, but one that pushed a branch here was given write access. */
  async maySpend({ author, isByApp, forkOwner }: PullRequest): Promise<boolean> {
    // Whoever owns a fork can push to it, no matter who opened the pull request.
    if (forkOwner !== undefined && forkOwner !== author) return false;
    if (author === undefined || isByApp) return author !== "dependabot[bot]";
    return this.isMaintainer(author);
  }

  /** Who last set a label. Triage access is enough to set one, so its presence proves nothing. */
  async whoSet(label: string, pull: PullRequest): Promise<string | undefined> {
    const events = await this.client
      .paginate(this.client.issues.listEvents, { ...context.repo, issue_number: pull.number, per_page: 100 })
      .catch(explained("learn who set the label", "pull-requests: write"));
    return events.findLast(
      (event) => event.event === "labeled" && "label" in event && event.label.name === label,
    )?.actor?.login;
  }
}
