import { clip } from "../util/text.ts";
import type { Result } from "../verdict/schema.ts";
import { oneLine } from "./escape.ts";
import { headlineOf } from "./wording.ts";

const MAX_LENGTH = 140;

export function renderStatus(result: Result): string {
  const { label, reason } = headlineOf(result);
  const text = oneLine(`${label}: ${reason}`);
  // GitHub refuses a description with characters of four bytes, such as emoji.
  return clip(text.replace(/[\u{10000}-\u{10ffff}`]/gu, ""), MAX_LENGTH);
}
