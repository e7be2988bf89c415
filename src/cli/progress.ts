import type { ProgressBar } from "../learn/progress.js";

/** Quick work ends before a bar would be read. */
const QUIET_MILLISECONDS = 300;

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
