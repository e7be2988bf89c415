// The entry of a worker thread.
import { parentPort } from "node:worker_threads";
import { drain } from "./linalg/steps.js";
import type { Job, SharedJob } from "./pool/job.js";

/** By name. A thread that only parses a file starts sooner without the solver. */
const JOBS: Record<string, () => Promise<Job<never, never, unknown>>> = {
  csv: async () => (await import("./formats/read/csv-block.js")).csvJob,
  problem: async () => (await import("./selection/fit.js")).problemJob,
  chain: async () => (await import("./selection/validation/chain.js")).chainJob,
  round: async () => (await import("./selection/tuning/round.js")).roundJob,
  "leave-one-out": async () => (await import("./selection/validation/leave-one-out.js")).leaveOneOutJob,
};

parentPort?.on("message", async ({ name, shared, tasks, counter }: SharedJob) => {
  // A task that throws ends this thread. The caller repeats it, and so gets the error with its class and its data.
  const run = (await JOBS[name]()).open(shared as never);
  for (;;) {
    const index = Atomics.add(counter, 0, 1);
    if (index >= tasks.length) break;
    parentPort?.postMessage({ index, output: drain(run(tasks[index] as never)) });
  }
  parentPort?.postMessage("done");
});
