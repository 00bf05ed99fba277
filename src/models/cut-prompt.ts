// Ollama cuts a prompt to its context, or drops the oldest messages, and answers as if it had read them all.
import type { OpenAI } from "openai";

/** No model's context is this small, so a lower count is a placeholder or covers only the uncached tokens. */
const SMALLEST_CONTEXT = 1024;
/** A router may pass each request to a different server, and servers count tokens a little differently. */
const TOLERANCE = 0.9;
/** Each match is at least one token: a word, a number, or a few characters of a script with no spaces. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,3}|[\p{L}\p{M}]+|\p{N}+/gu;

type Usage = OpenAI.CompletionUsage & {
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
};

const wordsIn = (text: string) => text.match(WORD)?.length ?? 0;

/**
 * Returns a check for one conversation. Given the text that a request added and the reply's usage, the check returns
 * an error message if the server counted fewer tokens than it must have been sent.
 */
export function watchForCuts(preamble: string) {
  let least = wordsIn(preamble);
  let isFirst = true;
  return (added: string, usage: Usage | undefined): string | undefined => {
    const counted = usage?.prompt_tokens ?? 0;
    // Some servers leave cached tokens out of the count. Adding them twice can only hide a cut.
    const details = usage?.prompt_tokens_details;
    const cached =
      (details?.cached_tokens || usage?.cache_read_input_tokens || 0) +
      (details?.cache_write_tokens || usage?.cache_creation_input_tokens || 0);
    least += wordsIn(added);
    const needed = least;
    // Only the first count is a safe lower bound. Later ones include reasoning, which a server may drop again.
    if (isFirst) least = Math.max(least, counted);
    isFirst = false;
    return counted >= SMALLEST_CONTEXT && counted + cached < TOLERANCE * needed
      ? `the server read only ${counted} tokens of a prompt of at least ${needed}. Raise its context length: for Ollama, OLLAMA_CONTEXT_LENGTH or the model's num_ctx`
      : undefined;
  };
}
