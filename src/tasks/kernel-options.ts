// How a fit spells its kernel: by name with loose parameters, as the command does, or whole.

import * as v from "valibot";
import { nested } from "../catalogue/entry.js";
import type { KernelOptions } from "../catalogue/kernels/kernel.js";
import type { KernelSpec, Spec } from "../catalogue/spec.js";
import { isKernelSpec } from "../catalogue/spec.js";
import { InputError } from "../errors.js";
import { optionError } from "./fields.js";

export const KERNEL_NAMES = ["linear", "rbf", "polynomial"] as const;

/** It sees the named columns of the table, or all. With "each" it stands for one kernel on every column alone. */
export type NamedKernel = KernelSpec & { readonly columns?: "each" | readonly string[] | ArrayLike<number> };

export interface KernelChoice extends KernelOptions {
  /** The score is a sum with a function for each, and `norm` measures their lengths. */
  readonly kernels?: readonly ((typeof KERNEL_NAMES)[number] | NamedKernel)[];
  /** Makes `c-svm` the default preset. The model then holds training rows. */
  readonly kernel?: (typeof KERNEL_NAMES)[number] | KernelSpec;
  /** By default 1/(columns × variance) of the prepared rows. */
  readonly gamma?: number;
  /** Of `polynomial`; 3 and 0 by default. */
  readonly degree?: number;
  readonly coef0?: number;
}

/** Their values are checked with the spec that they end up in. */
const PARAMETERS = {
  gamma: nested,
  degree: nested,
  coef0: nested,
  strategy: nested,
  rank: nested,
  landmarks: nested,
  cache: nested,
};

const oneKernel = v.union(
  [v.picklist(KERNEL_NAMES), v.looseObject({})],
  `one of ${KERNEL_NAMES.join(", ")}, or a kernel's spec`,
);

export const kernelFields = {
  kernel: oneKernel,
  kernels: v.array(oneKernel, "a list of kernels"),
  ...PARAMETERS,
};

type Options = KernelChoice & { readonly spec?: Spec };

export const usesKernels = (options: Options) => Boolean(kernelsOf(options) ?? kernelOf(options));

/** The kernels of a fit that has several. Each takes those of the loose parameters that it has and does not set. */
export function kernelsOf(options: Options): NamedKernel[] | undefined {
  const { kernels = options.spec?.kernels, gamma, degree, coef0, strategy, rank, landmarks, cache } = options;
  if (!Array.isArray(kernels)) return undefined;
  if (options.kernel || (options.kernels && isKernelSpec(options.spec)))
    throw optionError("kernels", "cannot go with another kernel; put them all in one list");
  return kernels.map((given) => {
    const kernel = typeof given === "string" ? { type: given } : { ...given };
    const own = { ...(kernel.type !== "linear" && { gamma }), ...(kernel.type === "polynomial" && { degree, coef0 }) };
    const loose = Object.entries({ ...own, strategy, rank, landmarks, cache }).filter(([name]) => !(name in kernel));
    return kernelOf({ kernel, ...Object.fromEntries(loose) }) as NamedKernel;
  });
}

/** The kernel of a fit, if it has just one. */
export function kernelOf(options: Options): KernelSpec | undefined {
  if (options.kernels ?? options.spec?.kernels) return undefined;
  const { kernel = options.spec?.kernel } = options;
  const names = Object.keys(PARAMETERS) as (keyof typeof PARAMETERS)[];
  const given = names.filter((name) => options[name] !== undefined);
  if (options.kernel && options.spec?.kernel)
    throw optionError("kernel", "cannot go with a spec that has a kernel; give one or the other");
  if (!kernel) {
    if (given.length > 0) throw optionError(given[0], `is a setting of a kernel; name one too, such as rbf`);
    return undefined;
  }
  const whole = typeof kernel === "string" ? { type: kernel } : kernel;
  if (whole.type === "precomputed" || whole.type === "custom")
    throw new InputError(
      `a saved model cannot hold a ${whole.type} kernel; use solve and decisionFunction, or one of ${KERNEL_NAMES.join(", ")}`,
      { code: "unsupported", field: "kernel" },
    );
  const twice = given.find((name) => name in whole);
  if (twice) throw optionError(twice, `is given both in the kernel and beside it; give it in one place`);
  const unfit = given.find(
    (name) =>
      (whole.type !== "polynomial" && /degree|coef0/.test(name)) || (whole.type === "linear" && name === "gamma"),
  );
  if (unfit)
    throw new InputError(`the ${whole.type} kernel has no ${unfit}; leave it out or change the kernel`, {
      field: unfit,
    });
  return { ...whole, ...Object.fromEntries(given.map((name) => [name, options[name]])) } as KernelSpec;
}
