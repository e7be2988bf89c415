import { range, scaled } from "../../linalg/arrays.js";
import { minimiseOnLine } from "../../linalg/line-search.js";
import { conjugateOfRisk, feasibleDual, type Separable } from "../closed-dual.js";
import { centreIntercept } from "../intercept.js";
import { valueOfRisk } from "../objective.js";
import type { Decomposition } from "./decomposition.js";
import type { KernelSearch } from "./search.js";

/** Offers a decomposition's points and bounds to the bracket. */
export function certifier({ bracket, kernel, sample, setup: { goal } }: KernelSearch, decomposition: Decomposition) {
  const { y, p } = sample;
  const { state, coefficients, sums } = decomposition;
  const [term] = goal.terms;
  const separable = goal.risk.separable as Separable;
  const roots = kernel.diagonal().map((entry) => Math.sqrt(Math.abs(entry)));
  const rows = range(0, y.length);

  const losses = new Float64Array(y.length);

  function riskAt(factor: number, b: number): number {
    for (let i = 0; i < y.length; i++) losses[i] = y[i] * (b - factor * sums[i]);
    return valueOfRisk(goal.risk, losses, p);
  }

  /** Offers `stretch` times the squared problem's point. */
  function offerPoint(stretch: number, length: number, b = stretch * state.threshold()) {
    const factor = stretch / state.weight;
    const risk = riskAt(factor, b);
    const regularizer = term.value(factor * length);
    if (term.kind === "ball" && factor * length > term.size) return { risk, objective: Infinity };
    const point = { rows, coefficients: scaled(coefficients, factor), b };
    bracket.offerPoint(() => point, risk + regularizer);
    if (bracket.verdict === "optimal" && bracket.upper === risk + regularizer && goal.intercept) {
      const centred = centreIntercept({ goal, y, p, workspace: kernel.workspace }, losses, risk);
      if (centred) bracket.prefer(() => ({ ...point, b: b + centred.shift }), centred.value + regularizer);
    }
    return { risk, objective: risk + regularizer };
  }

  function offerBound(length: number) {
    const guess = new Float64Array(y.length);
    for (let i = 0; i < y.length; i++) guess[i] = y[i] * coefficients[i];
    const dual = feasibleDual(separable, { y, p, goal }, guess);
    if (!dual) return { conjugate: Infinity, bound: -Infinity };
    // ‖Γλ‖ is rounded up, for the digits that its square lost and for the repair of λ.
    let [mass, repair] = [0, 0];
    for (let i = 0; i < y.length; i++) {
      mass += roots[i] * Math.abs(guess[i]);
      repair += roots[i] * Math.abs(dual[i] - guess[i]);
    }
    const safeLength = Math.sqrt(length ** 2 + 1e-16 * mass ** 2) + repair;
    const conjugate = conjugateOfRisk(separable, dual, p);
    const shrunk = term.kind === "penalty" && safeLength > term.size ? scaled(dual, term.size / safeLength) : undefined;
    const bound = shrunk ? -conjugateOfRisk(separable, shrunk, p) : -term.conjugate(safeLength) - conjugate;
    bracket.offerBound(bound, { dual: shrunk ?? dual });
    return { conjugate, bound };
  }

  /** An early iterate is too sure of its few rows, and may lose to w = 0 until it is shortened and b is set for all. */
  function salvage(): void {
    const length = decomposition.length();
    if (separable.shifted || length === 0) return;
    const longest = term.kind === "ball" ? Math.min(1, (term.size * state.weight) / length) : 1;
    for (let [stretch, last] = [(1 - 1e-15) * longest, Infinity]; stretch > 1e-3 * longest; stretch /= 2) {
      const b = goal.intercept ? minimiseOnLine((at) => riskAt(stretch / state.weight, at), 0, 1).at : 0;
      const { objective } = offerPoint(stretch, length, b);
      if (objective >= last) return;
      last = objective;
    }
  }

  /** Offers the present point and bound, and tells their gap and that of the squared problem. */
  function certify() {
    const length = decomposition.length();
    const { conjugate, bound } = offerBound(length);
    const own = offerPoint(1, length);
    const toBoundary = ((1 - 1e-15) * term.size * state.weight) / length;
    const stretched = term.kind === "ball" && length > 0 ? offerPoint(toBoundary, length) : own;
    const objective = Math.min(own.objective, stretched.objective);
    return { objective, gap: objective - bound, ownGap: own.risk + length ** 2 / state.weight + conjugate };
  }

  return { certify, salvage };
}
