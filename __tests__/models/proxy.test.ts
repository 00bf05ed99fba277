import { expect, test } from "vitest";
import { proxyFor } from "../../src/models/proxy.ts";

const PROXY = "http://proxy.invalid:3128";

test.each([
  ["https://a.example", { https_proxy: PROXY }, PROXY],
  ["https://a.example", { HTTPS_PROXY: "proxy.invalid:3128" }, PROXY],
  ["http://a.example", { http_proxy: PROXY }, PROXY],
  ["http://a.example", { https_proxy: PROXY }, undefined],
  ["https://a.example", {}, undefined],
])("%s with %j goes through %s", (url, env, proxy) => {
  expect(proxyFor(new URL(url), env)).toBe(proxy);
});

test.each([
  ["localhost:11434", "", true],
  ["127.0.0.2", "", true],
  ["[::1]:8000", "", true],
  ["127.example", "", false],
  ["a.example", "*", true],
  ["api.a.example", "b.example, A.example", true],
  ["api.a.example", ".a.example", true],
  ["api.a.example", "*.a.example", true],
  ["data.example", "a.example", false],
  ["a.example", "a.example:443", true],
  ["a.example:8443", "a.example:443", false],
  ["10.1.2.3", "10.0.0.0/8", true],
  ["11.1.2.3", "10.0.0.0/8,10.0.0.0/99", false],
  ["[fd00::1]", "fd00::/8", true],
])("%s with no_proxy %j is direct: %s", (host, list, isDirect) => {
  const proxy = proxyFor(new URL(`https://${host}`), { https_proxy: PROXY, NO_PROXY: list });
  expect(proxy).toBe(isDirect ? undefined : PROXY);
});

test("a proxy of another kind is an error that does not show its password", () => {
  expect(() =>
    proxyFor(new URL("https://a.example"), { https_proxy: "socks5://me:pw@proxy.invalid" }),
  ).toThrow(/^https_proxy is not an HTTP proxy's address[^@]*$/);
});
