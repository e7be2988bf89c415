import * as r from "../../dist/index.js";
import { correlated, heavyTailed, images, text } from "../lib/generated.mjs";
import { outcome, shape } from "../lib/markdown.mjs";

const INPUTS = {
  tall: heavyTailed(100_000, 40),
  wide: correlated(128, 12_000),
  square: images(5_000, 784),
  sparse: text(6_000, 30_000),
};
const RISKS = [r.hinge, r.squaredHinge, r.leastSquares, r.logistic, r.sumExp, r.logSumExp, r.meanVariance]
  .map((risk) => risk(1))
  .concat(r.cvar(0.3));

export default {
  name: "breadth",
  about: "Each core risk in the unit ball of three norms, on four shapes of data.",
  async *run(bench) {
    for (const [name, input] of Object.entries(INPUTS)) {
      const risks = RISKS.filter(({ type }) => bench.wants(`${name}, ${type}`));
      const data = risks.length > 0 && input.load();
      for (const risk of risks) {
        const row = { Input: `${name}, ${shape(data.x)}`, Risk: risk.type };
        for (const norm of [r.l1(), r.l2(), r.cvarNorm(1 - 1 / Math.sqrt(data.x.cols))]) {
          const spec = { risk, regularizer: [r.ball(norm)] };
          row[norm.type] = outcome(await bench.timeSolve(data, spec, {}, 0.1));
        }
        yield row;
      }
    }
  },
};
