import { unique } from "../util/collections.ts";
import type { Passage } from "./passage.ts";

const MAX_FILES = 12;

interface NamedFile {
  path: string;
  passage: Passage;
  /** The text works on it, rather than mentioning it in passing. */
  isTopic: boolean;
}

/** Tracks which files the text is about, for line numbers and quotations that name no file. */
export class Focus {
  /** The latest first. */
  private files: NamedFile[] = [];

  enter(passage: Passage): void {
    if (!passage.headingLevel) return;
    // A new heading drops the files of finished sections, and keeps those of enclosing ones.
    this.files = this.files.filter((file) => {
      const section = file.passage.headingLevel ? file.passage : file.passage.headings.at(-1);
      return section && section.headingLevel !== 1 && passage.headings.includes(section);
    });
  }

  add(path: string, passage: Passage, isTopic: boolean): void {
    const known = this.files.find((file) => file.path === path);
    const others = this.files.filter((file) => file !== known);
    const latest = { path, passage, isTopic: isTopic || known?.isTopic === true };
    this.files = [latest, ...others].slice(0, MAX_FILES);
  }

  /** The files in focus, likeliest first; none if all were only mentioned in passing. */
  get candidates(): string[] {
    const topics = this.files.filter(({ isTopic }) => isTopic);
    return topics.length > 0 ? unique([...topics, ...this.files]).map(({ path }) => path) : [];
  }
}
