import { type Remote, wrap } from "comlink";
import type { Work } from "./worker.js";

/** Starts a worker. `stop` ends it at once, and rejects the calls under way with an AbortError. */
export function startWorker() {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  const work = wrap<Work>(worker);
  const waiting = new Set<(reason: unknown) => void>();
  let ending: Error | undefined;
  const end = (reason: Error) => {
    ending = reason;
    worker.terminate();
    for (const reject of waiting) reject(reason);
  };
  worker.onerror = () => end(new Error("the page's worker could not run; reload the page"));
  return {
    call: <T>(task: (work: Remote<Work>) => Promise<T>) =>
      new Promise<T>((resolve, reject) => {
        if (ending) return reject(ending);
        waiting.add(reject);
        task(work)
          .then(resolve, reject)
          .finally(() => waiting.delete(reject));
      }),
    stop: () => end(new DOMException("cancelled", "AbortError")),
  };
}
