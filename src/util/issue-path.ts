// A plan in the body of an issue has no file, so `#42` takes the place of its path.

export const pathOfIssue = (number: number | string) => `#${Number(number)}`;

/** The issue's number, or undefined if the path is a file's. */
export const issueIn = (path: string) => (/^#\d{1,9}$/.test(path) ? Number(path.slice(1)) : undefined);
