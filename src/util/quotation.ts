import { firstIndex } from "./collections.ts";
import { withoutSpace } from "./text.ts";

/** Finds quotations in a text, whatever their indentation and wrapping. */
export class QuotationFinder {
  private readonly dense: string;
  private readonly lineEnds: number[] = [];

  constructor(lines: string[]) {
    const parts = lines.map(withoutSpace);
    this.dense = parts.join("");
    let length = 0;
    for (const part of parts) {
      length += part.length;
      this.lineEnds.push(length);
    }
  }

  has(quotation: string): boolean {
    return this.dense.includes(withoutSpace(quotation));
  }

  /** The 1-based line range of the occurrence that starts nearest to line `near`. */
  locate(quotation: string, near: number): { start: number; end: number } | undefined {
    const wanted = withoutSpace(quotation);
    if (wanted === "") return undefined;
    const pivot = this.lineEnds[Math.min(near, this.lineEnds.length) - 2] ?? 0;
    const lineAt = (offset: number) => firstIndex(this.lineEnds, (end) => end > offset) + 1;
    return [this.dense.indexOf(wanted, pivot), this.dense.lastIndexOf(wanted, pivot)]
      .filter((offset) => offset >= 0)
      .map((offset) => ({ start: lineAt(offset), end: lineAt(offset + wanted.length - 1) }))
      .sort((a, b) => Math.abs(a.start - near) - Math.abs(b.start - near))[0];
  }
}
