// One problem's objective, on rows that have come back from the engine.
import { maximum, onDistribution } from "../../catalogue/combinations.js";
import { compose } from "../../catalogue/composition.js";
import { scalarLink } from "../../catalogue/losses/labels.js";
import type { Objective } from "../../catalogue/objective.js";
import type { Spec } from "../../catalogue/spec.js";
import type { Link, LossRows, Risk, Separable } from "../../catalogue/types.js";
import { lookUp, sqlDouble } from "../../formats/sql/syntax.js";
import { dot, range, scaled, sum } from "../../linalg/arrays.js";
import { loadRows } from "../../linalg/load.js";
import { withOutputs } from "../../linalg/multi-output.js";
import type { Workspace } from "../../linalg/workspace.js";
import { lossesOf } from "../../problem/evaluate.js";
import { interceptsOnInput } from "../../problem/pose.js";
import type { NullProblem, Point, Problem } from "../../problem/problem.js";
import { interceptOf } from "../../solver/driver.js";
import { linearScores } from "../../solver/linear-score.js";
import { compileForEngine } from "./compile.js";
import type { Part, Passes } from "./passes.js";

export type PartWithoutFeatures = Omit<Part, "x" | "place">;

/** What the task makes of each class: its label for the solver, and its class weight. Amounts are one class, with no label. */
export interface Classes {
  readonly y?: Float64Array;
  readonly factors: Float64Array;
}

/** A row's arguments are z = factor·(w·x − b + offset) + labelSlope·y, and its loss is the link of those. */
export class ProblemBuilder {
  /** That of one group. A link that depends on the labels is not yet on any rows. */
  readonly objective: Objective;
  readonly separable: Separable;
  readonly outputs: number;
  readonly groups: number;
  readonly hasIntercept: boolean;
  private readonly lossRows: LossRows;
  private readonly labelSlope: number;
  /** Taken from each amount, so that a large one costs no digits. */
  readonly origin: number;
  /** For each stratum, what turns a weight into a probability within its group. */
  private readonly rates: Float64Array;

  constructor(
    readonly passes: Passes,
    readonly workspace: Workspace,
    spec: Spec,
    private readonly classes: Classes,
    typicalAmount = 0,
  ) {
    const { objective, loss, hasIntercept } = compileForEngine(spec, passes.cols, classes.y);
    [this.objective, this.separable] = [objective, objective.risk.separable as Separable];
    [this.outputs, this.hasIntercept, this.lossRows] = [loss.outputs, hasIntercept, loss.rows(hasIntercept)];
    const { offsets } = this.lossRows;
    this.labelSlope = offsets && !classes.y ? offsets[1] - offsets[0] : 0;
    this.origin = hasIntercept ? typicalAmount : 0;
    const { weights, groups } = passes.prepared.profile;
    const { factors } = classes;
    this.groups = groups;
    this.rates = weights.map(
      (_, s) => factors[s % factors.length] / dot(factors, weights.subarray(s - (s % factors.length))),
    );
  }

  private readonly classOf = ({ stratum }: Pick<Part, "stratum">) => stratum % this.classes.factors.length;
  readonly groupOf = ({ stratum }: Pick<Part, "stratum">) => Math.floor(stratum / this.classes.factors.length);
  readonly factorOf = (part: Pick<Part, "stratum">) => this.lossRows.factors[this.classOf(part)];
  readonly massOf = ({ stratum, weight }: PartWithoutFeatures) => weight * this.rates[stratum];
  readonly offsetOf = (part: PartWithoutFeatures) =>
    this.factorOf(part) * (part.offset ?? 0) + this.labelSlope * ((part.amount ?? 0) - this.origin);

  byGroup<T extends PartWithoutFeatures>(parts: readonly T[]): T[][] {
    const groups = Array.from({ length: this.groups }, (): T[] => []);
    for (const part of parts) groups[this.groupOf(part)].push(part);
    return groups;
  }

  /** What the worst noise adds to every loss. */
  noiseAt({ w }: Point): number {
    return this.objective.noise ? this.objective.noise.size * this.objective.noise.norm.value(w) : 0;
  }

  linkOn(parts: readonly PartWithoutFeatures[]): Link | undefined {
    const { link } = this.objective;
    if (!link?.scalar?.targets) return link?.onRows?.(Int32Array.from(parts, this.classOf)) ?? link;
    const { loss } = link.scalar;
    // A calibrated sample's amounts have been moved to the true mean, and so perhaps out of the loss's range.
    return scalarLink({
      loss,
      targets: Float64Array.from(parts, ({ amount = 0 }) => Math.max(loss.slopes[0], amount)),
    });
  }

  private rowsOf(parts: readonly PartWithoutFeatures[]): Required<LossRows> {
    const [factors, offsets] = [this.factorOf, this.offsetOf].map((of) => Float64Array.from(parts, of));
    return { factors, offsets, strata: Int32Array.from(parts, (part) => this.lossRows.strata[this.classOf(part)]) };
  }

  private readonly weightsOf = (w: Float64Array, k: number) =>
    w.subarray(k * this.passes.cols, (k + 1) * this.passes.cols);

  /** Row by row. */
  argumentsOf(parts: readonly Part[], { w, b }: Point, { factors, offsets } = this.rowsOf(parts)): Float64Array {
    const scores = linearScores({ w, b: interceptOf(b) }, this.passes.design.rowsOf(parts));
    return scores.map((score, at) => factors[Math.floor(at / b.length)] * score + offsets[Math.floor(at / b.length)]);
  }

  lossesOf(parts: readonly Part[], point: Point): Float64Array {
    return lossesOf({ ...this.objective, link: this.linkOn(parts) }, this.argumentsOf(parts, point), point.w);
  }

  /** A number that depends on the stratum, in SQL. */
  byStratum(value: (part: Pick<Part, "stratum">) => number): string {
    return lookUp(
      Array.from(this.rates, (_, stratum) => sqlDouble(value({ stratum }))),
      "stratum",
    );
  }

  /** The part of each argument that depends on the point, and the part that does not, in SQL. */
  argumentSql(point: Point): { images: string[]; offset: string } {
    const factor = this.byStratum(this.factorOf);
    const offsets = [
      ...(this.passes.hasOffset ? [`${factor} * row_offset`] : []),
      ...(this.labelSlope ? [`${sqlDouble(this.labelSlope)} * (target - ${sqlDouble(this.origin)})`] : []),
    ];
    return {
      images: Array.from(
        point.b,
        (_, k) => `${factor} * (${this.passes.design.score(this.weightsOf(point.w, k), point.b[k])})`,
      ),
      offset: offsets.join(" + ") || "0e0",
    };
  }

  /** What a link knows of a row's label, in SQL. */
  get labelSql(): string {
    const { y } = this.classes;
    return y ? this.byStratum((part) => y[this.classOf(part)]) : "target";
  }

  /** The problem on these rows, but for their features. Its risk is that of the worst group. */
  labelled(parts: readonly PartWithoutFeatures[]): ProblemWithoutMatrix {
    const masses = Float64Array.from(parts, this.massOf);
    const within = (group: number) => masses.map((mass, i) => (this.groupOf(parts[i]) === group ? mass : 0));
    const [{ risk }, link] = [this.objective, this.linkOn(parts)];
    const composition =
      this.groups > 1
        ? { link, risk: maximum(Array.from({ length: this.groups }, (_, g) => onDistribution(risk, within(g), true))) }
        : compose(risk, link, false);
    return this.onRows(composition, this.rowsOf(parts), masses);
  }

  onRows({ risk, link }: { risk: Risk; link?: Link }, rows: LossRows, masses: Float64Array): ProblemWithoutMatrix {
    const { workspace, passes, objective, outputs } = this;
    const { factors, offsets, strata } = rows;
    return {
      ...objective,
      risk,
      link,
      outputs,
      factors,
      intercept: this.hasIntercept ? scaled(factors, -1) : undefined,
      offset: this.labelSlope || passes.hasOffset ? offsets : undefined,
      p: scaled(masses, 1 / sum(masses)),
      strata,
      workspace,
      columnNorms: new Float64Array(outputs * passes.cols).map((_, j) => passes.design.columnNorms[j % passes.cols]),
    };
  }

  pose(parts: readonly Part[], { factors, ...labelled } = this.labelled(parts)): Problem {
    const { workspace, passes, outputs } = this;
    const plan = { cols: passes.cols, kept: range(0, parts.length), factors, centred: false, dropEmptyColumns: false };
    const { matrix } = loadRows(workspace, passes.design.rowsOf(parts), plan);
    return { ...labelled, matrix: withOutputs(workspace, matrix, outputs) };
  }

  /** The same function, on the columns as the model prepares them and for the amounts as they are. */
  toModel({ w, b }: Point) {
    const moved = this.labelSlope * this.lossRows.factors[0] * this.origin;
    const intercepts = b.map((own, k) => own + moved + this.passes.design.centring(this.weightsOf(w, k)));
    return { w, b: interceptOf(interceptsOnInput(intercepts)) };
  }
}

/** `factors` are what each row of features is to be multiplied by. */
type ProblemWithoutMatrix = NullProblem & { readonly factors: Float64Array };
