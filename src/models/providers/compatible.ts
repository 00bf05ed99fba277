import { clientOptions, type Provider } from "../provider.ts";

const A_DAY = 86_400_000;

export const compatible: Provider = {
  key: "openai",
  isSelfHosted: true,

  async connect(access) {
    const { OpenAI } = await import("openai");
    const { chatAdapter } = await import("../chat.ts");
    const { apiKey, baseUrl, isUntrusted, env } = access;
    // The SDK adds headers from the user's environment, which an untrusted server must not get.
    const custom = env.OPENAI_CUSTOM_HEADERS?.match(/(?<=^\s*)[^\s:]+(?=\s*:)/gm) ?? [];
    const removed = [
      ...(apiKey ? [] : ["Authorization"]),
      ...(isUntrusted ? ["OpenAI-Organization", "OpenAI-Project", ...custom] : []),
    ];
    return chatAdapter(
      new OpenAI({
        ...clientOptions(access),
        baseURL: baseUrl,
        // The SDK insists on a key, so a keyless server gets a dummy one with its header removed.
        apiKey: apiKey ?? "none",
        defaultHeaders: Object.fromEntries(removed.map((name) => [name, null])),
        // The reply is not streamed, so a slow server is waited for. The time budget ends the wait.
        timeout: A_DAY,
      }),
    );
  },
};
