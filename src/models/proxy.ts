// undici's EnvHttpProxyAgent is not used, because it prints a warning, sends loopback requests to the proxy, and
// misses the subdomains of hosts in no_proxy.
import { BlockList, isIP } from "node:net";
import { Agent, type Dispatcher, Pool, ProxyAgent, fetch as undiciFetch } from "undici";
import type { Clock } from "../util/clock.ts";
import { memoize } from "../util/collections.ts";
import type { Variables } from "./provider.ts";

/** The SDKs do not pass the time budget on to their requests for a token. */
const SIGN_IN_TIMEOUT = 30_000;
const LOOPBACK = ["localhost", "127.0.0.0/8", "::1", "0.0.0.0"];

/** The proxy's address, unless `url` is to be reached directly. */
export function proxyFor(url: URL, env: Variables): string | undefined {
  const read = (name: string) => env[name] ?? env[name.toUpperCase()];
  const name = url.protocol === "https:" ? "https_proxy" : "http_proxy";
  const proxy = read(name);
  const direct = [
    ...LOOPBACK,
    ...(read("no_proxy")
      ?.toLowerCase()
      .match(/[^\s,]+/g) ?? []),
  ];
  if (!proxy || direct.some((entry) => covers(entry, url))) return undefined;
  const address = proxy.includes("://") ? proxy : `http://${proxy}`;
  // The message leaves out the value, which may contain a password.
  if (!/^https?:/i.test(address) || !URL.canParse(address))
    throw new Error(
      `${name} is not an HTTP proxy's address. Write http://HOST:PORT, or list ${url.hostname} in no_proxy`,
    );
  return address;
}

/**
 * Whether a no_proxy entry applies to `url`. An entry is `*`, a CIDR range, or a host with an optional port. A host
 * includes its subdomains.
 */
function covers(entry: string, url: URL): boolean {
  const host = url.hostname.replace(/[[\]]/g, "");
  const [, range = "", bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (isIP(range) && Number(bits) <= (isIP(range) === 6 ? 128 : 32)) {
    const type = isIP(range) === 6 ? "ipv6" : "ipv4";
    const ranges = new BlockList();
    ranges.addSubnet(range, Number(bits), type);
    return ranges.check(host, type);
  }
  const [, written = entry, port] = (!isIP(entry) && /^(.+):(\d+)$/.exec(entry)) || [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  return written === "*" || `.${host}`.endsWith(`.${written.replace(/^\*?\.|[[\]]/g, "")}`);
}

/** Turns off undici's five-minute limit on headers, which a slow server may exceed. The time budget ends the wait. */
const factory = (origin: string | URL, options: object) =>
  new Pool(origin, { ...options, headersTimeout: 0 });

export function fetchThroughProxy(env: Variables, clock: Clock): typeof fetch {
  const dispatcherFor = memoize(
    (uri: string | undefined): Dispatcher =>
      // Proxies often allow a tunnel only to port 443, so plain HTTP is forwarded.
      uri ? new ProxyAgent({ uri, factory, proxyTunnel: false }) : new Agent({ factory }),
  );
  return async (input, given) => {
    // undici's fetch does not know Node's own Request, which the AWS SDK passes.
    const { url, init } = input instanceof Request ? await partsOf(input) : { url: input, init: given };
    const dispatcher = dispatcherFor(proxyFor(new URL(url), env));
    const signal = given?.signal ?? clock.timeout(SIGN_IN_TIMEOUT);
    return undiciFetch(url, { ...(init as object), signal, dispatcher }) as unknown as Response;
  };
}

async function partsOf(request: Request) {
  const { url, method, headers } = request;
  return { url, init: { method, headers, body: request.body && (await request.arrayBuffer()) } };
}
