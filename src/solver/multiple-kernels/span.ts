// A problem with several kernels, on the span of a few functions of each.

import type { KernelFunction } from "../../certificate/kernel.js";
import { LinearCertificate } from "../../certificate/linear.js";
import { dot, largest, plusScaled, scaled, sum } from "../../linalg/arrays.js";
import { Block } from "../../linalg/kernel/products.js";
import { optimise } from "../algorithm.js";
import type { TraceEntry } from "../trace.js";
import { groupedProblem } from "./grouped-problem.js";
import type { KernelsSearch } from "./run.js";

/** A function whose length is below this share of the largest is taken for 0. */
const NEGLIGIBLE = 1e-8;

/** The best model in the span of the directions, each a function for every kernel. It also tells ℓ and r. */
export function* bestInSpan(
  { context, certificate, plan }: KernelsSearch,
  directions: readonly KernelFunction[][],
  trace: TraceEntry[],
) {
  const { workspace } = context;
  const rows = context.sample.p.length;
  const span = directions[0].map((_, j) => orthonormal(directions.map((functions) => functions[j])));
  const widths = span.map(({ length }) => length);
  const features = Block.zeros(workspace, rows, sum(widths));
  const functions = span.flat();
  for (let i = 0; i < rows; i++) features.rowIn(workspace, i).assign(functions.map(({ values }) => values[i]));
  const { problem, lengthsOf, partOf, interceptOf } = groupedProblem(certificate.problem, features, widths);
  const own = new LinearCertificate(problem, certificate.nullModel, certificate.tolerance / 100, {
    ownsNullModel: true,
  });
  yield* optimise({ certificate: own, plan, trace });
  const { point, proof } = own;
  if (!point || !proof) return undefined;
  const lengths = lengthsOf(point.w).map((length, _, all) => (length > NEGLIGIBLE * largest(all) ? length : 0));
  const zero = { coefficients: new Float64Array(rows), values: new Float64Array(rows) };
  const functionOf = (j: number) =>
    partOf(point.w, j).reduce<KernelFunction>((total, weight, k) => plus(total, weight, span[j][k]), zero);
  return {
    objective: own.upper,
    functions: span.map((_, j) => (lengths[j] > 0 ? functionOf(j) : zero)),
    b: interceptOf(point)[0],
    dual: proof.dual,
    lengths,
    correlations: lengthsOf(own.correlations(proof.dual)),
  };
}

const plus = (f: KernelFunction, factor: number, g: KernelFunction): KernelFunction => ({
  coefficients: plusScaled(f.coefficients, factor, g.coefficients),
  values: plusScaled(f.values, factor, g.values),
});

/** Gram–Schmidt, twice over, in the kernel's inner product. It drops what is left of a function if that is rounding. */
function orthonormal(functions: readonly KernelFunction[]): KernelFunction[] {
  const basis: KernelFunction[] = [];
  for (const given of functions) {
    let rest = given;
    for (const known of [...basis, ...basis]) rest = plus(rest, -dot(known.coefficients, rest.values), known);
    const { coefficients, values } = rest;
    const square = dot(coefficients, values);
    if (!(square > 1e-11 * Math.sqrt(dot(coefficients, coefficients) * dot(given.values, given.values)))) continue;
    basis.push({ coefficients: scaled(coefficients, square ** -0.5), values: scaled(values, square ** -0.5) });
  }
  return basis;
}
