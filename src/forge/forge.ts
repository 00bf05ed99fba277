// All that the Action needs of a code host, for one repository. A failed call throws the client's error as it is.

export interface Forge {
  /** The URL of a line in a file's source view. */
  lineUrl(commit: string, path: string, line: number): string;
  /** Returns the authors that are this token's account. Throws if the host does not tell. */
  ownAmong(authors: string[]): Promise<string[]>;
  /** Whether a fork's job, which can set no status, can still edit what this token wrote. */
  forksCanEdit(): Promise<boolean>;
  hasWriteAccess(login: string): Promise<boolean>;
  /** Undefined if there is no such file. */
  file(path: string, ref: string): Promise<Uint8Array | undefined>;
  /** Newest first. */
  commitsTouching(tip: string, path: string): Promise<string[]>;

  pull(number: number): Promise<Pull>;
  /** A host may narrow the list to those from `branch`, written as OWNER:NAME. */
  openPulls(branch?: string): Promise<Pick<Pull, "number" | "head" | "headBranch" | "headRepository">[]>;
  /** The merged pull requests that contain a commit. */
  pullsThatMerged(commit: string): Promise<Pick<Pull, "number" | "description">[]>;
  changedFiles(pull: number): Promise<ChangedFile[]>;
  /** The pull request's commits, or undefined if they do not fit in one page. */
  fewCommits(pull: number): Promise<{ sha: string; message: string }[] | undefined>;
  /** Who last set a label. Setting one takes less than write access, so the person must be checked. */
  whoSetLabel(pull: number, label: string): Promise<string | undefined>;
  issue(number: number): Promise<Issue>;

  /** Oldest first. */
  comments(pull: number): Promise<Comment[]>;
  /** Returns the comment's URL. The call is never retried, as that could post the comment twice. */
  createComment(pull: number, body: string): Promise<string>;
  updateComment(id: number, body: string): Promise<unknown>;
  deleteComment(id: number): Promise<unknown>;
  react(comment: number, reaction: Reaction): Promise<unknown>;

  /** Newest first. */
  statuses(commit: string): Promise<(CommitStatus & { createdAt: string })[]>;
  setStatus(commit: string, status: CommitStatus): Promise<unknown>;

  /** The first comment of each thread on the diff. A host may omit other authors' and include plangate's replies. */
  reviewComments(pull: number): Promise<ReviewComment[]>;
  /** For each changed file, the head's lines that the diff shows, by number. */
  linesInDiff(pull: number): Promise<Map<string, Map<number, string>>>;
  /** Never retried. With no `line`, the comment is on the whole file, or as close to that as the host allows. */
  createReviewComment(pull: number, commit: string, comment: NewReviewComment): Promise<unknown>;
  updateReviewComment(id: number, body: string): Promise<unknown>;
  deleteReviewComment(pull: number, comment: ReviewComment): Promise<unknown>;
}

export interface Pull {
  number: number;
  head: string;
  headBranch: string;
  /** As OWNER/NAME. Absent if that fork has been deleted. */
  headRepository?: string;
  baseBranch: string;
  baseRepository?: string;
  isClosed: boolean;
  author?: string;
  isByApp: boolean;
  labels: string[];
  description: string;
  updatedAt: string;
  size: { files: number; hasComments: boolean };
}

export interface ChangedFile {
  path: string;
  /** The old path of a renamed file. */
  from?: string;
  isNew: boolean;
}

export interface Issue {
  body: string;
  author?: string;
  createdAt: string;
  updatedAt: string;
  comments: number;
  isPull: boolean;
  /** Whether the issue was transferred to another repository. */
  hasMoved: boolean;
}

export interface Comment {
  id: number;
  body: string;
  author: string;
  isBot: boolean;
  createdAt: string;
  url: string;
}

type Reaction = "eyes" | "+1" | "confused";

export interface CommitStatus {
  name: string;
  state: "success" | "failure" | "error" | "pending";
  description: string;
  url?: string;
}

interface NewReviewComment {
  body: string;
  path: string;
  line?: number;
}

/** `line` is absent for a comment on a whole file, and may be absent once the line has changed. */
export interface ReviewComment extends NewReviewComment {
  id: number;
  /** The id of the comment's review, on a host that can delete only whole reviews. */
  review?: number;
  author: string;
  hasReplies: boolean;
}
