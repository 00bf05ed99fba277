// An issue's author can edit it without write access. So the body that was first reviewed stays the plan, until someone
// with write access asks for a review after the edit.
import type { IssueReader } from "../change/implementation/job.ts";
import { httpStatusOf, lacksPermission, rethrowExplained } from "../forge/errors.ts";
import type { Issue } from "../forge/forge.ts";
import type { IssuePlan } from "../ledger/schema.ts";
import { planDigestOf } from "../plan/edits.ts";
import { count, digest } from "../util/text.ts";
import type { Api } from "./api.ts";
import { commandsAfter } from "./commands/queue.ts";
import type { ActionContext } from "./context.ts";
import { hadLostReview } from "./lost-reviews.ts";
import type { Snapshot } from "./read.ts";
import { type Policy, whyNotWaive } from "./waivers.ts";

/** Each issue costs an API call, and anyone can write a description that names thousands. */
const MAX_ISSUES = 10;

export class IssuePlans {
  readonly notices: string[] = [];
  private readonly versions: Map<number, IssuePlan>;
  private readonly asked = new Map<number, ReturnType<IssueReader>>();

  constructor(
    private readonly stored: IssuePlan[] | undefined,
    private readonly snapshot: Snapshot,
    private readonly policy: Policy,
    private readonly context: ActionContext,
    private readonly isLedgerDamaged: boolean,
  ) {
    this.versions = new Map(stored?.map((issue) => [issue.number, issue]));
  }

  /**
   * Includes issues that are no longer named. Otherwise removing and restoring the `Plan:` line would accept an edit.
   */
  get toStore(): IssuePlan[] | undefined {
    return this.versions.size > 0 ? [...this.versions.values()] : undefined;
  }

  /** Whether this run uses a version of an issue that the ledger does not have yet. */
  get hasNew(): boolean {
    return [...this.versions.values()].some(
      ({ digest }) => !this.stored?.some((old) => old.digest === digest),
    );
  }

  readonly read: IssueReader = (number) => {
    if (!this.asked.has(number) && this.asked.size >= MAX_ISSUES)
      return Promise.resolve({ refusal: `at most ${MAX_ISSUES} issues are read as plans. Split the change` });
    const plan = this.asked.get(number) ?? this.planIn(number);
    this.asked.set(number, plan);
    return plan;
  };

  private async planIn(number: number): ReturnType<IssueReader> {
    const name = `issue #${number}`;
    const known = this.versions.get(number);
    const issue = await readIssue(this.context.api, number);
    if (issue === "denied") {
      const advice = 'Add "issues: read" to the workflow\'s permissions';
      if (known?.body === undefined) return { refusal: `the token cannot read ${name}. ${advice}` };
      this.notices.push(`The token cannot read ${name}, so its stored body was used. ${advice}.`);
      return { body: known.body };
    }
    if ("absence" in issue)
      return {
        refusal: `#${number} ${issue.absence}. In the description, name the right plan or write \`Plan: none\``,
      };

    const { body, comments, createdAt, author } = issue;
    const whyNot = () => whyNotWaive(author, this.snapshot.pull, this.policy, this.context);
    const details = { comments, createdAt, author: { name: author ?? name, whyNotWaive: whyNot } };
    if (comments > 0)
      this.notices.push(
        `Only the body of ${name} is read as the plan, and not its ${count(comments, "comment")}. If the plan is in a comment, move it to the body.`,
      );
    if (!known && body.trim() === "") return { refusal: `${name} is empty. Write the plan in its body` };
    const isAsReviewed = known ? known.digest === digest(body) : !(await this.mayHaveBeenReviewed());
    const acceptedBy = isAsReviewed ? known?.acceptedBy : await this.whoAskedAfter(issue.updatedAt);
    if (isAsReviewed || acceptedBy) {
      this.versions.set(number, { number, digest: digest(body), body, acceptedBy });
      if (acceptedBy)
        this.notices.push(`The plan is ${name} as it was when ${acceptedBy} asked for a review.`);
      return { body, ...details };
    }
    if (!known?.digest) {
      this.versions.set(number, { number, digest: "" });
      return { refusal: `the record of ${name} as it was first reviewed is lost, so ${this.howToAccept}` };
    }
    if (known.body === undefined)
      return {
        refusal: `${name} was edited, and its reviewed version was too long to store, so ${this.howToAccept}`,
      };
    // The plan digest ignores ticked checkboxes, so they cause no notice.
    if (planDigestOf(Buffer.from(known.body)) !== planDigestOf(Buffer.from(body)))
      this.notices.push(
        `The plan in ${name} was edited, and the code is still checked against the version that was reviewed. For the edit to count, ${this.howToAccept}.`,
      );
    return { body: known.body, ...details };
  }

  private get howToAccept(): string {
    const other = this.policy.waivers === "anyone" ? "" : ", other than the author,";
    return `someone with write access${other} must read it and comment \`/review-plan\``;
  }

  private async mayHaveBeenReviewed(): Promise<boolean> {
    return this.isLedgerDamaged || hadLostReview(this.snapshot, this.context);
  }

  /** Who asked for a review after the issue's last update, and so could have seen the edit. */
  private async whoAskedAfter(updatedAt: string): Promise<string | undefined> {
    for (const { author, createdAt, commands } of commandsAfter(0, this.snapshot.thread)) {
      const isRequest = commands.some(
        (it) => (it.kind === "review" || it.kind === "accept") && it.plans.length === 0,
      );
      const isLater = Date.parse(createdAt) > Date.parse(updatedAt);
      if (isRequest && isLater && !(await whyNotWaive(author, this.snapshot.pull, this.policy, this.context)))
        return author;
    }
    return undefined;
  }
}

async function readIssue(api: Api, number: number): Promise<Issue | { absence: string } | "denied"> {
  try {
    const issue = await api.issue(number);
    if (issue.isPull) return { absence: "is a pull request, not an issue" };
    return issue.hasMoved ? { absence: "has moved to another repository" } : issue;
  } catch (error) {
    const status = httpStatusOf(error);
    if (status === 404 || status === 410) return { absence: "does not exist" };
    return lacksPermission(error) ? "denied" : rethrowExplained(`read issue #${number}`)(error);
  }
}
