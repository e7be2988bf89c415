// Solves one problem, and prints how far that raised the process's peak memory. Run with --expose-gc.
import { solve } from "../../dist/index.js";
import { correlated, text } from "./generated.mjs";

const { generator, rows, cols, spec } = JSON.parse(process.argv[2]);
const make = { correlated, text }[generator];
// A small solve first, so that compiled code is not counted.
solve(make(500, cols).load(), spec, { timeLimit: 1 });
const data = make(rows, cols).load();
globalThis.gc();
const before = process.memoryUsage.rss();
let peak = before;
const measure = () => {
  peak = Math.max(peak, process.memoryUsage.rss());
};
const earlierPeak = process.resourceUsage().maxRSS;
const start = process.cpuUsage();
const { status } = solve(data, spec, { onProgress: measure });
const { user, system } = process.cpuUsage(start);
measure();
// The system's own mark is exact, unless making the data already set it higher.
if (process.resourceUsage().maxRSS > earlierPeak) peak = 1024 * process.resourceUsage().maxRSS;
const dataBytes = data.x.values.byteLength + (data.x.indices?.byteLength ?? 0);
console.log(JSON.stringify({ result: { status }, seconds: (user + system) / 1e6, bytes: peak - before, dataBytes }));
