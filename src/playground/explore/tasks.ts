// What each task makes of the points, and how its scores become a picture.
import type { Place, Point } from "./points.js";
import type { Settings } from "./settings.js";

/** The scores of some places: one list, or one for each class. */
type Scores = readonly Float64Array[];

export interface SceneTask {
  /** The name of each group of points. */
  readonly tools: readonly string[];
  /** The names of the line, of the dashed lines beside it, of a point's margin, and of the figure of its errors. */
  readonly words: { readonly line: string; readonly band: string; readonly margin: string; readonly errors: string };
  /** Why no setting gives a picture. */
  readonly hopeless: string;
  /** The flags of `risksvm train` that go before the spec, and the columns of its file. */
  readonly flags: string;
  readonly header: string;
  /** The colours under and over the zero contours, as series; none for a plain line. */
  readonly fills: readonly number[];
  row(place: Place): number[];
  target(point: Point): number;
  /** Turns scores into functions on the plane whose zero contours are drawn. `own` are the scores of the points. */
  fields(scores: Scores, places: readonly Place[], own: Scores, settings: Settings): Scores;
  /** From the values of those functions at a point. */
  margin(values: readonly number[], point: Point): number;
  /** How far out the dashed lines lie, from the margins of the support vectors. */
  band(margins: readonly number[]): number;
}

const inPlane = {
  row: ({ x, y }: Place) => [x, y],
  words: { line: "Boundary", band: "Margin", margin: "Margin", errors: "Errors" },
  hopeless: "The classes cover each other. Move some points apart.",
  flags: "--numeric x1,x2 --scale none",
  header: "x1,x2,label",
  band: () => 0,
};

export const SCENES: Record<Settings["task"], SceneTask> = {
  two: {
    ...inPlane,
    tools: ["Add +1", "Add −1"],
    fills: [1, 0],
    target: ({ group }) => 1 - 2 * group,
    fields: (scores) => scores,
    margin: ([score], { group }) => (group === 0 ? score : -score),
    band: (margins) => Math.max(0, ...margins),
  },
  three: {
    ...inPlane,
    tools: ["A", "B", "C"],
    fills: [0, 0, 1, 2],
    target: ({ group }) => group,
    fields: (scores) =>
      scores.map((own, k) => own.map((score, i) => score - Math.max(scores[(k + 1) % 3][i], scores[(k + 2) % 3][i]))),
    margin: (leads, { group }) => leads[group],
  },
  regression: {
    tools: ["Add"],
    words: { line: "Prediction", band: "Tube", margin: "Error", errors: "Mean error" },
    hopeless: "A level line is best for these points. Give them a slope.",
    flags: "--task regression --numeric x --scale none",
    header: "x,label",
    fills: [],
    row: ({ x }) => [x],
    target: ({ y }) => y,
    fields: ([scores], places) => [scores.map((score, i) => places[i].y - score)],
    margin: ([error]) => error,
    band: (errors) => Math.min(...errors.map(Math.abs)),
  },
  anomaly: {
    ...inPlane,
    tools: ["Add"],
    words: { ...inPlane.words, errors: "Flagged" },
    hopeless: "Add more points.",
    flags: `--task anomaly ${inPlane.flags}`,
    header: "x1,x2",
    fills: [1, 0],
    target: () => 1,
    // The one-class SVM flags what scores below the ν-quantile of its own points.
    fields([scores], _, [own], { nu }) {
      const threshold = own.toSorted()[Math.min(own.length - 1, Math.floor(nu * own.length))];
      return [scores.map((score) => score - threshold)];
    },
    margin: ([lead]) => lead,
  },
};

export const dataOf = (task: SceneTask, points: readonly Point[]) => ({
  x: points.map(task.row),
  y: points.map(task.target),
});
