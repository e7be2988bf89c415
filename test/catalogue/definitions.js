// The risks and norms from their definitions, slow and plain. Nothing here shares code or method with the library.

export const total = (list) => list.reduce((sum, value) => sum + value, 0);
export const dot = (a, b) => total(Array.from(a, (value, i) => value * b[i]));
const plus = (z) => Math.max(z, 0);

/** The minimum of a convex function on an interval, by ternary search. */
function least(f, from, to) {
  let [low, high] = [from, to];
  for (let step = 0; step < 75; step++) {
    const [a, b] = [0.6 * low + 0.4 * high, 0.4 * low + 0.6 * high];
    if (f(a) < f(b)) high = b;
    else low = a;
  }
  return f(low);
}

export function normOf({ type, p, alpha, tau, outer, groups, weights }, x) {
  const a = Array.from(x, Math.abs).sort((u, v) => v - u);
  const count = a.length * (1 - alpha);
  return {
    l1: () => total(a),
    sortedL1: () => total(a.map((value, k) => value * (weights[k] ?? 0))),
    grouped() {
      const lengthOf = (_, g) => (weights?.[g] ?? 1) * Math.hypot(...Array.from(x).filter((_, j) => groups[j] === g));
      return normOf(outer, Array.from({ length: Math.max(...groups) + 1 }, lengthOf));
    },
    l2: () => Math.hypot(...a),
    linf: () => a[0],
    lp: () => total(a.map((value) => value ** p)) ** (1 / p),
    cvar: () => total(a.map((value, k) => value * Math.min(1, plus(count - k)))),
    dualCvar: () => Math.max(total(a) / count, a[0]),
    deltoidal: () => (1 - tau) * total(a) + tau * a[0],
    dualDeltoidal: () => Math.max(...a.map((_, k) => total(a.slice(0, k + 1)) / ((1 - tau) * (k + 1) + tau))),
  }[type]();
}

/** The best π·z with low ≤ π ≤ high and Σπ = 1: the spare mass goes to the largest z first. */
function greedy(z, low, high) {
  let spare = 1 - total(low);
  let value = dot(low, z);
  for (const i of [...z.keys()].sort((i, j) => z[j] - z[i])) {
    const moved = Math.min(spare, high[i] - low[i]);
    [spare, value] = [spare - moved, value + moved * z[i]];
  }
  return value;
}

/** For each divergence, φ and the shape of the worst π/p at a distance d below the largest z. */
const DIVERGENCES = {
  kl: [(s) => (s > 0 ? s * Math.log(s) : 0) - s + 1, (d) => Math.exp(-d)],
  chi2: [(s) => (s - 1) ** 2, (d) => plus(1 - d)],
  hellinger: [(s) => (Math.sqrt(s) - 1) ** 2, (d) => (1 + d) ** -2],
  burg: [(s) => s - 1 - Math.log(s), (d) => 1 / (1 + d)],
};

/** Tilts p towards the large z until the divergence reaches the radius. */
function tilted(z, p, [phi, shape], radius) {
  const top = Math.max(...z);
  let [low, high, value] = [-30, 40, 0];
  for (let step = 0; step < 50; step++) {
    const middle = (low + high) / 2;
    const raw = z.map((entry) => shape((top - entry) * Math.exp(middle)));
    const density = raw.map((entry) => entry / dot(raw, p));
    if (dot(density.map(phi), p) > radius) high = middle;
    else [low, value] = [middle, total(z.map((entry, i) => entry * p[i] * density[i]))];
  }
  return value;
}

/** Half the radius moves from the smallest z to the largest. */
function movedMass(z, p, radius) {
  const share = Math.min(1, radius / 2);
  const kept = p.map((mass) => mass / (1 - share));
  return share * Math.max(...z) + (share < 1 ? (1 - share) * greedy(z, Array(z.length).fill(0), kept) : 0);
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

/** The supremum of π·z over a set. */
function support(set, z, p, data) {
  const { type, phi, radius, norm, scale, probabilities, constraints } = set;
  if (type === "simplex") return constraints ? onSimplex(z, data, constraints) : Math.max(...z);
  if (probabilities) return Math.max(...probabilities.map((member) => dot(member, z)));
  if (phi === "totalVariation") return movedMass(z, p, radius);
  if (phi) return tilted(z, p, DIVERGENCES[phi], radius);
  if (norm.type === "l1") return movedMass(z, p, scale);
  if (norm.type === "linf") {
    const moved = (sign) => p.map((mass, i) => plus(mass + sign * (scale[i] ?? scale)));
    return greedy(z, moved(-1), moved(1));
  }
  // An l2 ball with a full matrix, small enough to lie inside the simplex.
  const image = (theta) => z.map((_, j) => total(z.map((entry, i) => scale[i][j] * (entry - theta))));
  return dot(p, z) + least((theta) => Math.hypot(...image(theta)), -99, 99);
}

const lossOf = ({ type, t, alpha, of }) =>
  ({
    hinge: (z) => t * plus(z + 1),
    squaredHinge: (z) => (t / 2) * plus(z + 1) ** 2,
    leastSquares: (z) => (t / 2) * (z + 1) ** 2,
    logistic: (z) => Math.log1p(Math.exp(z / t)),
    sumExp: (z) => Math.exp(t * z) / t,
    aboveTarget: (z) => plus(z + t),
    mean: (z) => z,
    cvar: (z) => plus(z) / (1 - alpha),
    logSumExp: (z) => Math.expm1(t * z) / t,
    meanVariance: (z) => z + (t / 2) * z * z,
    oce: (z) => lossOf(of)(z),
  })[type];

/** F(L), for losses that are a few units in size. */
export function riskOf(risk, L, p, data) {
  const { type, t } = risk;
  const mean = (f) => dot(L.map(f), p);
  const centre = dot(L, p);
  const part = (inner, losses = L) => riskOf(inner, losses, p, data);
  const meanPlus = (deviation) => () => centre + t * part({ type: deviation });
  const overShifts = (f) => least((c) => c + f(L.map((z) => z - c)), -40, 40);
  const clipped = (z) => Math.max(risk.l, Math.min(risk.r, z));
  const formulas = {
    max: () => Math.max(...L),
    cvar: () => Math.min(...L.map((c) => c + mean((z) => plus(z - c)) / (1 - risk.alpha))),
    mixedCvar: () => total(risk.alphas.map((alpha, k) => risk.weights[k] * part({ type: "cvar", alpha }))),
    logSumExp: () => Math.log(mean((z) => Math.exp(t * z))) / t,
    meanVariance: () => centre + (t / 2) * part({ type: "variance" }),
    variance: () => mean((z) => (z - centre) ** 2),
    stdDev: () => Math.sqrt(part({ type: "variance" })),
    absDev: () => mean((z) => Math.abs(z - centre)),
    medianDev: () => Math.min(...L.map((c) => mean((z) => Math.abs(z - c)))),
    huber: () => least((c) => mean((z) => clipped(z - c) * (z - c - clipped(z - c) / 2)), -40, 40),
    gini: () => mean((a) => mean((b) => Math.abs(a - b))) / 2,
    meanStdDev: meanPlus("stdDev"),
    meanAbsDev: meanPlus("absDev"),
    meanMedianDev: meanPlus("medianDev"),
    meanGini: meanPlus("gini"),
    meanSemiDev: () => centre + t * mean((z) => plus(z - centre) ** risk.k) ** (1 / risk.k),
    oce: () => overShifts((shifted) => part(risk.of, shifted)),
    sum: () => total(risk.terms.map((term) => term.weight * part(term.risk))),
    maxOf: () => Math.max(...risk.risks.map((inner) => part(inner))),
    envelope: () => support(risk.set, L, p, data),
    worstCase() {
      const { of, over } = risk;
      if (over.type === "scenarios") return Math.max(...over.probabilities.map((own) => riskOf(of, L, own, data)));
      const worst = (losses) => support(over, losses.map(lossOf(of)), p, data);
      return ["cvar", "logSumExp", "meanVariance", "oce"].includes(of.type) ? overShifts(worst) : worst(L);
    },
  };
  return formulas[type]?.() ?? mean(lossOf(risk));
}
