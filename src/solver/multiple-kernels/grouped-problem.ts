import { overGroups } from "../../catalogue/norms/grouped.js";
import { Grouping } from "../../catalogue/norms/grouping.js";
import { Regularizer } from "../../catalogue/regularizer.js";
import type { KernelProblem } from "../../certificate/kernel.js";
import { InputError } from "../../errors.js";
import { plusScaled, range } from "../../linalg/arrays.js";
import type { Block } from "../../linalg/kernel/products.js";
import { centringOf, problemOn } from "../../problem/pose.js";
import type { Point } from "../../problem/problem.js";
import { loadFeatures } from "../reductions/kernel-features.js";

/** The linear problem on orthonormal features, of which each kernel has so many, as one group. It takes their memory. */
export function groupedProblem(given: KernelProblem, features: Block, widths: readonly number[]) {
  const { workspace, outputs, regularizer } = given;
  const loaded = loadFeatures(workspace, features, given);
  const kernelOf = widths.flatMap((width, j) => Array<number>(width).fill(j));
  const groups = range(0, outputs * kernelOf.length).map((at) => kernelOf[at % kernelOf.length]);
  const ones = new Float64Array(widths.length).fill(1);
  const refuse = (_: string, complaint: string) => {
    throw new InputError(`the norm of the kernels ${complaint}`);
  };
  const terms = regularizer.terms.map((term) => term.withNorm(overGroups(term.norm, groups, ones, { refuse })));
  const grouping = new Grouping(groups, ones);
  return {
    problem: problemOn(workspace, loaded, given, { ...given, regularizer: new Regularizer(terms) }),
    /** For each kernel. */
    lengthsOf: (w: Float64Array) => grouping.lengths(w),
    /** The weights of output k on the features of kernel j. */
    partOf(w: Float64Array, j: number, k = 0): Float64Array {
      const from = k * kernelOf.length + kernelOf.indexOf(j);
      return w.subarray(from, from + widths[j]);
    },
    /** b, as it goes with features that are not centred. */
    interceptOf: ({ w, b }: Point) => plusScaled(b, 1, centringOf(given, loaded.centre, w)),
  };
}
