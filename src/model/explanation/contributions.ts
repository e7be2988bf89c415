// A linear score, taken apart: column j contributes w_j·(x_j − mean_j), and the columns of a group count as one.

import { encode } from "../../encoders/apply.js";
import { addProduct, type Block, type Entries, rowsOf } from "../../encoders/blocks.js";
import { layoutOf } from "../../encoders/preparation.js";
import { type AnyFeature, encoderOf } from "../../encoders/registry.js";
import { describeValue, InputError } from "../../errors.js";
import { range, sum } from "../../linalg/arrays.js";
import type { SparseRows } from "../../linalg/rows.js";
import { drain } from "../../linalg/steps.js";
import { columnOf, once, type Table, textAt } from "../../table/table.js";
import type { Label } from "../../tasks/labels.js";
import type { Decisions } from "../../tasks/predictions.js";
import { centralOf, predictionAt } from "../../tasks/predictions.js";
import { type Flag, flagsOf } from "../drift/cells.js";
import type { ModelData } from "../model-data.js";
import { linearWeights } from "./coefficients.js";
import { distanceShares } from "./distances.js";

export const DEFAULT_TOP = 5;
const MOST_WORDS = 5;
/** The means are saved to 12 digits. */
const ROUNDING = 1e-9;

export interface ExplainOptions {
  /** How many contributions to list for each row; 5 by default. */
  readonly top?: number;
  /** Lists only those that speak for the row's prediction: for a decline, those that count against the applicant. */
  readonly reasons?: boolean;
}

export interface Contribution {
  readonly column: string;
  /** The row's cell, as text. For free text, its leading words. */
  readonly value: string;
  readonly contribution: number;
  /** For free text: the words that push the score furthest the same way, each with what it adds to it. */
  readonly words?: readonly { readonly word: string; readonly contribution: number }[];
}

/** score = baseline + the contributions + other. With many classes, it is the predicted class's score. */
export interface RowExplanation {
  readonly prediction: Label;
  readonly score: number;
  readonly probability?: number;
  /** The score of the average training row. For anomalies, that of a row at no distance from the usual ones. */
  readonly baseline: number;
  /** The largest in size first. */
  readonly contributions: readonly Contribution[];
  /** The sum of those that are not listed. */
  readonly other: number;
  /** The row's cells that are unlike any in training, if it has such. */
  readonly flags?: readonly Flag[];
}

/** One column's contribution to one row. Its text is worked out only if it is listed. */
interface Part {
  readonly contribution: number;
  readonly group: Group;
}

/** Prepared columns that count as one. The first of them is column j of `feature`. */
interface Group {
  readonly column: string;
  readonly feature: AnyFeature;
  readonly j: number;
  /** For each classifier, its term in the average training row. */
  readonly averages: Float64Array;
}

/** What a model gives, whatever the rows. */
const groupsOf = once((data: ModelData) => {
  const [first] = data.classifiers;
  const rbf = data.task === "anomaly" &&
    "kernel" in first &&
    first.kernel.type === "rbf" && { ...first, gamma: first.kernel.gamma };
  const weights = rbf ? [new Float64Array(rbf.supportRows.cols)] : linearWeights(data);
  const means = rbf ? weights[0] : data.explanation?.means;
  if (!means)
    throw new InputError("this model does not hold its average training row; train it in memory to get one", {
      code: "unsupported",
    });
  const byName = new Map<string, Group>();
  const columns = layoutOf(data.preparation).flatMap(({ feature, start }) =>
    encoderOf(feature)
      .columns(feature)
      .map(({ column, word }, j) => {
        const group = byName.get(column) ?? { column, feature, j, averages: new Float64Array(weights.length) };
        byName.set(column, group);
        for (const [k, w] of weights.entries()) group.averages[k] += w[start + j] * means[start + j];
        return { group, word };
      }),
  );
  const groups = [...byName.values()];
  const baselines = rbf
    ? [sum(rbf.coefficients) - rbf.b]
    : data.classifiers.map(({ b }, k) => groups.reduce((total, { averages }) => total + averages[k], -b));
  const ranked = (k: number) => groups.toSorted((a, b) => a.averages[k] - b.averages[k]);
  return { rbf, weights, columns, baselines, byAverage: data.preparation.indexed && weights.map((_, k) => ranked(k)) };
});

/** The terms of the rows under their own classifiers, `chosen`, one group after another. */
function* termsByGroup(data: ModelData, blocks: readonly Block[], chosen: Int32Array) {
  const { weights, columns } = groupsOf(data);
  const placed = new Map<Group, [Block, number][]>();
  let start = 0;
  for (const block of blocks.filter(({ width }) => width > 0)) {
    const { group } = columns[start];
    placed.set(group, [...(placed.get(group) ?? []), [block, start]]);
    start += block.width;
  }
  const [terms, totals] = [new Float64Array(chosen.length), new Float64Array(chosen.length)];
  for (const [group, own] of placed) {
    for (const k of new Set(chosen)) {
      totals.fill(0);
      for (const [block, first] of own) addProduct(block, weights[k], first, totals);
      for (let row = 0; row < chosen.length; row++) if (chosen[row] === k) terms[row] = totals[row];
    }
    yield { group, terms };
  }
}

/** In a LIBSVM row each index is a group. Of the absent ones, only those with extreme averages can be listed. */
function sparseParts(data: ModelData, { indptr, indices, values }: SparseRows, row: number, k: number, top: number) {
  const { weights, columns, byAverage } = groupsOf(data);
  const terms = new Map<Group, number>();
  const ranked = byAverage?.[k] ?? [];
  const reach = top + indptr[row + 1] - indptr[row];
  for (const group of [...ranked.slice(0, reach), ...ranked.slice(-reach)]) terms.set(group, 0);
  for (let e = indptr[row]; e < indptr[row + 1]; e++)
    terms.set(columns[indices[e]].group, weights[k][indices[e]] * values[e]);
  return Array.from(terms, ([group, term]) => ({ group, contribution: term - group.averages[k] }));
}

const bySize = (a: { contribution: number }, b: { contribution: number }) =>
  Math.abs(b.contribution) - Math.abs(a.contribution);

/** The words of a row's text that push its score the way that the whole text does. */
function leadingWords(
  data: ModelData,
  blocks: readonly Block[],
  row: number,
  k: number,
  { group, contribution }: Part,
) {
  const { weights, columns } = groupsOf(data);
  let start = 0;
  for (const block of blocks) {
    if ("entries" in block && columns[start]?.group === group && columns[start].word) {
      const { indptr, indices, values } = block.entries;
      const words = Array.from(range(indptr[row], indptr[row + 1]), (e) => {
        const j = start + indices[e];
        return { word: columns[j].word as string, contribution: weights[k][j] * values[e] * (block.factor ?? 1) };
      });
      return words
        .filter((one) => one.contribution * contribution > 0)
        .sort(bySize)
        .slice(0, MOST_WORDS);
    }
    start += block.width;
  }
  return undefined;
}

function shownIn(table: Table, row: number, { feature, j }: Group): string {
  const { inputs, shown } = encoderOf(feature);
  const cells = () => inputs(feature).map(({ column }) => textAt(columnOf(table, column), row));
  return shown?.(feature, table, row, j) ?? cells().join(" × ");
}

export function explainRows(
  data: ModelData,
  table: Table,
  decisions: Decisions,
  { top = DEFAULT_TOP, reasons }: ExplainOptions = {},
): RowExplanation[] {
  if (!(top >= 1 && (Number.isInteger(top) || top === Infinity)))
    throw new InputError((option) => `${option("top")} is ${describeValue(top)}; give a whole number of at least 1`, {
      field: "top",
    });
  const { rbf, columns, baselines } = groupsOf(data);
  if (table.rowCount === 0) return [];
  const blocks = encode(data.preparation, table);
  const flags = flagsOf(data, table);
  const many = data.label.classes.length > 2;
  const chosen = many ? decisions.classes : new Int32Array(table.rowCount).fill(centralOf(data.label));
  const leaders = Array.from(chosen, (): Part[] => []);
  const floors = new Float64Array(table.rowCount);
  const offer = (row: number, group: Group, contribution: number) => {
    const towards =
      many || (decisions.amount ? decisions.score[row] >= baselines[chosen[row]] : decisions.classes[row] === 1)
        ? 1
        : -1;
    if ((reasons ? towards * contribution : Math.abs(contribution)) <= floors[row]) return;
    // An unseen level is the average one, which rounding must not turn into a reason.
    if (Math.abs(contribution) < ROUNDING && flags[row].some(({ column }) => column === group.column)) return;
    // Only a few are ever sorted at once.
    if (leaders[row].push({ group, contribution }) < 2 * top) return;
    leaders[row].sort(bySize).length = top;
    floors[row] = Math.abs(leaders[row][top - 1].contribution);
  };
  if (rbf) {
    const x = drain(rowsOf(blocks, table.rowCount));
    for (const [row, score] of decisions.score.entries()) {
      const parts = new Map<Group, number>();
      for (const [j, share] of distanceShares(rbf, rbf.gamma, x, row).entries())
        if (share > 0) parts.set(columns[j].group, (parts.get(columns[j].group) ?? 0) + share);
      for (const [group, share] of parts) offer(row, group, share * (score - baselines[0]));
    }
  } else if (table.indexed)
    for (const [row, k] of chosen.entries())
      for (const part of sparseParts(data, (blocks[0] as Entries).entries, row, k, top))
        offer(row, part.group, part.contribution);
  else
    for (const { group, terms } of termsByGroup(data, blocks, chosen))
      for (let row = 0; row < terms.length; row++) offer(row, group, terms[row] - group.averages[chosen[row]]);

  return Array.from(decisions.score, (score, row) => {
    const baseline = baselines[chosen[row]];
    const contributions = leaders[row]
      .sort(bySize)
      .slice(0, top)
      .map((part) => {
        const { group, contribution } = part;
        const words = rbf ? undefined : leadingWords(data, blocks, row, chosen[row], part);
        const value = words?.map(({ word }) => word).join(", ") ?? shownIn(table, row, group);
        return { column: group.column, value, contribution, ...(words && { words }) };
      });
    return {
      prediction: predictionAt(data.label, decisions, row),
      score,
      ...(decisions.probability && { probability: decisions.probability[row] }),
      baseline,
      contributions,
      other: contributions.reduce((rest, { contribution }) => rest - contribution, score - baseline),
      ...(flags[row].length > 0 && { flags: flags[row] }),
    };
  });
}
