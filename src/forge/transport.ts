import { text } from "node:stream/consumers";
import { HttpClient } from "@actions/http-client";
import type { HttpRequest } from "./client.ts";

/**
 * The part of `fetch` that Octokit uses, built on the Actions toolkit's client, which honours the runner's proxy.
 * Loading the real `fetch` would take about a quarter of a run with no plan.
 */
export function createFetch() {
  const client = new HttpClient("plangate", [], { keepAlive: true });
  return async (url: string, { method, headers, body }: HttpRequest) => {
    const { message } = await client.request(method, url, body ?? null, headers);
    const content = await text(message);
    return {
      url,
      status: message.statusCode,
      statusText: message.statusMessage,
      headers: new Map(Object.entries(message.headers).map(([name, value]) => [name, String(value)])),
      text: async () => content,
      arrayBuffer: async () => new TextEncoder().encode(content).buffer,
    };
  };
}
