// The risks and norms from the definitions in the manual, by plain loops and searches. It shares no code with the product.

export const total = (values, term = (value) => value) => values.reduce((sum, value, i) => sum + term(value, i), 0);
export const largest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
export const dot = (a, b) => total(Array.from(a), (value, i) => value * b[i]);
const smallest = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const mean = (values, p, f = (value) => value) => total(values, (value, i) => (p[i] > 0 ? p[i] * f(value) : 0));
const plus = (value) => Math.max(value, 0);
export const softplus = (value) => plus(value) + Math.log1p(Math.exp(-Math.abs(value)));
export const huber = (z, low, high, k = Math.max(low, Math.min(high, z))) => k * (z - k / 2);

/** Thrown where there is no definition short of another solver. */
export class NoDefinition extends Error {}

/** The minimum of a unimodal function on an interval, by golden sections. */
function least(f, low, high) {
  const ratio = (Math.sqrt(5) - 1) / 2;
  let [a, b] = [high - ratio * (high - low), low + ratio * (high - low)];
  let [atA, atB] = [f(a), f(b)];
  for (let round = 0; round < 90; round++)
    if (atA < atB) {
      [high, b, atB] = [b, a, atA];
      a = high - ratio * (high - low);
      atA = f(a);
    } else {
      [low, a, atA] = [a, b, atB];
      b = low + ratio * (high - low);
      atB = f(b);
    }
  return Math.min(atA, atB);
}

const overShift = (losses, f, room = 0) => least(f, smallest(losses) - room, largest(losses) + room);

export function logMeanExp(losses, p, t) {
  const top = largest(losses.filter((_, i) => p[i] > 0));
  const lessOne = mean(losses, p, (loss) => Math.expm1(t * (loss - top)));
  // Each form keeps its digits at one end.
  return (
    top + (lessOne > -0.5 ? Math.log1p(lessOne) : Math.log(mean(losses, p, (loss) => Math.exp(t * (loss - top))))) / t
  );
}

/** Σ of the largest values times their masses, until these fill `mass`. */
function tail(values, masses, mass) {
  const order = values.map((_, i) => i).sort((i, j) => values[j] - values[i]);
  return total(order, (i) => {
    const taken = Math.min(masses[i], mass);
    mass -= taken;
    return taken * values[i];
  });
}

/** The largest mean within a divergence, by its dual in one number. */
function shiftedMean(losses, p, { phi, radius }) {
  const [top, spread] = [largest(losses), largest(losses) - smallest(losses)];
  if (spread === 0) return top;
  const overDistance = (f) => least((log) => f(spread * Math.exp(log)), -40, 8);
  const below = losses.map((loss) => top - loss);
  const moved = Math.min(1, radius / 2);
  return {
    totalVariation: () => moved * top + tail(losses, p, 1 - moved),
    kl: () => overDistance((d) => d * radius + logMeanExp(losses, p, 1 / d)),
    chi2: () => top + overDistance((d) => Math.sqrt((1 + radius) * mean(below, p, (gap) => plus(d - gap) ** 2)) - d),
    burg: () => top + overDistance((d) => d - Math.exp(mean(below, p, (gap) => Math.log(d + gap)) - radius)),
    hellinger: () => top + overDistance((d) => d - (1 - moved) ** 2 / mean(below, p, (gap) => 1 / (d + gap))),
  }[phi]();
}

/** Over the simplex with one bound row·π ≤ 0, a best π has at most two rows. */
function onSimplex(z, { x, y }, [{ type, label, feature, min, max }]) {
  const [top, bottom] =
    type === "classRatio"
      ? [(i) => +(y[i] > 0), (i) => +(y[i] < 0)]
      : [(i) => (y[i] === label) * x[i][feature], (i) => +(y[i] === label)];
  const row = z.map((_, i) => (max === undefined ? min * bottom(i) - top(i) : top(i) - max * bottom(i)));
  const mixed = (i, j) => (row[j] <= 0 ? z[j] : (z[i] * row[j] - z[j] * row[i]) / (row[j] - row[i]));
  return Math.max(...z.flatMap((_, i) => (row[i] <= 0 ? z.map((_, j) => mixed(i, j)) : [])));
}

/** An l2 ball is taken to lie inside the simplex. */
function nearbyMean(losses, p, { norm, scale }) {
  if (norm.type === "l1" && !scale.length) return shiftedMean(losses, p, { phi: "totalVariation", radius: scale });
  if (norm.type === "linf" && !scale[0]?.length) {
    const [low, high] = [-1, 1].map((sign) => p.map((mass, i) => plus(mass + sign * (scale[i] ?? scale))));
    return (
      dot(low, losses) +
      tail(
        losses,
        high.map((mass, i) => mass - low[i]),
        1 - total(low),
      )
    );
  }
  if (norm.type !== "l2" || !scale[0]?.length) throw new NoDefinition();
  const image = (c) => losses.map((_, j) => total(losses, (loss, i) => scale[i][j] * (loss - c)));
  return dot(p, losses) + least((c) => Math.hypot(...image(c)), -99, 99);
}

function largestMean(set, losses, p, data) {
  if (set.constraints && (set.type !== "simplex" || !data)) throw new NoDefinition();
  if (set.type === "distance") return nearbyMean(losses, p, set);
  if (set.type === "simplex") return set.constraints ? onSimplex(losses, data, set.constraints) : largest(losses);
  if (set.type === "divergence") return shiftedMean(losses, p, set);
  return largest(set.probabilities.map((own) => mean(losses, own)));
}

/** The risks that are E v(L). */
const LOSSES_OF_MEANS = {
  mean: () => (z) => z,
  hinge:
    ({ t }) =>
    (z) =>
      t * plus(z + 1),
  squaredHinge:
    ({ t }) =>
    (z) =>
      (t / 2) * plus(z + 1) ** 2,
  leastSquares:
    ({ t }) =>
    (z) =>
      (t / 2) * (z + 1) ** 2,
  logistic:
    ({ t }) =>
    (z) =>
      softplus(z / t),
  sumExp:
    ({ t }) =>
    (z) =>
      Math.exp(t * z) / t,
  aboveTarget:
    ({ t }) =>
    (z) =>
      plus(z + t),
};

/** Over a convex set, the supremum and the minimum over c may change places. */
function worstCase({ of, over }, losses, p) {
  // A logarithm of a mean is largest at a corner. The form below cancels if the top loss has no mass.
  const isAtCorner = over.type === "mixture" && of.type === "logSumExp" && !over.constraints;
  if (over.type === "scenarios" || isAtCorner) return largest(over.probabilities.map((own) => riskOf(of, losses, own)));
  const worst = (v) => largestMean(over, losses.map(v), p);
  if (LOSSES_OF_MEANS[of.type]) return worst(LOSSES_OF_MEANS[of.type](of));
  const top = largest(losses);
  if (of.type === "logSumExp") return top + Math.log1p(worst((z) => Math.expm1(of.t * (z - top)))) / of.t;
  if (of.type === "oce" && LOSSES_OF_MEANS[of.of.type])
    return overShift(losses, (c) => c + worst((z) => LOSSES_OF_MEANS[of.of.type](of.of)(z - c)), 40);
  if (of.type === "cvar") return overShift(losses, (c) => c + worst((z) => plus(z - c)) / (1 - of.alpha));
  if (of.type === "meanVariance") return overShift(losses, (c) => worst((z) => z + (of.t / 2) * (z - c) ** 2));
  throw new NoDefinition();
}

/** `data` is for a simplex with one bound. */
export function riskOf(spec, losses, p, data) {
  const { type, t } = spec;
  if (LOSSES_OF_MEANS[type]) return mean(losses, p, LOSSES_OF_MEANS[type](spec));
  const centre = mean(losses, p);
  const of = (risk, moved = losses) => riskOf(risk, moved, p);
  const withDeviation = (deviation) => () => centre + t * of({ type: deviation });
  return {
    max: () => largest(losses),
    cvar: () => tail(losses, p, 1 - spec.alpha) / (1 - spec.alpha),
    mixedCvar: () => total(spec.alphas, (alpha, k) => spec.weights[k] * of({ type: "cvar", alpha })),
    logSumExp: () => logMeanExp(losses, p, t),
    variance: () => mean(losses, p, (z) => (z - centre) ** 2),
    stdDev: () => Math.sqrt(of({ type: "variance" })),
    absDev: () => mean(losses, p, (z) => Math.abs(z - centre)),
    medianDev: () => 2 * tail(losses, p, 0.5) - centre,
    huber: () => overShift(losses, (c) => mean(losses, p, (z) => huber(z - c, spec.l, spec.r))),
    gini: () => mean(losses, p, (z) => mean(losses, p, (other) => Math.abs(z - other))) / 2,
    meanVariance: () => centre + (t / 2) * of({ type: "variance" }),
    meanStdDev: withDeviation("stdDev"),
    meanAbsDev: withDeviation("absDev"),
    meanMedianDev: withDeviation("medianDev"),
    meanGini: withDeviation("gini"),
    meanSemiDev: () => centre + t * mean(losses, p, (z) => plus(z - centre) ** spec.k) ** (1 / spec.k),
    sum: () => total(spec.terms, ({ weight, risk }) => (weight > 0 ? weight * of(risk) : 0)),
    maxOf: () => largest(spec.risks.map((risk) => of(risk))),
    envelope: () => largestMean(spec.set, losses, p, data),
    worstCase: () => worstCase(spec, losses, p),
    oce() {
      // Two shifts add up to one.
      if (spec.of.type === "oce") return of(spec.of);
      // Searches within searches would take minutes.
      if (/worstCase|envelope|"oce"/.test(JSON.stringify(spec.of))) throw new NoDefinition();
      const at = (c) =>
        c +
        of(
          spec.of,
          losses.map((z) => z - c),
        );
      // Where the function is level, a wide search finds only rounding.
      const [near, far] = [10, 1e4].map((room) => overShift(losses, at, room));
      return far < near - 1e-9 ? far : near;
    },
  }[type]();
}

/** With several classes, w holds one after the other, and a group takes its columns from all. */
export function normOf(spec, vector) {
  const w = Array.from(vector);
  const sizes = w.map(Math.abs).sort((a, b) => b - a);
  const [sum, top, kappa] = [total(sizes), sizes[0], w.length * (1 - spec.alpha)];
  const overPrefixes = (divisor) => largest(sizes.map((_, k) => total(sizes.slice(0, k + 1)) / divisor(k + 1)));
  return {
    l1: () => sum,
    l2: () => Math.hypot(...sizes),
    linf: () => top,
    lp: () => top * total(sizes, (size) => (size / top || 0) ** spec.p) ** (1 / spec.p),
    cvar: () => total(sizes, (size, k) => size * Math.min(1, plus(kappa - k))),
    dualCvar: () => Math.max(sum / kappa, top),
    deltoidal: () => (1 - spec.tau) * sum + spec.tau * top,
    dualDeltoidal: () => overPrefixes((k) => (1 - spec.tau) * k + spec.tau),
    sortedL1: () => total(sizes, (size, k) => size * (spec.weights[k] ?? 0)),
    grouped() {
      const { groups, weights, outer } = spec;
      const lengthOf = (_, g) =>
        (weights?.[g] ?? 1) * Math.hypot(...w.filter((_, j) => groups[j % groups.length] === g));
      return normOf(outer, Array.from({ length: largest(groups) + 1 }, lengthOf));
    },
  }[spec.type]();
}
