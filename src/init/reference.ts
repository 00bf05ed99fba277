/** Stands in the workflow until someone says where plangate is: it has no listing, and so no address of its own. */
export const PLACEHOLDER = "OWNER/plangate@main";

/** Of an action in a repository, or in this one. */
export const isReference = (uses: string) => /^(?:[\w.-]+\/[\w./-]+@[\w./-]+|\.\/[\w./-]*)$/.test(uses);

export const REPLACE_PLACEHOLDER = `Replace "uses: ${PLACEHOLDER}". plangate is not on the Marketplace, so put the GitHub repository that holds your copy of it, and a tag or commit there, as in my-org/plangate@v0.`;
