export interface Keys {
  anthropic: string | undefined;
  openai: string | undefined;
}

/** A compatible server takes OpenAI's key. */
export const keyNameOf = (provider: string | undefined): keyof Keys =>
  provider === "anthropic" ? "anthropic" : "openai";

/** The variable that holds a provider's key, and the Action's input. */
export const keyVariableOf = (provider: string) => `${keyNameOf(provider).toUpperCase()}_API_KEY`;
export const keyInputOf = (provider: string) => `${keyNameOf(provider)}-api-key`;

export function keysFrom(read: (vendor: keyof Keys) => string | undefined): Keys {
  return { anthropic: read("anthropic"), openai: read("openai") };
}
