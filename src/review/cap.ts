export const MAX_MODEL_REVIEWS = 20;
export const OVER_CAP = `a run has a model review at most ${MAX_MODEL_REVIEWS} plans. Split the change`;
