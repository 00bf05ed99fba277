// Picks plangate's reports out of a repository's comments.
import { causeOf, httpStatusOf } from "../forge/errors.ts";
import type { Listing } from "../forge/listing.ts";
import { MARKER_START } from "../forge/markers.ts";
import { type CountedComment, readComment } from "./comment.ts";
import type { Period } from "./scope.ts";

/** Matches a report's marker, but not a reply's. The group is the job's name. */
const REPORT_MARKER = new RegExp(`^${MARKER_START}:(\\S*) -->`);

/** Something that could not be read. With no `pull`, it is a repository, or an owner's list of repositories. */
export interface Unread {
  repository: string;
  pull?: number;
  reason: string;
}

export interface Collected {
  repository: string;
  comments: (CountedComment & { pull: number })[];
  unread: Unread[];
  /** The author of each comment that has plangate's marker but was written under another login. */
  otherAuthors: string[];
  /** How many of plangate's comments were created before the period, and rewritten since its start. */
  earlier: number;
}

/** Never throws, so that what was read before a failure still counts. */
export async function collect(
  listing: Listing,
  repository: string,
  { since, until = Number.POSITIVE_INFINITY }: Period,
  logins: string[],
): Promise<Collected> {
  const found: Collected = { repository, comments: [], unread: [], otherAuthors: [], earlier: 0 };
  const jobs = new Set<string>();
  let hasBegun = false;
  try {
    for await (const { pull, author, body, createdAt } of listing.commentsIn(repository, since)) {
      hasBegun = true;
      if (createdAt >= until) break;
      const [, job] = REPORT_MARKER.exec(body) ?? [];
      if (job === undefined) continue;
      if (!logins.some((login) => login.toLowerCase() === author.toLowerCase())) {
        if (createdAt >= since) found.otherAuthors.push(author);
        continue;
      }
      // Two concurrent first runs can each write a comment. The Action keeps the older one.
      if (jobs.has(`${pull} ${job}`)) continue;
      jobs.add(`${pull} ${job}`);
      if (createdAt < since) {
        found.earlier++;
        continue;
      }
      const read = readComment(body);
      if ("unread" in read) found.unread.push({ repository, pull, reason: read.unread });
      else found.comments.push({ ...read, pull });
    }
  } catch (error) {
    found.unread.push({
      repository,
      reason: `${hasBegun ? "read only in part, as " : ""}${reasonFor(error)}`,
    });
  }
  return found;
}

export const reasonFor = (error: unknown) =>
  httpStatusOf(error) === 404 ? "it does not exist, or the token may not see it" : causeOf(error);
