import type { Method } from "../method.js";
import { activeSet } from "./active-set/index.js";
import { interiorPoint } from "./interior-point.js";
import { rowWorkingSet } from "./row-working-set.js";

/** In order of preference. The last takes everything, and takes over from one that stalls. */
export const METHODS: readonly Method[] = [activeSet, rowWorkingSet, interiorPoint];
