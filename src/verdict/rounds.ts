// The Action, the hook, the loop and `revise` all count their rounds here.

/** The number of failed rounds in a row. An unfinished review, or one of unchanged content, is not a round. */
export function roundsAfter(
  before: number,
  { isRound, hasPassed = false }: { isRound: boolean; hasPassed?: boolean },
) {
  return hasPassed ? 0 : before + Number(isRound);
}

/** At the cap a person decides. Running out of rounds never approves. */
export const isAtCap = (rounds: number, cap: number) => rounds >= cap;
