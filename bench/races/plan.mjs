// The measurements behind src/solver/plan.ts. The plan is no part of the package, so it is bundled from the source.
import { fileURLToPath, pathToFileURL } from "node:url";
import * as r from "../../dist/index.js";
import { scratch } from "../lib/commands.mjs";
import { amounts, blobs, correlated, oneHot, text } from "../lib/generated.mjs";
import { outcome, shape, times } from "../lib/markdown.mjs";

async function solverFromSource() {
  const { build } = await import("esbuild");
  const contents = ["plan", "solve", "context"].map((file) => `export * from "./${file}.ts";`).join("");
  const stdin = { contents, resolveDir: fileURLToPath(new URL("../../src/solver", import.meta.url)) };
  await build({ stdin, bundle: true, format: "esm", outfile: scratch("solver.mjs") });
  return import(pathToFileURL(scratch("solver.mjs")));
}

const ridge = (rows) => [r.squared(r.l2(), 1 / rows)];
const lasso = (weight) => [r.penalty(r.l1(), weight)];
const program = (nu) => ({ risk: r.cvar(1 - nu), regularizer: [r.ball(r.cvarNorm(0.8))] });
const pairs = (regularizer) => ({ loss: r.pairwiseMargin(), risk: r.hinge(), regularizer });
const inFives = (cols) =>
  r.grouped(
    r.l1(),
    Array.from({ length: cols }, (_, j) => Math.floor(j / 5)),
  );
const steps = (count, specAt) => Array.from({ length: count }, (_, k) => specAt(k));

/** How a rule's `why` begins, and a problem that it is chosen for: a label, an input, and one spec or a path of them. */
const PROBLEMS = [
  ["few pairs", "hinge of pairs", correlated(60, 10), pairs(ridge(60))],
  ["many pairs under the", "hinge of pairs", correlated(600, 10), pairs(ridge(600))],
  ["many pairs under an", "hinge of pairs, l1", correlated(600, 10), pairs(lasso(0.01))],
  ["pairs that can", "hinge of pairs, cvar norm", correlated(200, 10), pairs([r.ball(r.cvarNorm(0.8))])],
  ["too many pairs", "hinge of pairs, cvar norm", correlated(6_000, 10), pairs([r.ball(r.cvarNorm(0.8))])],
  ["a small piecewise", "20 values of ν", correlated(1_000, 50), steps(20, (k) => program(0.5 + k / 200))],
  ["a very small", "cvar, cvar norm", correlated(200, 10), program(0.5)],
  ["sparse data with over 1,000", "hinge", text(10_000, 30_000), { risk: r.hinge(), regularizer: ridge(10_000) }],
  ["sparse data with over 200", "logistic, l1", text(10_000, 30_000), { risk: r.logistic(), regularizer: lasso(2e-4) }],
  [
    "a lasso path",
    "50 penalties",
    amounts(5_000, 400),
    steps(50, (k) => ({ loss: r.squaredError(), risk: r.mean(), regularizer: lasso(0.2 * 0.91 ** k) })),
  ],
  [
    "a linear program on text, while",
    "cvar, l1",
    text(6_000, 30_000),
    { risk: r.cvar(0.1), regularizer: [r.ball(r.l1())] },
  ],
  [
    "a linear program on text with",
    "cvar, l1",
    text(6_000, 30_000),
    { risk: r.cvar(0.3), regularizer: [r.ball(r.l1())] },
  ],
  ["over 240 columns", "cvar, l1", correlated(150, 4_000), { risk: r.cvar(0.7), regularizer: [r.ball(r.l1())] }],
  ["dense data with over twice", "hinge", correlated(150, 4_000), { risk: r.hinge(), regularizer: ridge(150) }],
  [
    "a smooth risk under the Euclidean",
    "logistic",
    correlated(20_000, 40),
    { risk: r.logistic(), regularizer: ridge(20_000) },
  ],
  [
    "a risk that is not separable,",
    "meanSemiDev",
    text(1_500, 5_000),
    { risk: r.meanSemiDev(1, 2), regularizer: ridge(100) },
  ],
  [
    "a risk that is not separable and",
    "meanSemiDev",
    correlated(10_000, 30),
    { risk: r.meanSemiDev(1, 2), regularizer: ridge(100) },
  ],
  [
    "a risk that would take",
    "meanGini, l1",
    correlated(200, 5_000),
    { risk: r.meanGini(1), regularizer: [r.ball(r.l1())] },
  ],
  [
    "an l1 penalty or signs",
    "multinomial, l1",
    blobs(2_000, 16, 8),
    { loss: r.multiclassLogLoss(), risk: r.mean(), regularizer: lasso(0.005) },
  ],
  [
    "a piecewise-linear loss under the Euclidean norm, from",
    "cvar",
    correlated(5_000, 30),
    { risk: r.cvar(0.5), regularizer: [r.ball(r.l2())] },
  ],
  [
    "a piecewise-linear loss under the Euclidean norm, on",
    "hinge",
    oneHot(20_000, 120),
    { risk: r.hinge(), regularizer: ridge(20_000) },
  ],
  ["a piecewise-linear risk on tall", "cvar, cvar norm", correlated(50_000, 20), program(0.5)],
  [
    "a smooth risk under a group",
    "logistic, group lasso",
    correlated(5_000, 100),
    steps(20, (k) => ({ risk: r.logistic(), regularizer: [r.penalty(inFives(100), 0.1 * 0.85 ** k)] })),
  ],
  [
    "a smooth risk under a norm whose",
    "logistic, grouped ball",
    correlated(1_000, 60),
    { risk: r.logistic(), regularizer: [r.ball(inFives(60), 3)] },
  ],
  ["a smooth risk on tall", "logistic, l1", correlated(20_000, 40), { risk: r.logistic(), regularizer: lasso(1e-3) }],
  [
    "a problem too large",
    "logistic, cvar norm",
    text(1_500, 5_000),
    { risk: r.logistic(), regularizer: [r.squared(r.cvarNorm(0.99), 1e-5)] },
  ],
];

const reasonsIn = (trace) => trace.flatMap(({ why, inner }) => [why, ...reasonsIn(inner)]);

export default {
  name: "plan",
  about: "Each rule of the solver's plan, on a problem that it is chosen for: the time with the rule, and without it.",
  async *run(bench) {
    const { PLAN, SolveContext, solveIn } = await solverFromSource();
    function follow(data, specs, plan) {
      const context = new SolveContext(data);
      let warmStart;
      for (const spec of specs) {
        const solving = solveIn(context, spec, { warmStart, timeLimit: bench.cap }, plan);
        let step = solving.next();
        while (!step.done) step = solving.next();
        warmStart = step.value;
      }
      context.release();
      return warmStart;
    }

    // The last rule takes whatever is left.
    for (const rule of PLAN.slice(0, -1).filter(({ why }) => bench.wants(why))) {
      const [, label, input, specs] = PROBLEMS.find(([start]) => rule.why.startsWith(start)) ?? [];
      const row = { Rule: `${rule.algorithm.name}: ${rule.why}` };
      if (!input) {
        yield { ...row, Problem: "none is listed" };
        continue;
      }
      const data = input.load();
      const time = (plan) => bench.time(() => follow(data, [specs].flat(), plan), 0.4);
      // The first call compiles the code.
      follow(data, [specs].flat(), PLAN);
      const [chosen, other] = [await time(PLAN), await time(PLAN.filter((each) => each !== rule))];
      yield {
        ...row,
        Problem: `${label}; ${input.name}, ${shape(data.x)}`,
        With: reasonsIn(chosen.result.trace).includes(rule.why) ? outcome(chosen) : "**not chosen**",
        Without: `${outcome(other)}, ${other.result.trace.map(({ name }) => name).join(", ")}`,
        Factor: times(other.seconds / chosen.seconds),
      };
    }
  },
};
