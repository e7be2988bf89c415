// The entry of a worker thread.
import { parentPort } from "node:worker_threads";
import { csvJob } from "./formats/read/csv-block.js";
import { classJob } from "./learn/fit.js";
import type { Assignment, Job } from "./learn/pool/job.js";
import { chainJob } from "./learn/validation/chain.js";
import { leaveOneOutJob } from "./learn/validation/leave-one-out.js";
import { drain } from "./linalg/steps.js";

const JOBS: readonly Job<never, never, unknown>[] = [csvJob, classJob, chainJob, leaveOneOutJob];

parentPort?.on("message", ({ name, shared, tasks, counter }: Assignment) => {
  // A task that throws ends this thread. The caller repeats it, and so gets the error with its class and its data.
  const run = JOBS.find((job) => job.name === name)?.open(shared as never);
  while (run) {
    const index = Atomics.add(counter, 0, 1);
    if (index >= tasks.length) break;
    parentPort?.postMessage({ index, output: drain(run(tasks[index] as never)) });
  }
  parentPort?.postMessage("done");
});
