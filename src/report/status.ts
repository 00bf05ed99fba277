import { clip } from "../text.ts";
import type { Result } from "../verdict/result.ts";
import { oneLine } from "./escape.ts";
import { reasonFor, verdictLabel } from "./wording.ts";

const MAX_LENGTH = 140;

export function renderStatus(result: Result): string {
  const text = oneLine(`${verdictLabel(result.verdict, result.reviews)}: ${reasonFor(result)}`);
  // GitHub refuses a description with characters of four bytes, such as emoji.
  return clip(text.replace(/[\u{10000}-\u{10ffff}`]/gu, ""), MAX_LENGTH);
}
