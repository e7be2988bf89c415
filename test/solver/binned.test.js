// The binned matrix against the same columns multiplied out, entry by entry.
import { expect, test } from "vitest";
import { range } from "../../src/linalg/arrays.js";
import { addGramByHistograms } from "../../src/linalg/binned/gram.js";
import { nodeCount, positionOn } from "../../src/linalg/binned/rows.js";
import { loadRows } from "../../src/linalg/load.js";
import { drain } from "../../src/linalg/steps.js";
import { SymmetricMatrix } from "../../src/linalg/symmetric.js";
import { Workspace } from "../../src/linalg/workspace.js";
import { linearScores } from "../../src/solver/linear-score.js";

const ROWS = 61;
const noise = (k) => Math.sin(12.9898 * k + 1) * 2;
const list = (length, seed) => Float64Array.from({ length }, (_, k) => noise(seed * 1000 + k));

const axes = [
  { knots: [-1, 0, 0.5, 1.5], codes: [9], values: list(ROWS, 1).map((v, i) => [Number.NaN, 9, 0.5][i % 11] ?? v) },
  { knots: [-1.5, 1], codes: [], values: list(ROWS, 2) },
  { knots: [], codes: [0, 1, 2], values: list(ROWS, 3).map(Math.round) },
];
const termOn = (width, ...axes) => ({
  width,
  axes,
  bases: axes.map((axis, k) => list(nodeCount(axis) * width, 4 + width + k)),
});
const terms = [termOn(3, axes[0]), termOn(5, axes[1], axes[0]), termOn(2, axes[2]), termOn(1, axes[0], axes[2])];

function entriesOf({ width, axes, bases }, row) {
  const hats = axes.map((axis) => {
    const position = positionOn(axis, axis.values[row]);
    return Array.from({ length: nodeCount(axis) }, (_, node) => Math.max(0, 1 - Math.abs(position - node)));
  });
  const along = (side, j) => total(hats[side], (share, node) => share * bases[side][node * width + j]);
  return Array.from({ length: width }, (_, j) => along(0, j) * (axes.length > 1 ? along(1, j) : 1));
}

const total = (items, value) => Array.from(items, value).reduce((a, b) => a + b, 0);
const expectClose = (found, wanted) => expect(Array.from(found)).toEqual(wanted.map((one) => expect.closeTo(one, 9)));

test("a value lies on its code, between two knots, on the nearer end, or on the last node", () => {
  expect([9, -5, -0.5, 1, 7, Number.NaN].map((value) => positionOn(axes[0], value))).toEqual([4, 0, 0.5, 2.5, 3, 5]);
  expect([1, 0.5].map((value) => positionOn(axes[2], value))).toEqual([1, 3]);
});

const dense = { rows: ROWS, cols: 3, values: list(3 * ROWS, 20) };
const sparse = {
  ...dense,
  indptr: range(0, ROWS + 1).map((i) => 3 * i),
  indices: range(0, 3 * ROWS).map((k) => k % 3),
};

test.each([dense, sparse])("every operation agrees with the columns multiplied out (%#)", (plain) => {
  const x = { rows: ROWS, cols: 14, values: [], plain, terms };
  const full = Array.from({ length: ROWS }, (_, i) => [
    ...dense.values.subarray(3 * i, 3 * i + 3),
    ...terms.flatMap((term) => entriesOf(term, i)),
  ]);
  const [v, columns] = [list(14, 30), Array.from(range(0, 14))];
  const product = (row) => total(row, (entry, j) => entry * v[j]);
  expectClose(linearScores({ w: v, b: 0 }, x), full.map(product));

  const workspace = Workspace.acquire();
  const kept = range(2, ROWS);
  const [factors, u] = [list(kept.length, 31), list(kept.length, 32)];
  const A = Array.from(kept, (row, i) => full[row].map((entry) => factors[i] * entry));
  const { matrix } = loadRows(workspace, x, { kept, factors });
  const resultOf = (length, write) => {
    const out = workspace.vector(length + 1);
    write(out);
    return workspace.read(out, length);
  };
  const times = (own, w) => resultOf(own.rows, (out) => own.multiply(workspace.store(w), out));
  expectClose(times(matrix, v), A.map(product));
  expectClose(
    resultOf(14, (out) => matrix.addTransposed(workspace.store(u), out)),
    columns.map((j) => total(A, (row, i) => row[j] * u[i])),
  );
  expectClose(
    resultOf(A.length, (out) => matrix.rowSquares(workspace.store(v), out)),
    A.map((row) => product(row.map((entry) => entry ** 2))),
  );
  const chosen = [1, 4, 6, 7, 13];
  expectClose(
    times(matrix.select(Int32Array.from(chosen)), v),
    A.map((row) => product(chosen.map((j) => row[j]))),
  );
  const groups = kept.map((_, i) => (i < 4 ? i - 1 : 3));
  expectClose(
    times(matrix.aggregate({ count: 4, groups, shares: u }), v),
    [0, 1, 2, 3].map((group) => total(A, (row, i) => (groups[i] === group ? u[i] * product(row) : 0))),
  );

  const some = kept.map((_, i) => [1, -1, 0][i] ?? -1);
  expectClose(
    times(matrix.aggregate({ count: 2, groups: some, shares: u }), v),
    [2, 0].map((i) => u[i] * product(A[i])),
  );

  const weights = u.map((weight) => Math.max(0, weight));
  const lower = columns.flatMap((j) => columns.slice(0, j + 1).map((k) => [j, k]));
  const used = kept.map((_, i) => i).filter((i) => weights[i] > 0);
  for (const steps of [
    (out) => matrix.addColumnGram(workspace.store(weights), out),
    (out) => addGramByHistograms(matrix, workspace.store(weights.map((own, i) => own * factors[i] ** 2)), used, out),
  ]) {
    const gram = new SymmetricMatrix(workspace, 14);
    gram.clear();
    drain(steps(gram));
    expectClose(
      lower.map(([j, k]) => workspace.f64[gram.at(j, k) / 8]),
      lower.map(([j, k]) => total(A, (row, i) => weights[i] * row[j] * row[k])),
    );
  }
  workspace.release();
});
