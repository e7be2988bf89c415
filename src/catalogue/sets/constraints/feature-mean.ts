import * as v from "valibot";
import { defineSetConstraint, numberThat } from "../../entry.js";
import { checkLabels } from "../../losses/labels.js";
import { type Bounds, bounds, ratioWithin } from "./ratio.js";

/** Bounds on the mean under π of a column (counted from 0) within one class. */
export const featureMean = defineSetConstraint({
  type: "featureMean",
  fields: {
    label: v.picklist([1, -1], "1 or -1"),
    feature: numberThat((index) => Number.isInteger(index) && index >= 0, "a column number, counted from 0"),
    ...bounds,
  },
  build: (label: 1 | -1, feature: number, limits: Bounds) => ({ label, feature, ...limits }),
  make({ label, feature, ...limits }, context) {
    const { y, inputColumns, column } = context.sample;
    if (feature >= inputColumns)
      context.refuse("feature", `is ${feature}, but the columns run from 0 to ${inputColumns - 1}`);
    checkLabels(context.sample, (own) => Math.abs(own) === 1, "a constraint on classes needs labels of 1 and -1");
    const inClass = y.map((value) => +(value === label));
    const values = column(feature).map((value, i) => value * inClass[i]);
    return ratioWithin(values, inClass, limits, context);
  },
});
