import { gather, positiveIndices, scaled, scatter, smallest, sum } from "../../linalg/arrays.js";
import { foldPairs, pairProducts, pairSums } from "../../linalg/pairs.js";
import { onDistribution, weightedSum } from "../combinations.js";
import { type Context, defineLoss } from "../entry.js";
import { sortedRisk } from "../pairs/sorted.js";
import type { PairClass, Risk } from "../types.js";
import { signRows } from "./labels.js";

/** The most pairs whose losses are ever listed. */
export const MAX_PAIRS = 2e6;

/** s_i − s_j for each negative row i and positive row j, with a probability in proportion to p_i·p_j. */
export const pairwiseMargin = defineLoss({
  type: "pairwiseMargin",
  fields: {},
  build: () => ({}),
  make: (_, { sample }) => ({ labels: "signs", outputs: 1, rows: () => signRows(sample, false), riskOfPairs }),
});

/** A pair's loss is the sum of its rows' margins, so a risk of the pairs is a function of those. It holds its own p. */
function riskOfPairs(spec: unknown, context: Context): Risk {
  const { y, p } = context.sample;
  const classes = [-1, 1].map((label): PairClass => {
    const rows = positiveIndices(p.map((mass, i) => (y[i] === label ? mass : 0)));
    if (rows.length === 0)
      context.refuse("loss", `pairs the two classes, but no row with a weight has the label ${label}`);
    const masses = gather(p, rows);
    return { rows, masses: scaled(masses, 1 / sum(masses)) };
  });
  const [negatives, positives] = classes;
  // A risk of the distribution alone asks at most for the least probability.
  const least = smallest(negatives.masses) * smallest(positives.masses);
  const rarest = least < 1 ? Float64Array.of(least, 1 - least) : Float64Array.of(1);
  const risk = context.withSample({ ...context.sample, p: rarest }).risk(spec, "risk");
  if (!risk.traits.distributional)
    context.refuse("risk", "tells the rows apart, which has no meaning for pairs; use one such as hinge or cvar");

  const { separable, traits } = risk;
  if (separable?.oce && separable.loss.entropyRate && separable.loss.slopes[1] === Infinity)
    // The mean of a product of two exponentials is the product of their means.
    return weightedSum(
      classes.map(({ rows, masses }) => ({ weight: 1, risk: onDistribution(risk, scatter(masses, rows, p.length)) })),
    );

  const count = negatives.rows.length * positives.rows.length;
  const sorted = separable && sortedRisk(separable, classes);
  if (!sorted && count > MAX_PAIRS)
    context.refuse(
      "risk",
      `would list ${count} pairs, and at most ${MAX_PAIRS} can be; use hinge, squaredHinge, cvar or logSumExp, which take any number`,
    );
  const { value, subgradient } = sorted ?? listedRisk(risk, classes);
  return {
    traits: { ...traits, distributional: false, mass: [2 * traits.mass[0], 2 * traits.mass[1]] },
    pairs: { risk, classes, count },
    improper: risk.improper,
    implicit: risk.implicit,
    value,
    subgradient,
    smoothed: sorted?.smoothed,
    epigraph(form, losses) {
      if (!subgradient)
        return context.refuse("risk", "of pairs cannot go with constraints; use hinge, squaredHinge, cvar or logistic");
      const evaluate = (z: Float64Array) => ({ value: value(z, p, closedValue), subgradient: subgradient(z, p) });
      const { floor, homogeneous: sublinear } = traits;
      return form.byCuts({ name: "the risk of the pairs", floor, sublinear, evaluate }, losses);
    },
  };
}

/** A risk that has a subgradient has a value in closed form, as have its parts. */
const closedValue = (risk: Risk, losses: Float64Array, p: Float64Array): number =>
  Number(risk.value?.(losses, p, closedValue));

function listedRisk(risk: Risk, [negatives, positives]: readonly PairClass[]) {
  const masses = pairProducts(negatives.masses, positives.masses);
  const lossesAt = (z: Float64Array) => pairSums(z, negatives.rows, positives.rows);
  const { subgradient } = risk;
  return {
    value: (z, _, evaluate) => evaluate(risk, lossesAt(z), masses),
    subgradient:
      subgradient && ((z) => foldPairs(subgradient(lossesAt(z), masses), negatives.rows, positives.rows, z.length)),
  } satisfies Partial<Risk>;
}
