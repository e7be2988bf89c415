import type { Steps } from "../../linalg/steps.js";
import { Bracket } from "../bracket.js";
import { type Method, runMethods, type Search, type Start } from "../method.js";
import type { Point, Problem } from "../problem.js";

/** Solves a problem with the same rows and fewer columns, by the methods other than `caller`. */
export function* solveReduced(
  { bracket: outer, methods }: Search,
  caller: Method,
  problem: Problem,
  tolerance: number,
  start?: Start,
): Steps<Bracket<Point>> {
  const { baseline } = outer;
  const bracket = new Bracket<Point>(baseline, tolerance);
  bracket.rounding = outer.rounding;
  bracket.offerPoint({ w: new Float64Array(problem.matrix.cols), b: baseline.b }, baseline.value);
  yield* runMethods({ problem, bracket, start, methods: methods.filter((method) => method !== caller) });
  return bracket;
}
