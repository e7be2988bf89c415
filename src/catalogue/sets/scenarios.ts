import { dot, largest } from "../../linalg/arrays.js";
import { defineSet, listOf, nonnegative } from "../entry.js";
import { distributionOnRows } from "../probabilities.js";
import { smoothLinear, smoothMaximum } from "../smooth/combinators.js";
import { attainedAt } from "./supports.js";

/** Finitely many distributions on the rows. The set is not convex. */
export const scenarios = defineSet({
  type: "scenarios",
  fields: { probabilities: listOf(listOf(nonnegative)) },
  build: (probabilities: readonly ArrayLike<number>[]) => ({ probabilities }),
  make({ probabilities }, context) {
    const members = probabilities.map((row, k) => distributionOnRows(row, `probabilities[${k}]`, context));
    return {
      polyhedral: true,
      distributional: false,
      members,
      withSupport: attainedAt((z) => {
        const means = Float64Array.from(members, (member) => dot(member, z));
        return members[Math.max(0, means.indexOf(largest(means)))];
      }),
      smoothed: smoothMaximum(members.map((member) => smoothLinear(1, 0, member))),
      support: (form, z) => form.upperBound(...members.map((member) => z.sum(member))),
    };
  },
});
