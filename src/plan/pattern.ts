// Compiling the long expressions of this folder takes several times as long as reading a plan with them.

export interface Pattern {
  test(text: string): boolean;
}

/** In any letter case. `source` is in lower case, which compiles much faster than the `i` flag. */
export function pattern(source: string): Pattern {
  const expression = new RegExp(source);
  return { test: (text) => expression.test(text.toLowerCase()) };
}

/** It is not compiled until some text has the `cue`, which every match must have. */
export function patternWith(cue: string, source: string): Pattern {
  const [needed, whole] = [pattern(cue), pattern(source)];
  return { test: (text) => needed.test(text) && whole.test(text) };
}
