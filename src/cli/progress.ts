import type { ProgressBar } from "../selection/progress.js";

/** Quick work ends before a bar would be read. */
const QUIET_MILLISECONDS = 300;

/** Runs `work` with a bar on standard error, if that is a terminal. */
export async function withProgress<T>(work: (bar: ProgressBar) => Promise<T>, opening = "preparing"): Promise<T> {
  if (!process.stderr.isTTY) return work({ update() {} });
  const { default: bars } = await import("cli-progress");
  const bar = new bars.SingleBar(
    { format: "{bar} {text}, {duration_formatted}", barsize: 24, clearOnComplete: true, linewrap: true },
    bars.Presets.shades_classic,
  );
  let state = { value: 0, text: opening };
  const start = performance.now();
  const draw = () => {
    if (bar.isActive) bar.update(state.value, state);
    else if (performance.now() - start > QUIET_MILLISECONDS) bar.start(1000, state.value, state);
  };
  // The clock keeps running through work that reports nothing.
  const timer = setInterval(draw, QUIET_MILLISECONDS);
  try {
    return await work({
      update(share, text) {
        state = { value: 1000 * share, text };
        draw();
      },
    });
  } finally {
    clearInterval(timer);
    bar.stop();
  }
}
