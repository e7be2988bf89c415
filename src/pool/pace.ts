import type { Work } from "./job.js";

/** The event loop gets a turn at least this often. */
const SLICE_MILLISECONDS = 20;

const nextTurn = () => new Promise((resolve) => (globalThis.setImmediate ?? setTimeout)(resolve));

/** Runs pieces of work to their ends without blocking the event loop. Once aborted, it throws the signal's reason. */
export function pacer(signal?: AbortSignal, onPause?: () => unknown) {
  let resumed = performance.now();
  return async <Output>(work: Work<Output>): Promise<Output> => {
    try {
      for (;;) {
        if (performance.now() - resumed > SLICE_MILLISECONDS) {
          await onPause?.();
          await nextTurn();
          resumed = performance.now();
        }
        signal?.throwIfAborted();
        const step = work.next();
        if (step.done) return step.value;
      }
    } finally {
      // Work that is given up must free what it holds.
      work.return(undefined as Output);
    }
  };
}
