export interface Keys {
  anthropic: string | undefined;
  openai: string | undefined;
}

/** The names of the environment variable and of the Action's input for a vendor's key. */
export const keyVariableOf = (key: keyof Keys) => `${key.toUpperCase()}_API_KEY`;
export const keyInputOf = (key: keyof Keys) => `${key}-api-key`;

export function keysFrom(read: (vendor: keyof Keys) => string | undefined): Keys {
  return { anthropic: read("anthropic"), openai: read("openai") };
}
