export interface Keys {
  anthropic: string | undefined;
  openai: string | undefined;
}

/** The variable that holds a key, and the Action's input. */
export const keyVariableOf = (key: keyof Keys) => `${key.toUpperCase()}_API_KEY`;
export const keyInputOf = (key: keyof Keys) => `${key}-api-key`;

export function keysFrom(read: (vendor: keyof Keys) => string | undefined): Keys {
  return { anthropic: read("anthropic"), openai: read("openai") };
}
