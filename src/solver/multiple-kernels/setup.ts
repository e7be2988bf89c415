// Reads a spec's list of kernels.

import * as v from "valibot";
import { Compiler } from "../../catalogue/compile.js";
import { listOf, numberThat } from "../../catalogue/entry.js";
import type { CompiledSpec } from "../../catalogue/objective.js";
import { compileSpec, specSchema } from "../../catalogue/objective.js";
import { parseFields } from "../../catalogue/parse-fields.js";
import type { Sample } from "../../catalogue/types.js";
import { checkRow, type Rows, someColumns } from "../../linalg/rows.js";
import type { KernelSetup } from "../kernel/setup.js";
import { readKernel, refuseColumnGuards } from "../kernel/setup.js";

const MAX_KERNELS = 1000;

export interface Part extends KernelSetup {
  /** The columns that it sees. */
  readonly x: Rows;
}

export interface KernelsSetup {
  readonly parts: readonly Part[];
  /** Its regularizer measures the vector of the functions' lengths. */
  readonly compiled: CompiledSpec;
  readonly cacheBytes: number;
}

export function readKernels(spec: unknown, whole: Rows, sample: Sample): KernelsSetup {
  const fields = parseFields(specSchema, spec, "spec");
  const compiler = new Compiler(sample, 0);
  const { kernels = [] } = fields;
  if (fields.kernel !== undefined) compiler.refuse("kernel", "cannot go with kernels; put it in that list");
  if (kernels.length === 0 || kernels.length > MAX_KERNELS)
    compiler.refuse("kernels", `has ${kernels.length} entries; give from 1 to ${MAX_KERNELS}`);
  if (fields.nonnegative || fields.signs)
    compiler.refuse(fields.signs ? "signs" : "nonnegative", "has no meaning with several kernels; leave it out");
  refuseColumnGuards(fields, compiler);
  for (const i of sample.kept) checkRow(whole, i);

  const { inputColumns } = sample;
  const isColumn = (j: number) => Number.isInteger(j) && j >= 0 && j < inputColumns;
  const schema = v.strictObject({
    columns: v.optional(listOf(numberThat(isColumn, `a column's number, from 0 to ${inputColumns - 1}`))),
  });
  const parts = kernels.map((given, j): Part => {
    const field = `kernels[${j}]`;
    const isObject = typeof given === "object" && given !== null;
    const { columns: listed, ...own } = (isObject ? given : {}) as { columns?: unknown };
    const { columns } = parseFields(schema, { columns: listed }, `spec.${field}`);
    const x = someColumns(whole, columns);
    const part = readKernel(isObject ? own : given, field, x, {
      ...sample,
      inputColumns: columns?.length ?? inputColumns,
    });
    if (part.shape.family === "given") compiler.refuse(field, "is precomputed; in a list, give it as a custom kernel");
    if ((part.strategy ?? "representer") !== "representer")
      compiler.refuse(`${field}.strategy`, "is for a single kernel; leave it out");
    return { ...part, x, kernelSpec: { ...part.kernelSpec, ...(columns && { columns }) } };
  });

  const compiled = compileSpec(spec, sample, parts.length);
  const custom = compiled.objective.regularizer.terms.some(({ norm }) => norm.opaque);
  if (custom) compiler.refuse("regularizer", "has a custom norm; several kernels need norms of the catalogue");
  const limits = parts.filter(({ cache }) => cache).map(({ cacheBytes }) => cacheBytes);
  return { parts, compiled, cacheBytes: limits.length > 0 ? Math.min(...limits) : parts[0].cacheBytes };
}
