// Solves one problem, and prints how far that raised the process's peak memory. Run with --expose-gc.
import { once } from "node:events";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { solve } from "../../dist/index.js";
import { correlated, text } from "./generated.mjs";

const load = ({ generator, rows, cols }) => ({ correlated, text })[generator](rows, cols).load();

/** Made on a thread of its own, whose garbage is gone before the measuring begins. */
async function loadApart(job) {
  const worker = new Worker(new URL(import.meta.url), { workerData: job });
  const [[data]] = await Promise.all([once(worker, "message"), once(worker, "exit")]);
  return data;
}

async function measure(job) {
  // A small solve first, so that compiled code is not counted.
  solve(load({ ...job, rows: 500 }), job.spec, { timeLimit: 1 });
  const data = await loadApart(job);
  globalThis.gc();
  const before = process.memoryUsage.rss();
  let peak = before;
  const onProgress = () => {
    peak = Math.max(peak, process.memoryUsage.rss());
  };
  const earlierPeak = process.resourceUsage().maxRSS;
  const start = process.cpuUsage();
  const { status } = solve(data, job.spec, { onProgress });
  const { user, system } = process.cpuUsage(start);
  // The system's own mark is exact, unless making the data already set it higher.
  if (process.resourceUsage().maxRSS > earlierPeak) peak = 1024 * process.resourceUsage().maxRSS;
  const dataBytes = data.x.values.byteLength + (data.x.indices?.byteLength ?? 0);
  return { result: { status }, seconds: (user + system) / 1e6, bytes: peak - before, dataBytes };
}

if (isMainThread) console.log(JSON.stringify(await measure(JSON.parse(process.argv[2]))));
else {
  const data = load(workerData);
  parentPort.postMessage(
    data,
    Object.values(data.x).flatMap((part) => part.buffer ?? []),
  );
}
