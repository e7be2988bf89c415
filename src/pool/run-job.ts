import { describeValue, InputError } from "../errors.js";
import { MAX_THREADS } from "../solver/defaults.js";
import type { Job, Workers } from "./job.js";
import { pacer } from "./pace.js";

export interface PoolOptions {
  /** The most threads to use, the caller's included; all cores by default. It never changes a result. */
  readonly threads?: number;
  readonly signal?: AbortSignal;
}

/**
 * The output of each task. The calling thread starts at once, and workers join it only if the job outlasts its first
 * pause, so a small job pays nothing for them.
 */
export async function runJob<Shared, Task, Output>(
  job: Job<Shared, Task, Output>,
  shared: Shared,
  tasks: readonly Task[],
  { threads, signal, onTask }: PoolOptions & { onTask?: (done: number, total: number) => void } = {},
): Promise<Output[]> {
  if (threads !== undefined && !(Number.isInteger(threads) && threads >= 1 && threads <= MAX_THREADS))
    throw new InputError(
      (option) => `${option("threads")} is ${describeValue(threads)}; give a whole number from 1 to ${MAX_THREADS}`,
      { field: "threads" },
    );
  const outputs = new Map<number, Output>();
  let wake = () => {};
  const record = (index: number, output: unknown) => {
    outputs.set(index, output as Output);
    wake();
  };
  let reported = 0;
  const report = () => {
    if (outputs.size > reported) onTask?.(outputs.size, tasks.length);
    reported = outputs.size;
  };

  let counter: Int32Array = new Int32Array(1);
  let workers: Workers | undefined;
  let mayStartWorkers = threads !== 1;
  const paced = pacer(signal, async () => {
    report();
    if (!mayStartWorkers || counter[0] >= tasks.length) return;
    mayStartWorkers = false;
    const { startWorkers } = await import("#threads");
    workers = startWorkers({ name: job.name, shared, tasks, counter }, threads, record);
    counter = workers?.counter ?? counter;
  });
  const run = job.open(shared);
  const doTask = async (index: number) => {
    record(index, await paced(run(tasks[index])));
    report();
  };

  const onAbort = () => wake();
  signal?.addEventListener("abort", onAbort);
  try {
    for (let index = Atomics.add(counter, 0, 1); index < tasks.length; index = Atomics.add(counter, 0, 1))
      await doTask(index).catch((error) => {
        if (!workers || signal?.aborted) throw error;
        // An earlier task may be failing elsewhere, and its error is the one that a single thread would give.
        Atomics.store(counter, 0, tasks.length);
      });

    let working = workers !== undefined;
    void workers?.finished.then(() => {
      working = false;
      wake();
    });
    while (working && outputs.size < tasks.length) {
      signal?.throwIfAborted();
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
      report();
    }

    // What failed, or was lost with a worker, is done again here.
    for (let index = 0; index < tasks.length; index++) if (!outputs.has(index)) await doTask(index);
    workers?.reportFailure();
    return tasks.map((_, index) => outputs.get(index) as Output);
  } finally {
    signal?.removeEventListener("abort", onAbort);
    workers?.release(outputs.size < tasks.length);
  }
}
