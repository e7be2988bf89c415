// A race to an accuracy between `solve` and the best of some peers.
import { solve } from "../../dist/index.js";
import { duration, outcome, shape, verdict } from "./markdown.mjs";

/** A peer: an adapter in bench/peers, its fixed options, and a ladder of its tolerances from loose to tight. */
export const peer = (name, adapter, tolerances, options = {}) => ({ name, adapter, tolerances, options });

/** The peer's first run that is accurate enough, or else its longest. */
async function climb(bench, { name, adapter, tolerances, options }, data, spec, isAccurate, cap) {
  let longest = 0;
  for (const tolerance of tolerances) {
    const run = await bench.peers.run(adapter, data, spec, { ...options, tolerance }, cap);
    if (bench.verbose) console.error(name, tolerance, JSON.stringify(run));
    if (isAccurate(run.objective)) return { name, seconds: run.seconds, reached: true };
    longest = Math.max(longest, run.seconds);
    if (run.capped) break;
  }
  return { name, seconds: longest, reached: false };
}

/** The quickest peer to come within `accuracy` of `optimum`. Once one has, the others get no longer than it took. */
export async function bestPeer(bench, peers, data, spec, optimum, accuracy) {
  const isAccurate = (objective) => (objective ?? Infinity) - optimum <= accuracy * Math.abs(optimum);
  const runs = [];
  for (const entrant of peers) {
    const cap = Math.min(bench.cap, ...runs.filter((run) => run.reached).map((run) => 1.5 * run.seconds));
    runs.push(await climb(bench, entrant, data, spec, isAccurate, cap));
  }
  return runs.sort((a, b) => b.reached - a.reached || a.seconds - b.seconds)[0];
}

const linearModel = ({ w, b }) => ({ w: Array.from(w), b: typeof b === "number" ? b : Array.from(b) });

/** For the referee, w holds each row's coefficient, in a list for each kernel. */
export function kernelModel({ support, coefficients, b }, { y }) {
  const w = Array((y.length * coefficients.length) / support.length).fill(0);
  for (const [k, value] of coefficients.entries())
    w[Math.floor(k / support.length) * y.length + support[k % support.length]] = value;
  return { w, b };
}

/** A table row for each accuracy. `bars` holds [accuracy, bar] pairs, and `model` spells a result for the referee. */
async function* heat(bench, name, data, { spec: specOf, peers, bars, model = linearModel }) {
  const spec = specOf(data);
  const judge = (result) => bench.peers.referee(data, spec, model(result, data));
  const tightest = Math.min(...bars.map(([accuracy]) => accuracy));
  // This solve is also the warm-up.
  const reference = solve(data, spec, { tolerance: bench.ours ? tightest : tightest / 100, timeLimit: bench.cap });
  const optimum = bench.ours ? undefined : await judge(reference);
  for (const [accuracy, bar] of bars) {
    const ours = await bench.timeSolve(data, spec, { tolerance: accuracy });
    const row = { Input: name, Size: shape(data.x), Accuracy: accuracy.toExponential(), Ours: outcome(ours) };
    if (bench.ours) {
      yield row;
      continue;
    }
    const best = await bestPeer(bench, peers, data, spec, optimum, accuracy);
    const proven = ours.result.status === "optimal";
    const accurate = proven && (await judge(ours.result)) - optimum <= accuracy * Math.abs(optimum);
    yield {
      ...row,
      Peer: `${duration(best.seconds)}, ${best.name}${best.reached ? "" : " (never accurate; its longest run)"}`,
      ...(accurate
        ? verdict(best.seconds / ours.seconds, bar)
        : { "Peer / ours": "**we were not accurate**", Bar: "" }),
    };
  }
}

/** Each heat has an `input`, and may have a `label` and its own `spec`, `peers` or `bars`. */
export const solveRace = ({ name, about, heats, ...shared }) => ({
  name,
  about,
  async *run(bench) {
    const absent = new Set();
    for (const { input, label, ...own } of heats) {
      const title = label ? `${input.name}, ${label}` : input.name;
      if (!bench.wants(title)) continue;
      const data = input.load(bench);
      if (data) yield* heat(bench, title, data, { ...shared, ...own });
      else absent.add(input);
    }
    for (const { name, file } of absent) yield { Input: name, Ours: `not run: ${file} is not in the --data folder` };
  },
});
