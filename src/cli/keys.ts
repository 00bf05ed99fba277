import { type Keys, keysFrom, keyVariableOf } from "../models/keys.ts";

/** An empty variable is unset. */
export function keysInEnvironment(): Keys {
  return keysFrom((vendor) => process.env[keyVariableOf(vendor)]?.trim() || undefined);
}
