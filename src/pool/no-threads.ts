import type { Recruit } from "./job.js";

/** Outside Node, the calling thread does every task. */
export const recruit: Recruit = () => undefined;
