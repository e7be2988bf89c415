import { defineSetConstraint } from "../../entry.js";
import { checkLabels } from "../../losses/labels.js";
import { type Bounds, bounds, ratioWithin } from "./ratio.js";

/** Bounds on the mass of class +1 divided by the mass of class −1. */
export const classRatio = defineSetConstraint({
  type: "classRatio",
  fields: { ...bounds },
  build: (limits: Bounds) => limits,
  make(limits, context) {
    checkLabels(context.sample, (own) => Math.abs(own) === 1, "a constraint on classes needs labels of 1 and -1");
    const inClass = (label: number) => context.sample.y.map((value) => +(value === label));
    return ratioWithin(inClass(1), inClass(-1), limits, context);
  },
});
