// These are in a file of their own, so that `--help` can show them without loading the loop.
export const DEFAULT_ROUNDS = 3;
export const DEFAULT_MINUTES = 60;
