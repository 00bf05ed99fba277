// In a file of their own, so that `--help` can show them without loading the loop.
export const DEFAULT_ROUNDS = 3;
export const DEFAULT_MINUTES = 60;

/** The variable that is set for each reviewer that plangate starts, so that `plangate hook` does nothing there. */
export const AS_REVIEWER = "PLANGATE_REVIEWER";
