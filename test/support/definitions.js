// The objective of a model from the definitions of its loss, risk and norms.
import { huber, largest, logMeanExp, normOf, riskOf, softplus, total } from "../catalogue/definitions.js";

const LOSSES = {
  margin: (y, [s]) => -y * s,
  logLoss: (y, [s]) => softplus(-y * s),
  absoluteError: (y, [s]) => Math.abs(y - s),
  pinball: (y, [s], { tau }) => Math.max(tau * (y - s), (tau - 1) * (y - s)),
  squaredError: (y, [s]) => (y - s) ** 2 / 2,
  huberError: (y, [s], { delta }) => huber(y - s, -delta, delta),
  poisson: (y, [s]) => Math.exp(s) - y * s + (y > 0 ? y * Math.log(y) : 0) - y,
  multiclassLogLoss: (y, s) =>
    logMeanExp(
      s,
      s.map(() => 1 / s.length),
      1,
    ) +
    Math.log(s.length) -
    s[y],
  multiclassMargin: (y, s) => largest(s.filter((_, k) => k !== y)) - s[y],
};

/** The objective of a model, and by what share it breaks its balls, signs and constraints. */
export function evaluated({ x, y, weights, offset }, spec, model) {
  const [w, intercepts, cols] = [[...model.w], typeof model.b === "number" ? [model.b] : [...model.b], x[0].length];
  const scores = x.map((row, i) =>
    intercepts.map((b, k) => total(row, (entry, j) => entry * w[k * cols + j]) - b + (offset?.[i] ?? 0)),
  );
  const kept = (values) => values.filter((_, i) => (weights?.[i] ?? 1) > 0);
  // A set's distributions have an entry for each row, also those of weight 0.
  const onKept = (key, value) =>
    key === "probabilities" ? value.map(kept) : key === "scale" && value.length ? kept(value) : value;
  function riskAt({ risk, loss = spec.loss ?? { type: "margin" }, rows }) {
    const masses = y.map((_, i) => (weights?.[i] ?? 1) * (rows?.[i] ?? 1));
    if (loss.type === "pairwiseMargin") {
      const of = (label) => [...y.keys()].filter((i) => y[i] === label && masses[i] > 0);
      const pairs = of(-1).flatMap((i) => of(1).map((j) => [scores[i][0] - scores[j][0], masses[i] * masses[j]]));
      const whole = total(pairs, ([, own]) => own);
      return riskOf(
        risk,
        pairs.map(([value]) => value),
        pairs.map(([, own]) => own / whole),
      );
    }
    const [losses, mass] = [y.map((label, i) => LOSSES[loss.type](label, scores[i], loss)), total(masses)];
    const used = (values) => values.filter((_, i) => masses[i] > 0);
    return riskOf(
      JSON.parse(JSON.stringify(risk), onKept),
      used(losses),
      used(masses).map((own) => own / mass),
    );
  }
  const penalty = total(spec.regularizer, ({ type, norm, weight }) =>
    type === "ball" ? 0 : type === "penalty" ? weight * normOf(norm, w) : (weight / 2) * normOf(norm, w) ** 2,
  );
  // The size of what is added up in a score, of which rounding takes a share.
  const size =
    largest(kept(x).map((row) => total(w, (entry, j) => Math.abs(entry * row[j % cols])))) +
    largest(intercepts.map(Math.abs));
  const excesses = [
    ...spec.regularizer.map(({ norm, radius }) => (radius ? normOf(norm, w) / radius - 1 : 0)),
    ...w.map((entry, j) => +(entry * (spec.nonnegative ? 1 : (spec.signs?.[j % cols] ?? 0)) < 0)),
    ...intercepts.map((b) => +(spec.intercept === false && b !== 0)),
    ...(spec.constraints ?? []).map(({ coefficients, min = -Infinity, max = Infinity, ...bounded }) => {
      const value = coefficients ? total(w, (entry, j) => entry * coefficients[j]) : riskAt(bounded);
      const scale = coefficients ? total(w, (entry, j) => Math.abs(entry * coefficients[j])) : size;
      return Math.max(value - max, min - value) / (1 + scale + Math.abs(value));
    }),
  ];
  return { objective: riskAt(spec) + penalty, excess: largest(excesses), size };
}
