// The entry of a worker thread.
import { parentPort } from "node:worker_threads";
import { drain } from "../../linalg/steps.js";
import { classJob } from "../fit.js";
import { chainJob } from "../validation/chain.js";
import { leaveOneOutJob } from "../validation/leave-one-out.js";
import type { Assignment, Job } from "./job.js";

const JOBS: readonly Job<never, never, unknown>[] = [classJob, chainJob, leaveOneOutJob];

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
