import type { Method } from "../method.js";
import { acceleratedGradient } from "./accelerated-gradient.js";
import { activeSet } from "./active-set/index.js";
import { columnWorkingSet } from "./column-working-set.js";
import { dualCoordinates } from "./dual-coordinates.js";
import { interiorPoint } from "./interior-point.js";
import { newton, primalCoordinates, proximalNewton } from "./newton.js";
import { rowSpace } from "./row-space.js";
import { rowWorkingSet } from "./row-working-set.js";

/** In order of preference. The last takes everything, and takes over from one that stalls. */
export const METHODS: readonly Method[] = [
  activeSet,
  dualCoordinates,
  primalCoordinates,
  columnWorkingSet,
  rowSpace,
  newton,
  rowWorkingSet,
  proximalNewton,
  acceleratedGradient,
  interiorPoint,
];
