// A plan that is an issue's body goes by `#42` wherever a file's plan has its path.

export const pathOfIssue = (number: number | string) => `#${Number(number)}`;

/** Undefined for a file's path. */
export const issueIn = (path: string) => (/^#\d{1,9}$/.test(path) ? Number(path.slice(1)) : undefined);
