export const DEFAULT_ROUNDS = 3;
export const DEFAULT_MINUTES = 60;
