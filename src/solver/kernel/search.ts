import type { Sample } from "../../catalogue/types.js";
import type { KernelMatrix } from "../../linalg/kernel/kernel-matrix.js";
import type { Bracket } from "../bracket.js";
import type { Method } from "../method.js";
import type { Expansion } from "./features.js";
import type { Setup } from "./setup.js";

export interface KernelPoint extends Expansion {
  readonly b: number;
}

export interface KernelSearch {
  readonly setup: Setup;
  readonly sample: Sample;
  readonly kernel: KernelMatrix;
  /** Its points are made on demand, as only the last one is needed. */
  readonly bracket: Bracket<() => KernelPoint>;
  readonly methods?: readonly Method[];
  /** Set by a method that can still offer a better point if the solve is stopped. */
  salvage?: () => void;
}
