const MOST_FALSE_STARTS = 200;

/**
 * The one answer in what an agent printed: bare, among prose, in a code block, or as the `result` of an envelope.
 * With two that differ, or one that is broken, there is none: a draft must never pass for "no findings".
 */
export function answerIn(stdout: string, keys: string[]): string | undefined {
  const whole = parsed(stdout.trim().replace(/^```\w*\s|\s```$/g, ""));
  if (Array.isArray(whole) && keys.length === 1) return JSON.stringify({ [keys[0] ?? ""]: whole });

  const answers = new Set<string | undefined>();
  const opening = /\{\s*"/g;
  let falseStarts = 0;
  for (let match = opening.exec(stdout); match; match = opening.exec(stdout)) {
    const text = balancedFrom(stdout, match.index);
    const value = parsed(text);
    if (!(value instanceof Object)) {
      if (keys.some((key) => text.includes(`"${key}"`)) || ++falseStarts > MOST_FALSE_STARTS)
        return undefined;
      continue;
    }
    opening.lastIndex = match.index + text.length;
    if ("is_error" in value && value.is_error) return undefined;
    if (keys.some((key) => key in value)) answers.add(JSON.stringify(value));
    else if ("result" in value && typeof value.result === "string") answers.add(answerIn(value.result, keys));
  }
  return answers.size === 1 ? [...answers][0] : undefined;
}

/** Up to the brace that closes the one at `start`, or else to the end. */
function balancedFrom(text: string, start: number): string {
  const token = /\\.|["{}]/gs;
  token.lastIndex = start;
  let [depth, isInString] = [0, false];
  for (let match = token.exec(text); match; match = token.exec(text)) {
    if (match[0] === '"') isInString = !isInString;
    else if (!isInString && match[0] === "{") depth++;
    else if (!isInString && match[0] === "}" && --depth === 0) return text.slice(start, token.lastIndex);
  }
  return text.slice(start);
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
