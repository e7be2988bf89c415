import type { KernelData } from "./kernel-data.js";

/** One kernel's function, on the prepared columns that it sees: all of them, unless some are listed. */
export interface KernelPart {
  readonly kernel: Exclude<KernelData["kernel"], { type: "sum" }> & { readonly columns?: readonly number[] };
  readonly coefficients: readonly number[];
}

/** A classifier's score is the sum of its parts, less b. */
export function kernelParts({ kernel, coefficients, supportRows: { rows } }: KernelData): KernelPart[] {
  const kernels = kernel.type === "sum" ? kernel.kernels : [kernel];
  return kernels.map((own, j) => ({ kernel: own, coefficients: coefficients.slice(j * rows, (j + 1) * rows) }));
}
