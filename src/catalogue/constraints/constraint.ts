import type { Define } from "../entry.js";
import { defineEntry } from "../entry.js";
import type { Constraint, LossRows } from "../types.js";

/** A constraint is made once the spec's own loss is known. */
export type ConstraintMaker = (main: LossRows, outputs: number) => Constraint;

export const defineConstraint: Define<ConstraintMaker> = defineEntry<ConstraintMaker>();
