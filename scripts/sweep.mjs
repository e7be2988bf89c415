// Solves seeded random problems and lists those that stall, throw or contradict themselves.
//   node scripts/sweep.mjs [--from SEED] [--count N] [--rows MOST] [--core | --tasks | --extensions]
import { parseArgs } from "node:util";
import { solve } from "risksvm";
import { faultOf } from "../test/support/sweep.js";

const number = (fallback) => ({ type: "string", default: String(fallback) });
const flag = { type: "boolean" };
const { values } = parseArgs({
  options: { from: number(0), count: number(2000), rows: number(300), core: flag, tasks: flag, extensions: flag },
});
const tally = { faults: 0 };
for (let seed = Number(values.from); seed < Number(values.from) + Number(values.count); seed++) {
  let outcome;
  try {
    outcome = faultOf(solve, seed, { ...values, mostRows: Number(values.rows) });
  } catch (error) {
    outcome = { status: "threw", fault: error.message };
  }
  tally[outcome.status] = (tally[outcome.status] ?? 0) + 1;
  if (!outcome.fault) continue;
  tally.faults++;
  console.log(`seed ${seed}: ${outcome.fault}`);
}
console.log(tally);
process.exitCode = tally.faults > 0 ? 1 : 0;
