import { inflateRawSync } from "node:zlib";

/** The JSON in a comment or a ledger file, read with none of the product's code. */
export function storedIn(text) {
  const [, data] = /plangate-ledger:1:(\S+) -->/.exec(text);
  return JSON.parse(inflateRawSync(Buffer.from(data, "base64")));
}
