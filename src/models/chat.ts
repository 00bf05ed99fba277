import type { OpenAI } from "openai";
import { watchForCuts } from "./cut-prompt.ts";
import { type Adapter, CUT_SHORT, discardedTurn, type Message, REFUSED, resultsWithText } from "./model.ts";
import { type ErrorBody, ReplyError } from "./retry.ts";

/** OpenRouter puts an error in a reply of status 200, beside the choices or in one. */
type MayFail<T> = T & { error?: ErrorBody | string };

/** The Chat Completions API, as OpenAI-compatible servers implement it. */
export const chatAdapter =
  (client: OpenAI): Adapter =>
  ({ model, effort }, system, tools) => {
    let history: OpenAI.ChatCompletionMessageParam[] = [{ role: "system", content: system }];
    const whyCut = watchForCuts([system, ...tools.map(({ description }) => description)].join("\n"));

    return async (next, signal) => {
      const added = messagesFor(next);
      const messages = [...history, ...added];
      // No output limit is sent, because servers disagree on its name. The reply is not streamed, because that would
      // lose fields which some servers need to get back.
      const reply: MayFail<OpenAI.ChatCompletion> = await client.chat.completions.create(
        {
          model,
          ...(effort && { reasoning_effort: effort }),
          tools: tools.map(({ name, description, schema }) => ({
            type: "function",
            function: { name, description, parameters: schema },
          })),
          messages,
        },
        { signal },
      );
      const choice: MayFail<OpenAI.ChatCompletion.Choice> | undefined = reply.choices?.[0];
      const error = reply.error || choice?.error;
      if (error) throw new ReplyError(typeof error === "string" ? { message: error } : error);
      if (!choice)
        throw new Error("the server's reply is not a chat completion. Check that the base URL ends in /v1");
      if (String(choice.finish_reason) === "error")
        throw new ReplyError({ code: 500, message: "the server ended its reply with an error" });
      const { message } = choice;
      const { usage } = reply;
      const tokens = {
        input: usage?.prompt_tokens ?? 0,
        cacheRead: usage?.prompt_tokens_details?.cached_tokens ?? 0,
        cacheWrite: usage?.prompt_tokens_details?.cache_write_tokens ?? 0,
        output: usage?.completion_tokens ?? 0,
      };
      const cutPrompt = whyCut(added.map(({ content }) => content).join("\n"), usage);
      if (choice.finish_reason === "length" && !cutPrompt) {
        // Some servers want the roles to alternate.
        history = [...messages, { role: "assistant", content: `(${CUT_SHORT})` }];
        return discardedTurn(tokens);
      }
      // A message with neither text nor calls would be refused when it is sent back.
      history = [
        ...messages,
        message.tool_calls?.length
          ? message
          : { ...message, content: message.content ?? "", tool_calls: undefined },
      ];

      return {
        calls: (message.tool_calls ?? [])
          .filter((call) => "function" in call)
          .map((call) => ({ id: call.id, name: call.function.name, arguments: call.function.arguments })),
        tokens,
        failure:
          cutPrompt ?? (message.refusal || choice.finish_reason === "content_filter" ? REFUSED : undefined),
      };
    };
  };

/** Mistral refuses a user message straight after tool results, so the text joins the last result. */
function messagesFor({ results, text }: Message) {
  if (results.length === 0) return [{ role: "user" as const, content: text ?? "" }];
  return resultsWithText({ results, text }).map((result) => ({
    role: "tool" as const,
    tool_call_id: result.callId,
    content: result.text,
  }));
}
