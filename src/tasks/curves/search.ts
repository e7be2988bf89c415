// Finds a curved model's terms and their strengths: first a curve for each column, then the further terms that the
// residuals call for. The strengths end up as scales of the columns, so that one plain ridge gives the same model.
import { rowsOf } from "../../encoders/blocks.js";
import { type Curved, isCurved, lineCount } from "../../encoders/curve.js";
import type { Preparation } from "../../encoders/preparation.js";
import { encoderOf, type Feature } from "../../encoders/registry.js";
import { dot, gather, range, sum } from "../../linalg/arrays.js";
import { BinnedMatrix } from "../../linalg/binned/matrix.js";
import type { BinnedRows, Interpolated } from "../../linalg/binned/rows.js";
import { type BinnedTerm, termLoader } from "../../linalg/binned/term.js";
import { loadPlain } from "../../linalg/load.js";
import type { Steps } from "../../linalg/steps.js";
import type { Address, Workspace } from "../../linalg/workspace.js";
import type { Table } from "../../table/table.js";
import { type Group, maximiseEvidence, setRidges } from "./evidence.js";
import type { Targets } from "./likelihood.js";
import { RidgeFit } from "./ridge-fit.js";
import { screener } from "./screening.js";
import { frequentValuesOf, type MainTerm, pairsAmong } from "./terms.js";

/** Rounds of the evidence, with the curves alone and after each kind of further term. More hardly moved held-out losses. */
const ROUNDS = { curves: 3, values: 1, pairs: 3 };
/** The first ridges, for a score of unit variance and a dispersion of 1. */
const FIRST_RIDGE = { curves: 2, further: 0.25 };
/** Pairs are sought among this many of the strongest columns. */
const PAIRED_COLUMNS = 14;
/** Frequent values need this gain, which noise seldom reaches. Pairs are left to held-out rows. */
const LEAST_GAIN = 10;
/** A pair that explains this little deviance, and this little beside the best pair, is not worth reading. */
const NEGLIGIBLE = { deviance: 2, share: 0.02 };
/** Held-out scores need no more Newton steps than this. */
const MOST_STEPS = 3;

interface Member {
  readonly feature: Feature;
  /** The lines of a curve, and then its other columns. Any other feature is one group. */
  readonly groups: readonly Group[];
}

export class CurveSearch {
  private members: Member[] = [];
  private dispersion = 1;
  private fit!: RidgeFit;
  private load!: (term: Interpolated) => BinnedTerm;

  private readonly bottom: Address;

  /** The search takes all that is left of the workspace. */
  constructor(
    private readonly workspace: Workspace,
    private readonly table: Table,
    private readonly main: readonly MainTerm[],
  ) {
    this.bottom = workspace.top;
  }

  /** Loads the rows, of which those beyond the targets are held out, and starts from the model without columns. */
  *begin(rows: Int32Array, targets: Targets): Steps {
    const features = this.main.map(({ feature }) => feature);
    const { intercepts, variance, mean } = nullModelOf(targets);
    const ridge = FIRST_RIDGE.curves * (targets.likelihood === "poisson" ? variance / mean : 1);
    for (const feature of [...features.filter((one) => !isCurved(one)), ...features.filter(isCurved)])
      this.join(feature, ridge);
    yield* this.moveTo(rows, targets, intercepts);
  }

  /** Sets the strengths of the main terms, and adds the frequent values that matter. */
  *smooth(): Steps {
    // The evidence means little until the curvature is about right.
    if (this.fit.targets.likelihood !== "normal") yield* this.approach(1, 1);
    this.dispersion = yield* maximiseEvidence(this.fit, this.groups(), ROUNDS.curves);
    const found = this.ranked(frequentValuesOf(this.main), this.dispersion).filter(({ gain }) => gain > LEAST_GAIN);
    if (found.length === 0) return;
    this.add(found);
    this.dispersion = yield* maximiseEvidence(this.fit, this.groups(), ROUNDS.values);
  }

  /** Goes on with the same terms on other rows. It frees all that the search held in the workspace. */
  *moveTo(rows: Int32Array, targets: Targets, start = this.fit.weights()): Steps {
    const { workspace, table } = this;
    workspace.top = this.bottom;
    const ones = { width: 1, cells: new Float64Array(table.rowCount), fill: 0, centre: -1, scale: 1 } as const;
    const blocks = this.members.flatMap(({ feature }) => encoderOf(feature).encode(feature, table));
    const x = yield* rowsOf([ones, ...blocks], rows.length, rows);
    const { plain, terms } = "terms" in x ? (x as BinnedRows) : { plain: x, terms: [] };
    this.load = termLoader(workspace, rows);
    const matrix = new BinnedMatrix(
      workspace,
      loadPlain(workspace, { plain }, range(0, rows.length)),
      terms.map(this.load),
    );
    this.fit = new RidgeFit(matrix, targets, start);
  }

  /** Adds up to `count` of the most promising pairs. */
  *addPairs(count: number): Steps {
    if (count === 0) return;
    const effects = new Map(
      this.members.map(({ feature, groups }) => [feature, sum(groups.map(({ effect }) => effect))]),
    );
    const strongest = this.main
      .toSorted((a, b) => Number(effects.get(b.feature)) - Number(effects.get(a.feature)))
      .flatMap(({ values }) => values ?? [])
      .slice(0, Math.max(PAIRED_COLUMNS, Math.ceil(Math.sqrt(4 * count))));
    // A flexible fit leaves its residuals too small, which would hide every pair.
    const dispersion = Math.min(this.dispersion, this.fit.residualDispersion());
    this.add(this.ranked(pairsAmong(strongest), dispersion).slice(0, count));
    yield;
    this.dispersion = yield* maximiseEvidence(this.fit, this.groups(), ROUNDS.pairs);
    const effectOf = ({ feature, groups }: Member) => (feature.kind === "pair" ? groups[0].effect : Number.NaN);
    const least = Math.min(
      NEGLIGIBLE.deviance,
      NEGLIGIBLE.share * Math.max(...this.members.map((member) => effectOf(member) || 0)),
    );
    this.keep((member) => !(effectOf(member) <= least));
  }

  /** Fits until a step hardly gains, with all ridges divided by `looseness`. */
  *approach(looseness: number, steps = MOST_STEPS): Steps {
    setRidges(this.fit, this.groups(), 1 / looseness);
    yield* this.fit.approach(steps, this.dispersion);
  }

  /** The same, to the given relative gap. */
  *converge(looseness: number, tolerance: number): Steps {
    setRidges(this.fit, this.groups(), 1 / looseness);
    yield* this.fit.converge(tolerance);
  }

  heldScores(): Float64Array[] {
    return this.fit.heldScores();
  }

  get width(): number {
    return this.fit.matrix.cols - 1;
  }

  /** The features, scaled so that the evidence is largest under Σ loss + ‖w‖²/(2c), and the weights for them. */
  result(c: number): { preparation: Preparation; w: Float64Array; b: Float64Array } {
    const weights = this.fit.weights();
    const features = this.members.map(({ feature, groups }): Feature => {
      const scales = groups.map(({ ridge }) => (ridge * c) ** -0.5);
      for (const [g, { start, width }] of groups.entries())
        for (const w of weights) for (let j = start; j < start + width; j++) w[j] /= scales[g];
      const scale = scales[scales.length - 1];
      if (feature.kind === "curve") return { ...feature, lineScale: scales[0], scale };
      return feature.kind === "pair" ? { ...feature, scale } : { ...feature, factor: (feature.factor ?? 1) * scale };
    });
    const columns = [...new Set(this.main.map(({ feature }) => feature.column))];
    const w = new Float64Array(weights.length * this.width);
    for (const [k, own] of weights.entries()) w.set(own.subarray(1), k * this.width);
    return { preparation: { features, columns }, w, b: Float64Array.from(weights, (own) => -own[0]) };
  }

  private ranked(features: readonly Curved[], dispersion: number) {
    const gainOf = screener(this.fit, dispersion);
    const terms = features.map((feature) =>
      this.load(encoderOf(feature).encode(feature, this.table)[0] as Interpolated),
    );
    return terms.map((term, k) => ({ feature: features[k], term, gain: gainOf(term) })).sort((a, b) => b.gain - a.gain);
  }

  private add(added: readonly { feature: Curved; term: BinnedTerm }[]): void {
    if (added.length === 0) return;
    const { matrix, targets } = this.fit;
    const scale = targets.likelihood === "normal" ? nullModelOf(targets).variance : 1;
    for (const { feature } of added) this.join(feature, (FIRST_RIDGE.further * this.dispersion) / scale);
    const terms = [...matrix.terms, ...added.map(({ term }) => term)];
    this.fit = new RidgeFit(new BinnedMatrix(this.workspace, matrix.plain, terms), targets, this.fit.weights());
  }

  /** Drops the other terms, which must be curved. */
  private keep(isKept: (member: Member) => boolean): void {
    if (this.members.every(isKept)) return;
    const { matrix, targets } = this.fit;
    const terms = this.members
      .slice(-matrix.terms.length)
      .flatMap((member, t) => (isKept(member) ? [matrix.terms[t]] : []));
    this.members = this.members.filter(isKept);
    const columns = [0];
    for (const group of this.groups()) {
      const first = columns.length;
      for (let j = 0; j < group.width; j++) columns.push(group.start + j);
      group.start = first;
    }
    const start = this.fit.weights().map((w) => gather(w, Int32Array.from(columns)));
    this.fit = new RidgeFit(new BinnedMatrix(this.workspace, matrix.plain, terms), targets, start);
  }

  private groups(): Group[] {
    return this.members.flatMap(({ groups }) => groups);
  }

  private join(feature: Feature, ridge: number): void {
    const last = this.members.at(-1)?.groups.at(-1);
    const start = last ? last.start + last.width : 1;
    const [width, lines] = [encoderOf(feature).width(feature), isCurved(feature) ? lineCount(feature) : 0];
    const groups = [
      { family: "line", start, width: lines },
      { family: familyOf(feature), start: start + lines, width: width - lines },
    ];
    this.members.push({
      feature,
      groups: groups.filter(({ width }) => width > 0).map((group) => ({ ...group, ridge, effect: 0 })),
    });
  }
}

/** Groups of one family lend each other strength. */
function familyOf(feature: Feature): string {
  if (feature.kind === "curve") return feature.axes[0].knots.length > 0 ? "bend" : "value";
  return ["number", "date", "category"].includes(feature.kind) ? "line" : feature.kind;
}

/** The best scores without any column, and the variance of an amount. */
function nullModelOf({ likelihood, outputs, y, weights, offset }: Targets) {
  const meanOf = (values: Float64Array) => dot(values, weights) / sum(weights);
  const mean = meanOf(y);
  const logShares = Array.from({ length: outputs }, (_, k) => Math.log(meanOf(y.map((own) => +(own === k))) || 1e-9));
  const intercepts = {
    normal: [mean],
    poisson: [Math.log(mean / (offset ? meanOf(offset.map(Math.exp)) : 1))],
    binomial: [Math.log(mean / (1 - mean))],
    multinomial: logShares.map((log) => log - sum(logShares) / outputs),
  }[likelihood];
  return {
    mean,
    intercepts: intercepts.map((one) => Float64Array.of(one)),
    variance: meanOf(y.map((own) => (own - mean) ** 2)),
  };
}
