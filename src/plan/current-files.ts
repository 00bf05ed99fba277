import type { Passage } from "./passage.ts";

const MAX_FILES = 12;

/** Tracks which files the text is about, for line numbers and quotations that name no file. */
export class CurrentFiles {
  /** The latest file is first. `isTopic` means that the text works on the file, and does not just mention it. */
  private files: { path: string; section?: Passage; isTopic: boolean }[] = [];

  /** A new heading drops the files of finished sections, and keeps those of enclosing ones. */
  enter({ headingLevel, headings }: Passage): void {
    if (headingLevel)
      this.files = this.files.filter(
        ({ section: it }) => it && it.headingLevel !== 1 && headings.includes(it),
      );
  }

  add(path: string, passage: Passage, isTopic: boolean): void {
    const known = this.files.find((file) => file.path === path);
    const section = passage.headingLevel ? passage : passage.headings.at(-1);
    const latest = { path, section, isTopic: isTopic || known?.isTopic === true };
    this.files = [latest, ...this.files.filter((file) => file !== known)].slice(0, MAX_FILES);
  }

  /** The current files, likeliest first. Empty if all of them were only mentioned in passing. */
  get candidates(): string[] {
    const files = this.files.toSorted((a, b) => Number(b.isTopic) - Number(a.isTopic));
    return files[0]?.isTopic ? files.map(({ path }) => path) : [];
  }
}
