import { causesOf, InputError, messageOf } from "../util/errors.ts";
import { clip } from "../util/text.ts";

interface Failure {
  request?: { url: string };
  response?: { headers: Record<string, string | undefined> };
}

export function httpStatusOf(error: unknown) {
  return error instanceof Error && "status" in error && typeof error.status === "number"
    ? error.status
    : undefined;
}

export function ignoreNotFound(error: unknown): undefined {
  if (httpStatusOf(error) !== 404) throw error;
}

/** Empty if the server did not answer. */
export const headersOf = (error: unknown) => (error as Failure).response?.headers ?? {};

export const isRateLimited = (error: unknown) =>
  httpStatusOf(error) === 429 || /rate limit/i.test(messageOf(error));

/** Whether the token is not allowed to make this call, so that retrying is pointless. */
export function isDenied(error: unknown): boolean {
  const status = httpStatusOf(error);
  return (status === 403 || status === 404) && !isRateLimited(error);
}

export function ignoreDenied(error: unknown): undefined {
  if (!isDenied(error)) throw error;
}

/** Narrower than `isDenied`: GitHub also answers 403 for a locked conversation or a blocked IP address. */
export const lacksPermission = (error: unknown) =>
  httpStatusOf(error) === 403 && /not accessible by/i.test(messageOf(error));

/** Why a call failed, as a clause. */
export function causeOf(error: unknown): string {
  const status = httpStatusOf(error);
  // Octokit adds the address of GitHub's docs, and a proxy's answer can be a whole page.
  const said = clip(messageOf(error).replace(/ - https?:\S+$/, ""), 200).replace(/\.$/, "");
  if (!status) return said;
  const { request: { url = "" } = {}, response } = error as Failure;
  const address = URL.canParse(url) ? new URL(url) : undefined;
  // Octokit gives a failed connection the status 500.
  if (!response)
    return `${address?.host ?? "the server"} could not be reached (${causesOf(error).at(-1)?.message})`;
  if (isRateLimited(error)) {
    const { "x-ratelimit-remaining": left, "x-ratelimit-reset": reset } = response.headers;
    const end = left === "0" && Number(reset) ? ` until ${new Date(1000 * Number(reset)).toISOString()}` : "";
    return `the rate limit is used up${end}`;
  }
  if (status === 401) return "the token is missing, wrong or expired";
  if (status === 404) return `the server has no ${address?.pathname}, or does not show it to this token`;
  return `the server answered ${status} (${said})`;
}

/** Whether the same call may work later. */
export const isTemporary = (error: unknown) => (httpStatusOf(error) ?? 0) >= 500 || isRateLimited(error);

/** Explains a failed call in one line. `permission` is what the workflow must grant for that call. */
export function explainFailure(error: unknown, doing: string, permission = "pull-requests: write"): string {
  if (error instanceof InputError) return error.message;
  const forks = permission.endsWith("write") ? " A fork's run is always read-only." : "";
  if (lacksPermission(error))
    return `The token cannot ${doing}. Add "${permission}" to the workflow's permissions.${forks}`;
  const cause = causeOf(error);
  // This is Gitea's message. Its workflows have no `permissions` to add.
  const isReadOnly = cause.includes("permission to write");
  return `Could not ${doing}: ${cause}.${isTemporary(error) ? " Run the job again." : isReadOnly ? forks : ""}`;
}

/** A `catch` handler for a call that the run cannot do without. */
export const rethrowExplained = (doing: string, permission?: string) => (error: unknown) => {
  throw new InputError(explainFailure(error, doing, permission));
};
