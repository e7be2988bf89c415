import type { Step } from "../learn/decision/options.js";
import type { FitProgress } from "../learn/options.js";

/** Quick work ends before a bar would be read. */
const QUIET_MILLISECONDS = 300;

export interface ProgressBar {
  /** `share` runs from 0 to 1. */
  update(share: number, text: string): void;
}

/** Runs `work` with a bar on standard error, if that is a terminal. */
export async function withProgress<T>(work: (bar: ProgressBar) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return work({ update() {} });
  const { default: bars } = await import("cli-progress");
  const bar = new bars.SingleBar(
    { format: "{bar} {text}, {duration_formatted}", barsize: 24, clearOnComplete: true, linewrap: true },
    bars.Presets.shades_classic,
  );
  const start = performance.now();
  try {
    return await work({
      update(share, text) {
        if (bar.isActive) bar.update(1000 * share, { text });
        else if (performance.now() - start > QUIET_MILLISECONDS) bar.start(1000, 1000 * share, { text });
      },
    });
  } finally {
    bar.stop();
  }
}

/** An `onProgress` that fills the bar as the gap gains digits. */
export const showGap =
  (bar: ProgressBar, tolerance = 1e-6) =>
  ({ gap, classifiersDone = 0, classifiers = 1 }: FitProgress) => {
    const share = gap < 1 ? Math.min(1, Math.log(gap) / Math.log(tolerance)) : 0;
    const state = Number.isFinite(gap) ? `gap ${gap.toExponential(1)}` : "no bound yet";
    if (classifiers === 1) bar.update(share, state);
    else bar.update(classifiersDone / classifiers, `${classifiersDone} of ${classifiers} classes, ${state}`);
  };

/** An `onStep` that fills the bar once for each stage. */
export const showSteps =
  (bar: ProgressBar) =>
  ({ stage, done, total }: Step) =>
    bar.update(done / total, `${stage}, ${done} of ${total}`);
