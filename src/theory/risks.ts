// Risks as functions of the losses.

import { Compiler } from "../catalogue/compile.js";
import { isTranslationInvariant } from "../catalogue/families.js";
import type { RiskSpec } from "../catalogue/spec.js";
import type { Sample } from "../catalogue/types.js";
import { describeValue, InputError } from "../errors.js";
import { gather, scaled, scatter } from "../linalg/arrays.js";
import { upperQuantile } from "../linalg/order.js";
import { refuseEmptySets } from "../problem/empty-sets.js";
import { valueOfRisk } from "../problem/evaluate.js";
import type { Data } from "../solver/types.js";
import { conjugateOfRisk } from "./conjugates.js";
import { subgradientByForm } from "./inner-solves.js";
import { checkedDual, checkedVector, inWorkspace, partialSample, unknownSample } from "./inputs.js";

export interface Traits {
  readonly monotone: boolean;
  readonly translationInvariant: boolean;
  readonly homogeneous: boolean;
  readonly polyhedral: boolean;
  /** Monotone, translation invariant and homogeneous. */
  readonly coherent: boolean;
}

/** How far outside its domain a conjugate still counts as finite. */
const DOMAIN_TOLERANCE = 1e-6;

function compiled(spec: RiskSpec, sample: Sample) {
  const compiler = new Compiler(sample, 0, "");
  const risk = compiler.risk(spec, "risk");
  inWorkspace((workspace) => refuseEmptySets(workspace, compiler.tally.doubtfulSets, sample.p));
  return risk;
}

/** The risk, and a vector with one entry for each row, both without the rows of weight 0. */
function onRows(spec: RiskSpec, list: ArrayLike<number>, name: string, rows: Partial<Data>) {
  const sample = partialSample(checkedVector(list, name).length, rows);
  const risk = compiled(spec, sample);
  return { risk, sample, p: sample.p, vector: gather(list, sample.kept) };
}

/** The traits under these rows' weights or, without rows, those that hold for all data. */
export function riskTraits(risk: RiskSpec, rows: Partial<Data> = {}): Traits {
  const count = (rows.y ?? rows.weights)?.length;
  const { traits } = compiled(risk, count === undefined ? unknownSample() : partialSample(count, rows));
  const { monotone, homogeneous, polyhedral } = traits;
  const translationInvariant = isTranslationInvariant(traits);
  const coherent = monotone && translationInvariant && homogeneous;
  return { monotone, translationInvariant, homogeneous, polyhedral, coherent };
}

/** F(L) */
export function riskValue(spec: RiskSpec, losses: ArrayLike<number>, rows: Partial<Data> = {}): number {
  const { risk, vector, p } = onRows(spec, losses, "losses", rows);
  return valueOfRisk(risk, vector, p);
}

/** A λ with F(L′) ≥ F(L) + λ·(L′ − L) for all L′. */
export function riskSubgradient(spec: RiskSpec, losses: ArrayLike<number>, rows: Partial<Data> = {}): Float64Array {
  const { risk, vector, p, sample } = onRows(spec, losses, "losses", rows);
  if (risk.improper) throw new InputError(risk.improper);
  return scatter(risk.subgradient?.(vector, p) ?? subgradientByForm(risk, vector, p), sample.kept, losses.length);
}

/** F*(λ), the supremum of λ·L − F(L). */
export function riskConjugate(spec: RiskSpec, dual: ArrayLike<number>, rows: Partial<Data> = {}): number {
  const { risk, vector, p, sample } = onRows(spec, dual, "dual", rows);
  checkedDual(dual, sample);
  const { value, violation } = conjugateOfRisk(risk, vector, p);
  return violation <= DOMAIN_TOLERANCE ? value : Infinity;
}

/** VaR: the least c such that the losses of at most c have the probability alpha. It is not convex, so no spec takes it. */
export function valueAtRisk(alpha: number, losses: ArrayLike<number>, rows: Partial<Data> = {}): number {
  if (!(typeof alpha === "number" && alpha >= 0 && alpha <= 1))
    throw new InputError(`alpha is ${describeValue(alpha)}; give a number from 0 to 1`, { field: "alpha" });
  const { kept, p } = partialSample(checkedVector(losses, "losses").length, rows);
  return 0 - upperQuantile(scaled(gather(losses, kept), -1), p, Math.max(alpha, Number.MIN_VALUE));
}
