import { type Client, pagesOf, type Repository } from "./client.ts";

/** Gitea's default maximum page size. A server may allow less. */
export const PAGE = 50;

export type GiteaApi = ReturnType<typeof giteaApi>;

/** Reads one repository's API. A `path` starts after /repos/OWNER/NAME, and may have {parameters}. */
export function giteaApi(client: Client, repo: Repository) {
  const request = (method: string, path: string, parameters: object = {}) =>
    client.request<string>(`${method} /repos/{owner}/{repo}${path}`, { ...repo, ...parameters });

  return {
    request,
    get: async <Value>(path: string, parameters?: object): Promise<Value> =>
      (await request("GET", path, parameters)).data,
    async all<Item>(path: string, parameters?: object): Promise<Item[]> {
      const all: Item[] = [];
      const read = (page: number) => request("GET", path, { ...parameters, limit: PAGE, page });
      for await (const items of pagesOf<Item>(read, true)) all.push(...items);
      return all;
    },
  };
}
