// Runs the races in bench/races and prints them as Markdown. `npm run bench -- --help` lists the options.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { Option, program } from "commander";
import { Bench } from "./lib/bench.mjs";
import { printRow } from "./lib/markdown.mjs";

const folder = new URL("races/", import.meta.url);
const modules = await Promise.all(readdirSync(folder).map((file) => import(new URL(file, folder))));
const races = modules.flatMap((module) => module.default);

program
  .name("npm run bench --")
  .argument("[races...]", "names or the starts of names; all races by default")
  .option("--ours", "run risksvm alone, by CPU time, for tuning")
  .option("--cpu", "compare CPU times, on a busy machine")
  .option("--only <text>", "keep the inputs whose name holds this text")
  .option("--cap <seconds>", "end any one run after this long", Number, 20)
  .option("--verbose", "log every run of a peer")
  .addOption(new Option("--data <folder>", "where the real data sets are").env("BENCH_DATA"))
  .addOption(new Option("--python <file>", "a Python that has the peers").env("BENCH_PYTHON"))
  .addOption(new Option("--cache <folder>", "keep the peers' results here, and reuse them").env("BENCH_CACHE"))
  .addHelpText("after", `\nRaces:\n${races.map(({ name, about }) => `  ${name.padEnd(16)}${about}`).join("\n")}`)
  .parse();

const unknown = program.args.find((start) => !races.some(({ name }) => name.startsWith(start)));
if (unknown) program.error(`no race is named ${unknown}; the races are ${races.map(({ name }) => name).join(", ")}`);
const chosen = races.filter(({ name }) => program.args.some((start) => name.startsWith(start)) || !program.args.length);

const bench = new Bench(program.opts());
const allCores = availableParallelism();
/** Holds this process, its helper threads and the programs that it starts to the first cores. */
const pin = (cores) => !bench.cpu && spawnSync("taskset", ["-apc", `0-${cores - 1}`, `${process.pid}`]).status === 0;

const clock = bench.cpu ? "CPU time" : pin(1) ? "wall time on one core" : "wall time, not pinned to a core";
console.log(`${cpus()[0].model}, ${allCores} cores; Node ${process.versions.node}; ${clock}.`);
for (const race of chosen) {
  pin(Math.min(race.cores ?? 1, allCores));
  console.log(`\n### ${race.name}\n\n${race.about}\n`);
  let previous;
  try {
    for await (const row of race.run(bench)) previous = printRow(row, previous);
  } catch (error) {
    console.log(`\nThe race failed: ${error.message}`);
    if (bench.verbose) console.error(error);
    process.exitCode = 1;
  }
  bench.peers.close();
}
if (bench.peers.versions) console.log(`\nPeers: ${bench.peers.versions}.`);
if (bench.peers.reused) console.log(`\n${bench.peers.reused} runs of peers were read from the cache.`);
