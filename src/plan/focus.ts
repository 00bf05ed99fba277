import { unique } from "../collections.ts";
import type { Passage } from "./passage.ts";

const MOST_CANDIDATES = 12;

/** Tracks which files the text is about, for line numbers and quotations that name none. */
export class Focus {
  private named: { path: string; passage: Passage }[] = [];

  enter(passage: Passage): void {
    if (!passage.headingLevel) return;
    // A file named under an enclosing heading stays in view; one from a finished section does not.
    const sectionOf = (other: Passage) => (other.headingLevel ? other : other.headings.at(-1));
    this.named = this.named.filter((file) => {
      const section = sectionOf(file.passage);
      return section && section.headingLevel !== 1 && passage.headings.includes(section);
    });
  }

  add(path: string, passage: Passage): void {
    this.named = [...this.named.filter((file) => file.path !== path), { path, passage }].slice(
      -MOST_CANDIDATES,
    );
  }

  /** The most recently named comes first. */
  get candidates(): string[] {
    return unique(this.named.map(({ path }) => path).reverse());
  }
}
