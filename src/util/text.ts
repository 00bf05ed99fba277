import { createHash } from "node:crypto";

/** UTF-8 bytes as text, without a byte order mark and with `\n` line ends. */
export function decode(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
}

/** Uses git's own test, a NUL in the first 8000 bytes. A later NUL may be a stray pasted character. */
export function looksBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

export function splitLines(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

export function wordList(text: string): string[] {
  return text.trim().split(/\s+/);
}

export function numbered(lines: string[], first = 1): string {
  return lines.map((line, index) => `${first + index}| ${line}`).join("\n");
}

/** Keeps the entries that fit in `characters` together. After one that does not fit, later ones are still tried. */
export function entriesThatFit(entries: string[], characters: number): string[] {
  let room = characters;
  return entries.filter((entry) => {
    const fits = entry.length < room;
    if (fits) room -= entry.length + 1;
    return fits;
  });
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Keeps at most `most` rows, and adds one made by `rest` that says how many were left out. */
export function truncated<Row>(rows: Row[], most: number, rest: (amount: number) => Row): Row[] {
  return rows.length > most ? [...rows.slice(0, most), rest(rows.length - most)] : rows;
}

export function withoutSpace(text: string): string {
  return text.replace(/\s+/g, "");
}

/** Avoids `toLocaleString` where it can: the first call costs half of Node's start-up time. */
export function formatNumber(amount: number): string {
  return amount < 1000 ? String(amount) : amount.toLocaleString("en-US");
}

export function count(amount: number, noun: string): string {
  return `${formatNumber(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

export function digest(text: string, length = 22): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, length);
}
