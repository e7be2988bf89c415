import type { StartWorkers } from "./job.js";

/** Outside Node, the calling thread does every task. */
export const startWorkers: StartWorkers = () => undefined;
