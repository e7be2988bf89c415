import { expect, test, vi } from "vitest";
import { tune, validate } from "../../dist/index.js";
import { loans } from "./tables.js";

const rows = loans(2500);
const grid = { preset: ["logistic", "squared-svm", "c-svm"] };
const tuned = async (options) => JSON.stringify(await tune(rows, { grid, ...options }));
const alone = tuned({ threads: 1 });

/** Runs `work`, and hands each worker that it starts to `onWorker`. */
async function watchingWorkers(onWorker, work) {
  process.on("worker", onWorker);
  return work().finally(() => process.off("worker", onWorker));
}

test("a worker that dies loses nothing, and is reported once", async () => {
  let ended = 0;
  const endAtFirstOutput = (worker) =>
    worker.once("message", () => {
      ended++;
      worker.terminate();
    });
  // The calling thread dawdles, so that it cannot finish the job before a worker has begun.
  const onStep = () => ended || Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
  const expected = await alone;
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  expect(await watchingWorkers(endAtFirstOutput, () => tuned({ threads: 2, onStep }))).toBe(expected);
  expect(ended).toBeGreaterThan(0);
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/worker thread .* failed \(it exited/), expect.anything()]]);
});

test("the same seed gives the same model file on any number of threads", async () => {
  expect(await tuned({ threads: 3 })).toBe(await alone);
  expect(await tuned({ seed: 2, grid: { c: 1 } })).not.toBe(await tuned({ grid: { c: 1 } }));
});

test("a cancel rejects with its reason, before the work is done", async () => {
  const controller = new AbortController();
  const steps = [];
  const onStep = (step) => {
    steps.push(step);
    controller.abort(new Error("enough"));
  };
  await expect(tuned({ threads: 2, signal: controller.signal, onStep })).rejects.toThrow("enough");
  expect(steps.at(-1).done).toBeLessThan(steps.at(-1).total);
});

test("an error is the same on any number of threads", async () => {
  const failure = (threads) => validate(rows.slice(0, 2000), { nu: 0.01, threads }).catch((error) => error);
  const [one, three] = [await failure(1), await failure(3)];
  expect([three.name, three.message]).toEqual(["InputError", one.message]);
});
