// Runs the background jobs, twelve at a time.
export const POOL_SIZE = 12;
