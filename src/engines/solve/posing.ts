// One classifier's objective, on rows that have come back from the engine.
import { maximum, onDistribution } from "../../catalogue/combinations.js";
import type { CompiledSpec, Objective } from "../../catalogue/objective.js";
import type { Risk, ScalarLoss, Separable } from "../../catalogue/types.js";
import { lookUp, sqlDouble } from "../../formats/sql/syntax.js";
import { dot, range, scaled, sum } from "../../linalg/arrays.js";
import { loadRows } from "../../linalg/load.js";
import type { Workspace } from "../../linalg/workspace.js";
import type { NullProblem, Point, Problem } from "../../problem/problem.js";
import { separableOf } from "../../problem/problem.js";
import type { Part, Passes } from "./passes.js";

export type Weighed = Pick<Part, "stratum" | "weight">;

export class Posing {
  readonly loss: ScalarLoss;
  readonly oce: boolean;
  readonly objective: Objective;
  readonly groups: number;
  private readonly classes: number;
  /** For each stratum, what turns a weight into a probability within its group. */
  private readonly rates: Float64Array;

  /** The spec's risk is that of one group. `factors` are the class weights. */
  constructor(
    readonly passes: Passes,
    readonly workspace: Workspace,
    private readonly compiled: CompiledSpec,
    private readonly target: number,
    factors: Float64Array,
  ) {
    this.objective = compiled.objective;
    ({ loss: this.loss, oce: this.oce } = separableOf(this.objective) as Separable);
    const { weights, groups } = passes.prepared.profile;
    [this.groups, this.classes] = [groups, factors.length];
    this.rates = weights.map(
      (_, s) => factors[s % this.classes] / dot(factors, weights.subarray(s - (s % this.classes))),
    );
  }

  readonly labelOf = ({ stratum }: Pick<Part, "stratum">) => (stratum % this.classes === this.target ? 1 : -1);
  readonly groupOf = ({ stratum }: Pick<Part, "stratum">) => Math.floor(stratum / this.classes);
  readonly massOf = ({ stratum, weight }: Weighed) => weight * this.rates[stratum];

  byGroup<T extends Weighed>(parts: readonly T[]): T[][] {
    const groups = Array.from({ length: this.groups }, (): T[] => []);
    for (const part of parts) groups[this.groupOf(part)].push(part);
    return groups;
  }

  /** What the worst noise adds to every loss. */
  noiseAt({ w }: Point): number {
    return this.objective.noise ? this.objective.noise.size * this.objective.noise.norm.value(w) : 0;
  }

  lossesOf(parts: readonly Part[], point: Point): Float64Array {
    const noise = this.noiseAt(point);
    return Float64Array.from(parts, (part) => noise - this.labelOf(part) * (dot(point.w, part.x) - point.b[0]));
  }

  /** A row's loss less its group's origin, in SQL. */
  lossSql(point: Point, origins: readonly number[]): string {
    const strata = Array.from(this.rates, (_, stratum) => ({ stratum }));
    const of = (value: (part: { stratum: number }) => number) =>
      lookUp(
        strata.map((part) => sqlDouble(value(part))),
        "stratum",
      );
    const noise = this.noiseAt(point);
    return `${of((part) => noise - origins[this.groupOf(part)])} - ${of(this.labelOf)} * (${this.passes.score(point)})`;
  }

  /** The problem on these rows, but for their features. Its risk is that of the worst group. */
  labelled(parts: readonly Weighed[]): NullProblem {
    const masses = Float64Array.from(parts, this.massOf);
    const within = (group: number) => masses.map((mass, i) => (this.groupOf(parts[i]) === group ? mass : 0));
    const { risk } = this.objective;
    const worst =
      this.groups > 1
        ? maximum(Array.from({ length: this.groups }, (_, g) => onDistribution(risk, within(g), true)))
        : risk;
    return this.withLabels(worst, Float64Array.from(parts, this.labelOf), masses);
  }

  withLabels(risk: Risk, y: Float64Array, masses: Float64Array): NullProblem {
    const { workspace, passes, objective, compiled } = this;
    const strata = Int32Array.from(y, (label) => +(label < 0));
    const rows = {
      outputs: 1,
      intercept: compiled.hasIntercept ? y : undefined,
      p: scaled(masses, 1 / sum(masses)),
      strata,
    };
    return { ...objective, risk, ...rows, workspace, columnNorms: passes.columnNorms };
  }

  pose(parts: readonly Part[]): Problem {
    return this.withRows(
      this.labelled(parts),
      parts.map(({ x }) => x),
    );
  }

  withRows(labelled: NullProblem, x: readonly Float64Array[]): Problem {
    const kept = range(0, x.length);
    const plan = {
      cols: this.passes.cols,
      kept,
      factors: Float64Array.from(labelled.strata, (stratum) => 2 * stratum - 1),
      centred: false,
      dropEmptyColumns: false,
    };
    return { ...labelled, matrix: loadRows(this.workspace, x, plan).matrix };
  }
}

/** What a pass at a point has found, before it is posed. */
export interface ScanResult {
  /** F(L), or a bound from above if the pass could not settle it. */
  readonly risk: number;
  /** A relaxation, and a stand-in for the whole problem. */
  pose(): { problem: Problem; estimate: Problem };
  /** How far b may move at no cost, to the middle of its interval. */
  slack?(): number;
}

/** Scans at a point, keeping about `size` rows. */
export interface Scanner {
  pass(point: Point, size: number): Promise<ScanResult>;
  /** Hears the direction in which a relaxation ran away from its point. */
  missed?(direction: Point): void;
}
