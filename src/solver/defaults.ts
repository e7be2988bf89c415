/** The relative gap that a solve proves. */
export const DEFAULT_TOLERANCE = 1e-6;

export const MAX_THREADS = 256;
