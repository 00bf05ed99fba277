/** Starts every plangate comment. With a personal token, nothing else tells them from that person's own. */
export const MARKER_START = "<!-- plangate";

/** The login that a workflow's own token writes as. */
export const WORKFLOW_LOGINS = { github: "github-actions[bot]", gitea: "gitea-actions" };
