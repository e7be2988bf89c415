import { defineConstraint } from "../entry.js";
import { type Bounds, bounds, ratioWithin } from "./ratio.js";

/** Bounds on the mass of class +1 divided by the mass of class −1. */
export const classRatio = defineConstraint({
  type: "classRatio",
  fields: { ...bounds },
  spell: (limits: Bounds) => limits,
  make(limits, context) {
    const inClass = (label: number) => context.sample.y.map((value) => +(value === label));
    return ratioWithin(inClass(1), inClass(-1), limits, context);
  },
});
