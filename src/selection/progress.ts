// The state of a fit as a share and a few words, for any progress bar.

import { DEFAULT_TOLERANCE } from "../solver/defaults.js";
import type { Step } from "../tasks/decision/options.js";
import type { FitProgress } from "../tasks/options.js";
import { withCommas } from "../wording.js";

export interface ProgressBar {
  /** `share` runs from 0 to 1. */
  update(share: number, text: string): void;
}

/** An `onProgress` that fills the bar as the gap gains digits. */
export const showGap =
  (bar: ProgressBar, tolerance = DEFAULT_TOLERANCE) =>
  ({ gap, classifiersDone = 0, classifiers = 1, scans, rowsFetched = 0 }: FitProgress) => {
    const share = gap < 1 ? Math.min(1, Math.log(gap) / Math.log(tolerance)) : 0;
    const usage = scans === undefined ? "" : `scan ${scans}, ${withCommas(rowsFetched)} rows fetched, `;
    const state = usage + (Number.isFinite(gap) ? `gap ${gap.toExponential(1)}` : "no bound yet");
    if (classifiers === 1) bar.update(share, state);
    else bar.update(classifiersDone / classifiers, `${classifiersDone} of ${classifiers} classes, ${state}`);
  };

/** An `onStep` that fills the bar once for each stage. */
export const showSteps =
  (bar: ProgressBar) =>
  ({ stage, done, total }: Step) =>
    bar.update(done / total, `${stage}, ${done} of ${total}`);
