// Solves seeded random problems with risksvm and with CVXPY, and judges their differences by the plain definitions.
//   node bench/against-cvxpy.mjs [FIRST_SEED] [COUNT]
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { solve } from "risksvm";
import { NoDefinition } from "../test/catalogue/definitions.js";
import { evaluated } from "../test/support/definitions.js";
import { randomProblem, randomTask } from "../test/support/problems.js";
import { installedPython } from "./lib/peers.mjs";

const [first = 0, count = 1000] = process.argv.slice(2).map(Number);
const problems = Array.from({ length: count }, (_, k) =>
  (k % 2 ? randomTask : randomProblem)(first + k, { mostRows: 40 }),
);
const answers = execFileSync(
  process.env.BENCH_PYTHON ?? installedPython(),
  [fileURLToPath(new URL("peers/any_spec.py", import.meta.url))],
  {
    input: problems.map((problem) => JSON.stringify(problem)).join("\n"),
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  },
);

/** A solver's point misses its signs and a fixed b by rounding. */
const tidied = ({ w, b }, { nonnegative, signs, intercept }) => ({
  w: w.map((entry, j) => (entry * (nonnegative ? 1 : (signs?.[j] ?? 0)) < 0 ? 0 : entry)),
  b: intercept === false ? b.map(() => 0) : b,
});

const slackOf = ({ objective, size }) => 2e-6 * Math.abs(objective) + 1e-9 * size + 1e-9;

/** Models about `distance` away: our optimum within a box of that size, and the given one with an intercept moved. */
function farModels({ data, spec }, { w, b }, distance) {
  const radius = distance * Math.max(1, ...w.map(Math.abs));
  const box = { type: "ball", norm: { type: "linf" }, radius };
  const moved = (k, by) => ({ w, b: b.with(k, b[k] + by * Math.max(1, Math.abs(b[k]))) });
  // No box holds an intercept back.
  const boxed = solve(data, { ...spec, regularizer: [...spec.regularizer, box] });
  return [
    ...(boxed.status === "unbounded" ? [] : [boxed]),
    ...b.flatMap((_, k) => [moved(k, distance), moved(k, -distance)]),
  ];
}

/** Whether, by the definitions, feasible models beat the given one, and by far more when they may go farther. */
function keepsFalling(problem, model) {
  const judged = (own) => evaluated(problem.data, problem.spec, own);
  const { objective } = judged(model);
  const [near, far] = [1e3, 1e6].map((distance) => {
    const values = farModels(problem, model, distance).map(judged);
    const gains = values.filter(({ excess }) => excess <= 1e-9).map((own) => objective - own.objective - slackOf(own));
    return Math.max(0, ...gains);
  });
  return far > 100 * near;
}

function fault(outcome) {
  process.exitCode = 1;
  return outcome;
}

function outcomeOf({ data, spec }, theirs) {
  if (theirs.status === "not modelled") return "not modelled in CVXPY";
  const ours = solve(data, spec);
  if (ours.status === "stalled") return "risksvm stalls";
  if (!["optimal", "unbounded", "infeasible"].includes(theirs.status)) return "CVXPY fails";
  const status = ours.status === "trivial" ? "optimal" : ours.status;
  if (theirs.status === "infeasible" && status === "optimal" && evaluated(data, spec, ours).excess <= 1e-9)
    return "CVXPY says infeasible, and our point is feasible";
  if (theirs.status !== "optimal")
    return status === theirs.status ? "the same result" : `risksvm says ${status}, and CVXPY ${theirs.status}`;
  if (status === "unbounded")
    return keepsFalling({ data, spec }, tidied(theirs, spec))
      ? "CVXPY says optimal, and the objective keeps falling"
      : fault("risksvm says unbounded, and the definitions do not bear that out");
  const { objective, excess, size } = evaluated(data, spec, tidied(theirs, spec));
  const slack = slackOf({ objective, size });
  if (Math.abs(objective - ours.objective) <= slack && excess <= 1e-6) return "the same result";
  if (!(excess <= 1e-9 && objective < ours.lowerBound - slack)) return "CVXPY's point is worse or infeasible";
  return fault("CVXPY's point beats our bound");
}

const seeds = {};
for (const [k, line] of answers.trim().split("\n").entries()) {
  let outcome = "no plain definition to judge by";
  try {
    outcome = outcomeOf(problems[k], JSON.parse(line));
  } catch (error) {
    if (!(error instanceof NoDefinition)) throw error;
  }
  seeds[outcome] = [...(seeds[outcome] ?? []), first + k];
}
for (const [outcome, own] of Object.entries(seeds)) console.log(own.length, outcome, `(seeds ${own.slice(0, 8)}…)`);
