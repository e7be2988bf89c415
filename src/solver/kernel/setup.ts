// Reads a spec's kernel, refuses what has no meaning with one, and makes its matrix.

import { Compiler, registryOf } from "../../catalogue/compile.js";
import * as kernels from "../../catalogue/kernels/index.js";
import type { Kernel } from "../../catalogue/kernels/kernel.js";
import type { CompiledSpec } from "../../catalogue/objective.js";
import { compileSpec, specSchema } from "../../catalogue/objective.js";
import { parseFields } from "../../catalogue/parse-fields.js";
import type { KernelOnColumns, KernelSpec } from "../../catalogue/spec.js";
import type { Sample } from "../../catalogue/types.js";
import { InputError } from "../../errors.js";
import { FormulaMatrix } from "../../linalg/kernel/formula-matrix.js";
import type { KernelMatrix } from "../../linalg/kernel/kernel-matrix.js";
import { centreOf, RowReader, squaredLength } from "../../linalg/kernel/reader.js";
import type { KernelShape } from "../../linalg/kernel/shape.js";
import type { Rows } from "../../linalg/rows.js";
import type { Steps } from "../../linalg/steps.js";
import type { Workspace } from "../../linalg/workspace.js";
import { functionMatrix, givenMatrix } from "./user-kernel.js";

const KERNELS = registryOf(kernels);
const DEFAULT_CACHE = 1024;

export interface KernelSetup extends Omit<Kernel, "shape"> {
  readonly shape: KernelShape;
  /** The kernel as the user gave it, with its defaults filled in. */
  readonly kernelSpec: KernelOnColumns;
  /** The length of one output's weights. */
  readonly length: number;
  readonly cacheBytes: number;
}

export interface Setup extends KernelSetup {
  readonly compiled: CompiledSpec;
}

export function readSetup(spec: unknown, x: Rows, sample: Sample): Setup {
  const fields = parseFields(specSchema, spec, "spec");
  const compiler = new Compiler(sample, 0);
  const kernel = readKernel(fields.kernel, "kernel", x, sample);
  if (kernel.strategy === "coefficients") {
    const field = (["rank", "landmarks"] as const).find((name) => kernel[name] !== undefined);
    if (field) compiler.refuse(`kernel.${field}`, 'cannot go with the strategy "coefficients"; use "representer"');
  } else if (fields.nonnegative || fields.signs)
    compiler.refuse(
      fields.signs ? "signs" : "nonnegative",
      'has no meaning for eigenvectors, whose signs are arbitrary; with a kernel it needs the strategy "coefficients"',
    );
  refuseColumnGuards(fields, compiler);
  return { ...kernel, compiled: compileSpec(spec, sample, kernel.length) };
}

export function refuseColumnGuards(fields: { noise?: unknown; constraints: unknown[] }, compiler: Compiler): void {
  if (fields.noise) compiler.refuse("noise", "moves the columns, which a kernel does not use linearly; leave one out");
  const linear = fields.constraints.findIndex((constraint) => (constraint as { type?: string })?.type === "linear");
  if (linear >= 0)
    compiler.refuse(
      `constraints[${linear}]`,
      "bounds the weights of columns, and a kernel model has none; leave one out",
    );
}

export function readKernel(spec: unknown, field: string, x: Rows, sample: Sample): KernelSetup {
  const kernel = new Compiler(sample, 0).make(KERNELS, spec, field);
  const shape = kernel.shape(() => {
    const { variance } = scatterOf(x, sample);
    return variance > 1e-290 ? 1 / variance : 1;
  });
  if (shape.family === "product") checkOffset(x, sample);
  const given = spec as KernelSpec;
  const { family, ...parameters } = shape;
  return {
    ...kernel,
    shape,
    kernelSpec: given.type === "linear" ? { ...given } : { ...given, ...parameters },
    length: Math.min(sample.y.length, kernel.rank ?? Infinity, kernel.landmarks ?? Infinity),
    cacheBytes: 2 ** 20 * (kernel.cache ?? DEFAULT_CACHE),
  };
}

/** Unlike a distance, an inner product depends on the origin, so an offset cannot be taken out of it. */
function checkOffset(x: Rows, sample: Sample): void {
  const { variance, offset } = scatterOf(x, sample);
  if (variance > 0 && variance < 1e-11 * offset)
    throw new InputError(
      (option) =>
        `the rows lie about ${Math.sqrt(offset).toPrecision(2)} from the origin but only ${Math.sqrt(variance).toPrecision(2)} ` +
        `from their mean, so their inner products lose what tells them apart; centre the columns (${option("scale", "standard")}), or use rbf`,
      { code: "data" },
    );
}

/** The sum of the columns' variances under the row weights, and about the squared length of their mean. */
function scatterOf(x: Rows, { kept, p }: Sample) {
  const centre = centreOf(x, kept);
  const reader = new RowReader(x, centre);
  const means = new Float64Array(reader.cols);
  let variance = 0;
  for (let r = 0; r < kept.length; r++) {
    const { indices, values } = reader.read(kept[r]);
    let squares = 0;
    for (let k = 0; k < values.length; k++) {
      means[indices[k]] += p[r] * values[k];
      squares += values[k] * values[k];
    }
    variance += p[r] * squares;
  }
  for (let j = 0; j < means.length; j++) variance -= means[j] * means[j];
  return { variance, offset: squaredLength(centre) };
}

export function* matrixOf(workspace: Workspace, shape: KernelShape, x: Rows, { kept }: Sample): Steps<KernelMatrix> {
  if (shape.family === "given") return yield* givenMatrix(workspace, x, kept);
  if (shape.family === "function") return yield* functionMatrix(workspace, x, kept, shape.value);
  const matrix = new FormulaMatrix(workspace, shape, x, kept);
  yield* matrix.loader(x)(kept, 0);
  const row = matrix.diagonal().findIndex((value) => !(Math.abs(value) < 1e100));
  if (row >= 0)
    throw new InputError(
      `the kernel exceeds 1e100 on row ${kept[row]} (counted from 0); scale the columns, or lower gamma or the degree`,
    );
  return matrix;
}
