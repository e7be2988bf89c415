// For functions known only by values and subgradients: each is replaced by the maximum of its tangent planes so far.
import type { Affine } from "../../catalogue/form/affine.js";
import { dot, largestMagnitude, plusScaled, scaled, sumOfMagnitudes } from "../../linalg/arrays.js";
import type { Steps } from "../../linalg/steps.js";
import type { Formulation } from "../formulate.js";
import { dualBound } from "../interior/bounds.js";
import { type Approach, Embedding } from "../interior/embedding.js";
import { iterate } from "../interior/iterate.js";
import { addCoefficient } from "../interior/layout.js";
import { offerPoint, type Search } from "../method.js";
import { lossesAt, madeFeasible, objectiveAt } from "../objective.js";
import { confinesWeights, type Point, type Problem } from "../problem.js";
import { Planes } from "./planes.js";
import { stretch } from "./stretch.js";
import { VanishingWeights } from "./vanishing-weights.js";

/** Cuts are made this far from the best point towards the master's, which keeps the master from swinging about. */
const REACH = 0.2;
/** A cut is dropped once it has been slack in this many masters in a row. */
const RETIREMENT = 12;
/** The method gives up after this many masters in a row that do not narrow the bracket by a twentieth. */
const PATIENCE = 150;
/** It also gives up after this many masters that stall, each of which takes the steps of dozens. */
const MOST_STALLS = 20;

/** A point, with each oracle's argument there. */
interface Trial {
  readonly point: Point;
  readonly inputs: readonly Float64Array[];
}

/** An oracle's argument at the embedding's point. Along a ray, constants are left out. */
function argumentAt(
  problem: Problem,
  embedding: Embedding,
  { terms, constant, block }: Affine,
  ray: boolean,
): Float64Array {
  const size = block?.size ?? 1;
  const z = new Float64Array(size);
  const w = embedding.weightsOfPoint();
  if (!ray) addCoefficient(z, 0, { size }, constant);
  for (const [variable, coefficient] of terms) {
    if (variable.kind === "shared") addCoefficient(z, 0, { size }, coefficient, embedding.valueOfVariable(variable));
    if (variable.kind !== "input") continue;
    const { side, indices } = variable.block;
    const input =
      side === "weight" ? w : lossesAt({ ...problem, goal: { ...problem.goal, noise: undefined } }, { w, b: 0 });
    addCoefficient(z, 0, { size }, coefficient, 1, indices ? Float64Array.from(indices, (i) => input[i]) : input);
  }
  return z;
}

export function* cuttingPlanes(search: Search, { program, intercept }: Formulation, approach: Approach): Steps {
  const { problem, bracket } = search;
  const { workspace, matrix, goal } = problem;
  const { top } = workspace;
  const oracles = program.oracles.map((use) => new Planes(use));
  for (const planes of oracles) planes.cutAt(new Float64Array(planes.use.argument.block?.size ?? 1));
  const ground = { ...problem, pulls: new WeakMap() };
  let best: Trial | undefined;
  let [record, idleRounds, farness, rays, stalls] = [Infinity, 0, 1, 0, 0];

  while (!bracket.verdict && idleRounds++ < PATIENCE && stalls < MOST_STALLS) {
    workspace.top = top;
    const inequalities = [...program.inequalities, ...oracles.flatMap(({ cuts }) => cuts.map((cut) => cut.row))];
    const embedding = new Embedding({ ...program, inequalities }, ground, approach);
    const vanishing = new VanishingWeights(problem);
    const ending = yield* solveMaster(search, embedding, vanishing);
    const ray = ending === "ray";
    if (ending === "stalled") stalls++;
    const point = { w: embedding.weightsOfPoint(), b: embedding.valueOf(intercept) };
    const master = { point, inputs: oracles.map(({ use }) => argumentAt(problem, embedding, use.argument, ray)) };
    if (!master.inputs.every((z) => z.every(Number.isFinite)) || stretch(search, point)) return;

    if (ray) {
      // Cut ever farther along the ray, until it is cut off or the true objective is seen to fall along it without end.
      const length =
        Math.max(...[...master.inputs, lossesAt(problem, point)].map(largestMagnitude)) || largestMagnitude(point.w);
      const at = (distance: number) => ({ w: scaled(point.w, distance / length), b: (point.b * distance) / length });
      const fallen = (distance: number) => objectiveAt(problem, madeFeasible(goal, at(distance)));
      for (const [k, planes] of oracles.entries()) {
        const { slope } = planes.cutAt(scaled(master.inputs[k], farness / length));
        const excess = dot(slope, master.inputs[k]) - embedding.valueOf(planes.use.bound);
        if (excess <= 1e-6 * sumOfMagnitudes(slope) * length) farness = Math.min(1e12, 10 * farness);
      }
      // The baseline has already settled whether b alone can fall for ever.
      if (farness >= 1e9 && !confinesWeights(goal))
        bracket.unbounded = fallen(farness) - fallen(farness / 10) < -1e-9 * farness;
      // Each weight may take a cut or two to confine.
      if (++rays <= 4 * matrix.cols) idleRounds = 0;
      continue;
    }

    for (const planes of oracles) {
      for (const cut of planes.cuts) cut.idle = embedding.isSlack(cut.row) ? cut.idle + 1 : 0;
      planes.cuts = planes.cuts.filter((cut) => cut.idle < RETIREMENT + matrix.cols);
    }
    const upper = bracket.upper;
    const tidy = madeFeasible(goal, { w: vanishing.zeroed(point.w), b: point.b });
    if (bracket.prefer(tidy, objectiveAt(problem, tidy))) {
      // A value below its planes would close the bracket too, so the last point is checked like the others.
      for (const [k, planes] of oracles.entries()) planes.cutAt(master.inputs[k]);
      return;
    }
    if (!best || bracket.upper < upper) best = master;
    const between = best === master ? master : towards(best, master);
    const before = bracket.upper;
    if (between !== master) offerPoint(search, between.point);
    if (bracket.upper < before) best = between;
    for (const [k, planes] of oracles.entries()) {
      const { slope, offset } = planes.cutAt(between.inputs[k]);
      const atMaster = dot(slope, master.inputs[k]) + offset;
      // Every round must cut the master's point off.
      if (between !== master && atMaster <= embedding.valueOf(planes.use.bound) + 0.1 * (bracket.upper - bracket.lower))
        planes.cutAt(master.inputs[k]);
    }
    if (bracket.upper - bracket.lower < 0.95 * record) [record, idleRounds] = [bracket.upper - bracket.lower, 0];
  }
}

const towards = (from: Trial, to: Trial): Trial => {
  const mix = (a: Float64Array, b: Float64Array) => plusScaled(scaled(a, 1 - REACH), REACH, b);
  return {
    point: { w: mix(from.point.w, to.point.w), b: from.point.b + REACH * (to.point.b - from.point.b) },
    inputs: from.inputs.map((z, k) => mix(z, to.inputs[k])),
  };
};

/** Solves the master only as closely as the bracket is known. It is a relaxation, so its bound holds for the problem. */
function solveMaster({ problem, bracket }: Search, embedding: Embedding, vanishing: VanishingWeights) {
  // A norm that is known only by its cuts confines nothing until there are enough of them.
  const terms = problem.goal.terms.filter(({ norm }) => !norm.opaque);
  return iterate(embedding, confinesWeights({ ...problem.goal, terms }) ? "without weights" : "any", function* () {
    const { gapEstimate, costEstimate } = embedding;
    vanishing.record(embedding.weightsOfPoint(), gapEstimate);
    const size = Math.max(Math.abs(costEstimate), 1e-2 * bracket.baseline.scale);
    const known = Math.min(bracket.upper - Math.max(bracket.lower, costEstimate), size);
    const wanted = Math.max(0.1 * known, 0.2 * bracket.allowance(costEstimate));
    if (gapEstimate > wanted) return "advance";
    const bound = yield* dualBound(embedding, size);
    if (!bound) return gapEstimate < 0.1 * bracket.allowance(costEstimate) ? "centre" : "advance";
    bracket.offerBound(bound.value, bound);
    return costEstimate - bound.value > 2 * wanted ? "advance" : "stop";
  });
}
