import type { Goal } from "../catalogue/goal.js";
import type { Sample } from "../catalogue/types.js";
import { dot, gather, scaled, scatter } from "../linalg/arrays.js";
import { loadRows } from "../linalg/load.js";
import type { Matrix } from "../linalg/matrix.js";
import type { Rows } from "../linalg/rows.js";
import type { Workspace } from "../linalg/workspace.js";

export interface Point {
  readonly w: Float64Array;
  readonly b: number;
}

/** Minimise the goal over w and b, where the losses are L = matrix·w + y·b and have the probabilities p. */
export interface Problem {
  readonly workspace: Workspace;
  readonly matrix: Matrix;
  readonly y: Float64Array;
  readonly p: Float64Array;
  readonly goal: Goal;
  /** The root mean square of each column. */
  readonly spreads: Float64Array;
}

/** A problem on centred rows without their empty columns, and the way between its points and the caller's. */
export interface Posed {
  readonly problem: Problem;
  toInput(point: Point): Point;
  fromInput(point: Point): Point;
}

export const normsOf = ({ terms, noise }: Goal) => [...terms, ...(noise ? [noise] : [])].map(({ norm }) => norm);

/** Whether the regularizer keeps w from running off, whatever the risk. */
export const confinesWeights = ({ terms }: Goal) => terms.some(({ kind }) => kind !== "penalty");

export function poseProblem(workspace: Workspace, x: Rows, cols: number, { y, p, kept }: Sample, goal: Goal): Posed {
  const { matrix, columns, centre, spreads } = loadRows(workspace, x, {
    cols,
    kept,
    factors: scaled(y, -1),
    centred: goal.intercept,
    dropEmptyColumns: !normsOf(goal).some((norm) => norm.opaque),
  });
  const signs = goal.signs && columns ? gather(goal.signs, columns) : goal.signs;
  return {
    problem: { workspace, matrix, y, p, spreads, goal: { ...goal, signs } },
    toInput: ({ w, b }) => ({ w: columns ? scatter(w, columns, cols) : w, b: b + dot(centre, w) }),
    fromInput(point) {
      const w = columns ? gather(point.w, columns) : Float64Array.from(point.w);
      return { w, b: goal.intercept ? point.b - dot(centre, w) : 0 };
    },
  };
}
