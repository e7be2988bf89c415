import { grouped, l1, logistic, mean, penalty, solvePath, squaredError } from "../../dist/index.js";
import { amounts, correlated, fewRelevant, text, weaklyCorrelated } from "../lib/generated.mjs";
import { duration, shape, verdict } from "../lib/markdown.mjs";
import { bestPeer, peer } from "../lib/race.mjs";

const [POINTS, ACCURACY] = [50, 1e-6];
const FAMILIES = { binomial: { risk: logistic() }, gaussian: { loss: squaredError(), risk: mean() } };
const LADDER = [1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11];
const METHODS = { binomial: ["Newton"], gaussian: ["naive", "covariance"] };

/** A kind of data, an input, glmnet's family, the last penalty as a share of the first, the bar, and any size of groups. */
const PATHS = [
  ["tall", correlated(20_000, 40), "binomial", 1e-3, 2],
  ["tall", weaklyCorrelated(20_000, 40), "binomial", 1e-3, 2],
  ["wide", fewRelevant(200, 10_000), "binomial", 0.02, 2],
  ["sparse", text(10_000, 30_000), "binomial", 0.03, 2],
  ["lasso", amounts(5_000, 400), "gaussian", 0.01, 1.5],
  ["groups of five", fewRelevant(500, 5_000), "binomial", 0.05, 3, 5],
];

/** The least penalty at which w = 0: the largest covariance of a column, or length of those of a group, with the label. */
function largestPenalty({ x: { rows, cols, values, indptr, indices }, y }, family, size) {
  const centre = y.reduce((sum, label) => sum + label) / rows;
  const sums = new Float64Array(cols);
  for (let i = 0; i < rows; i++)
    for (let k = indptr?.[i] ?? i * cols; k < (indptr?.[i + 1] ?? (i + 1) * cols); k++)
      sums[indices?.[k] ?? k % cols] += values[k] * (y[i] - centre);
  return (
    sums.reduce((most, _, j) => (j % size ? most : Math.max(most, Math.hypot(...sums.subarray(j, j + size)))), 0) /
    rows /
    (family === "binomial" ? 2 : 1)
  );
}

export default {
  name: "paths",
  about:
    "Fifty `l1` penalties from the largest down, by `solvePath`, against glmnet or, with groups, gglasso. We prove " +
    "every point to 1e-6, and the peer is judged at the last point alone.",
  async *run(bench) {
    for (const [kind, input, family, share, bar, size = 1] of PATHS) {
      const name = `${kind}, ${input.name}`;
      if (!bench.wants(name)) continue;
      const data = input.load();
      const first = largestPenalty(data, family, size);
      const norm =
        size > 1
          ? grouped(
              l1(),
              Array.from({ length: data.x.cols }, (_, j) => Math.floor(j / size)),
            )
          : l1();
      const penalties = Array.from({ length: POINTS }, (_, k) => first * share ** (k / (POINTS - 1)));
      const specs = penalties.map((weight) => ({ ...FAMILIES[family], regularizer: [penalty(norm, weight)] }));
      const { seconds, result: results } = await bench.time(() => solvePath(data, specs, { tolerance: ACCURACY }), 2);
      const unproven = results.filter(({ status }) => status !== "optimal" && status !== "trivial").length;
      const last = results.at(-1);
      const row = {
        Input: name,
        Size: shape(data.x),
        "Weights at the end": last.w.filter(Boolean).length,
        Ours: duration(seconds) + (unproven ? ` (${unproven} points not proven)` : ""),
      };
      if (bench.ours) {
        yield row;
        continue;
      }
      const judge = ({ w, b }) => bench.peers.referee(data, specs.at(-1), { w: Array.from(w), b });
      const optimum = await judge(solvePath(data, specs.slice(-1), { tolerance: ACCURACY / 100, warmStart: last })[0]);
      const peers =
        size > 1
          ? [peer("gglasso", "gglasso", [...LADDER, 1e-12, 1e-13], { penalties })]
          : METHODS[family].map((method) => peer(`glmnet, ${method}`, "glmnet", LADDER, { method, penalties }));
      const best = await bestPeer(bench, peers, data, specs.at(-1), optimum, ACCURACY);
      yield {
        ...row,
        Peer: `${duration(best.seconds)}, ${best.name}${best.reached ? "" : " (never accurate; its longest run)"}`,
        ...(!unproven && (await judge(last)) - optimum <= ACCURACY * optimum
          ? verdict(best.seconds / seconds, bar)
          : { "Peer / ours": "**we were not accurate**", Bar: "" }),
      };
    }
  },
};
