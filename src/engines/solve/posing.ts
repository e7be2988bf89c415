// One classifier's goal, on rows that have come back from the engine.
import { maximum } from "../../catalogue/combinations.js";
import type { Goal } from "../../catalogue/goal.js";
import { underScenario } from "../../catalogue/risks/worst-case.js";
import type { Loss, Risk } from "../../catalogue/types.js";
import { lookUp, sqlDouble } from "../../formats/sql/syntax.js";
import { dot, range, scaled, sum } from "../../linalg/arrays.js";
import { loadRows } from "../../linalg/load.js";
import type { Workspace } from "../../linalg/workspace.js";
import type { Point, Problem } from "../../solver/problem.js";
import type { Part, Passes } from "./passes.js";

export type Weighed = Pick<Part, "stratum" | "weight">;

export class Posing {
  readonly loss: Loss;
  readonly shifted: boolean;
  readonly groups: number;
  private readonly classes: number;
  /** For each stratum, what turns a weight into a probability within its group. */
  private readonly rates: Float64Array;

  /** The goal's risk is that of one group. `factors` are the class weights. */
  constructor(
    readonly passes: Passes,
    readonly workspace: Workspace,
    readonly goal: Goal,
    private readonly target: number,
    factors: Float64Array,
  ) {
    ({ loss: this.loss, shifted: this.shifted } = goal.risk.separable as NonNullable<Risk["separable"]>);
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
    return this.goal.noise ? this.goal.noise.size * this.goal.noise.norm.value(w) : 0;
  }

  lossesOf(parts: readonly Part[], point: Point): Float64Array {
    const noise = this.noiseAt(point);
    return Float64Array.from(parts, (part) => noise - this.labelOf(part) * (dot(point.w, part.x) - point.b));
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

  /** The labels, the probabilities and the goal: the risk of the worst group. */
  labelled(parts: readonly Weighed[]) {
    const masses = Float64Array.from(parts, this.massOf);
    const within = (group: number) => masses.map((mass, i) => (this.groupOf(parts[i]) === group ? mass : 0));
    const { risk } = this.goal;
    const worst =
      this.groups > 1 ? maximum(Array.from({ length: this.groups }, (_, g) => underScenario(risk, within(g)))) : risk;
    const { workspace, passes } = this;
    const [y, p] = [Float64Array.from(parts, this.labelOf), scaled(masses, 1 / sum(masses))];
    return { workspace, y, p, spreads: passes.spreads, goal: { ...this.goal, risk: worst } };
  }

  pose(parts: readonly Part[]): Problem {
    return this.withRows(
      this.labelled(parts),
      parts.map(({ x }) => x),
    );
  }

  withRows(labelled: Omit<Problem, "matrix">, x: readonly Float64Array[]): Problem {
    const kept = range(0, x.length);
    const plan = {
      cols: this.passes.cols,
      kept,
      factors: scaled(labelled.y, -1),
      centred: false,
      dropEmptyColumns: false,
    };
    return { ...labelled, matrix: loadRows(this.workspace, x, plan).matrix };
  }
}

/** What a pass at a point has found, before it is posed. */
export interface Sighting {
  /** F(L), or a bound from above if the pass could not settle it. */
  readonly risk: number;
  /** A relaxation, and a stand-in for the whole problem. */
  pose(): { problem: Problem; estimate: Problem };
  /** How far b may move at no cost, to the middle of its interval. */
  slack?(): number;
}

/** Scans at a point, keeping about `size` rows. */
export interface Surveyor {
  survey(point: Point, size: number): Promise<Sighting>;
  /** Hears the direction in which a relaxation ran away from its point. */
  missed?(direction: Point): void;
}
