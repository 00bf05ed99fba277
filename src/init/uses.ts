// The `uses` value of plangate's step. `--help` shows the placeholder, so this file must not import yaml or zod.

/** plangate has no published address, so the user must say where their copy is. */
export const PLACEHOLDER = "OWNER/plangate@main";

/** Accepts OWNER/REPOSITORY@REF, which on Gitea may follow a server's address, or the path of a local action. */
export const isValidUses = (uses: string) =>
  /^(?:(?:https?:\/\/[\w.:-]+\/)?[\w.-]+\/[\w./-]+@[\w./-]+|\.\/[\w./-]*)$/.test(uses);

/** Only Gitea takes an action with a server's address. */
export const isForGitea = (uses: string) => /^https?:/.test(uses);

export const REPLACE_PLACEHOLDER = `Replace "uses: ${PLACEHOLDER}". plangate is not on the Marketplace, so put the GitHub repository that holds your copy of it, and a tag or commit there, as in my-org/plangate@v0.`;
