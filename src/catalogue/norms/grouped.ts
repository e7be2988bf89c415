import * as v from "valibot";
import { gather, largest, plusScaled, smallest } from "../../linalg/arrays.js";
import type { Workspace } from "../../linalg/workspace.js";
import { type Context, defineNorm, listOf, nested, numberThat, positive } from "../entry.js";
import { Affine } from "../form/affine.js";
import type { Form } from "../form/form.js";
import type { NormSpec } from "../spec.js";
import type { Interval, Norm, ProximalMap, Term } from "../types.js";
import { Grouping } from "./grouping.js";
import { powerNorm } from "./power.js";
import { mapByShrinking } from "./proximal-maps.js";

export interface GroupedSpec {
  type: "grouped";
  outer: NormSpec;
  /** The group of each column, counted from 0. In `fit` they are by default the columns of the table. */
  groups?: ArrayLike<number>;
  weights?: ArrayLike<number>;
}

const MAX_GROUPS = 1e7;

/** The norm `outer` of the vector of weights_g·‖x_g‖₂. With `l1` outside, it is the group lasso of Yuan and Lin (2006). */
export const grouped = defineNorm({
  type: "grouped",
  fields: {
    outer: nested,
    groups: listOf(numberThat((g) => Number.isInteger(g) && g >= 0 && g < MAX_GROUPS, "a whole number from 0")),
    weights: v.optional(listOf(positive)),
  },
  build: (outer: NormSpec, groups?: ArrayLike<number>, weights?: ArrayLike<number>): Omit<GroupedSpec, "type"> => ({
    outer,
    ...(groups && { groups }),
    ...(weights && { weights }),
  }),
  make({ outer, groups, weights }, context) {
    const columns = context.dimension / context.outputs;
    if (groups.length !== columns)
      context.refuse("groups", `has ${groups.length} entries; give ${columns}, the group of each column`);
    const all = new Int32Array(context.dimension);
    for (let from = 0; from < all.length; from += columns) all.set(groups, from);
    const count = largest(all) + 1;
    if (weights && weights.length !== count)
      context.refuse("weights", `has ${weights.length} entries; give ${count}, one for each group`);
    return overGroups(
      context.norm(outer, "outer", count),
      all,
      weights ? Float64Array.from(weights) : new Float64Array(count).fill(1),
      context,
    );
  },
});

/** `groups` has an entry for each entry of the argument, and `weights` one for each entry of the outer norm's. */
export function overGroups(
  whole: Norm,
  given: Int32Array,
  allWeights: Float64Array,
  context: Pick<Context, "refuse">,
): Norm {
  if (whole.opaque) context.refuse("", "needs a norm of the catalogue to measure lengths, not a custom one");
  const { grouping, present } = Grouping.of(given, allWeights);
  const { groups, weights } = grouping;
  const outer = present.length < allWeights.length ? (whole.restrict?.(present) ?? whole) : whole;
  const isEven = weights.every((weight) => weight === weights[0]);
  if (outer.power === 2 && isEven && weights[0] === 1) return powerNorm(2, groups.length);

  /** Group soft thresholding. */
  function shrink(x: Float64Array, amount: number): Float64Array {
    const before = grouping.lengths(x);
    const after = plusScaled(before, -amount, weights);
    for (let g = 0; g < after.length; g++) after[g] = Math.max(0, after[g]);
    return grouping.rescale(x.slice(), before, after);
  }

  function proximity(): Interval {
    const { power } = outer;
    if (power === undefined) {
      if (!isEven || outer !== whole || present.length < allWeights.length)
        context.refuse("", "has known proximity constants only if its groups have equal weights and none is empty");
      const [low, high] = outer.proximity();
      return [weights[0] * low, weights[0] * high];
    }
    // One end is reached with one group, and the other where Hölder's inequality is tight.
    const { value } = powerNorm(1 / Math.abs(1 / power - 1 / 2), weights.length);
    return power < 2 ? [smallest(weights), value(weights)] : [1 / value(weights.map(inverse)), largest(weights)];
  }

  let dual: Norm | undefined;
  const isLasso = outer.power === 1;
  return {
    polyhedral: outer.polyhedral && weights.length === groups.length,
    grouped: { grouping, outer },
    threshold: outer.threshold,
    shrink: isLasso ? shrink : undefined,
    proximalMap: isLasso ? mapByShrinking : isEven && outer.proximalMap ? mapOnLengths : undefined,
    proximity,
    dual: () => (dual ??= overGroups(whole.dual(), given, allWeights.map(inverse), context)),
    value: (x) => outer.value(grouping.lengths(x, 1)),
    epigraph: (form, x) => epigraphOverGroups(form, x, grouping, outer),
    restrict: (places) => overGroups(outer, Int32Array.from(gather(groups, places)), weights, context),
  };
}

const inverse = (value: number) => 1 / value;

function epigraphOverGroups(form: Form, x: Affine, grouping: Grouping, outer: Norm): Affine {
  const { groups, weights } = grouping;
  if (groups.every((g, j) => g === j)) return outer.epigraph(form, x.times(weights));
  const lengths = grouping.members().map((members) => {
    const part = x.part(members);
    return powerNorm(members.length > 1 ? 2 : Infinity, members.length).epigraph(form, part);
  });
  if (outer.power === 1) return Affine.combination(lengths, weights);
  const units = lengths.map((_, g) => weights.map((weight, k) => (k === g ? weight : 0)));
  const vector = new Affine(new Map(), 0, { side: "weight", size: weights.length }).plus(
    Affine.combination(lengths, units),
  );
  return outer.epigraph(form, form.declareAbs(vector, vector));
}

/** With equal weights, the map keeps each group's direction, and takes the lengths through the outer norm's map. */
function mapOnLengths(workspace: Workspace, term: Term, length: number): ProximalMap {
  const { grouping, outer } = term.norm.grouped as NonNullable<Norm["grouped"]>;
  const { length: count, 0: weight } = grouping.weights;
  const map = outer.proximalMap?.(workspace, term.withNorm(outer), count) as ProximalMap;
  const lengths = workspace.vector(count);
  return (x, step) => {
    const before = grouping.lengths(workspace.view(x, length), 1);
    workspace.view(lengths, count).set(before);
    map(lengths, step * weight ** 2);
    grouping.rescale(workspace.view(x, length), before, workspace.view(lengths, count));
  };
}
