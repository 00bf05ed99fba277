// Compiling the long expressions of this folder takes several times as long as reading a plan with them.

export interface Pattern {
  test(text: string): boolean;
}

/** Ignores case by lowering the text, as the `i` flag is slow to compile. `source` must be in lower case. */
export function pattern(source: string): Pattern {
  const expression = new RegExp(source);
  return { test: (text) => expression.test(text.toLowerCase()) };
}

/** Puts off compiling `source` until some text matches `cue`, which every match must contain. */
export function patternWith(cue: string, source: string): Pattern {
  const [needed, whole] = [pattern(cue), pattern(source)];
  return { test: (text) => needed.test(text) && whole.test(text) };
}
