import fc from "fast-check";
import { expect, test } from "vitest";
import { decisionFunction, linear, polynomial, rbf } from "../../src/index.js";
import { dot, range } from "../../src/linalg/arrays.js";
import { eigenpairsOf } from "../../src/linalg/kernel/eigen.js";
import { factorKernel } from "../../src/linalg/kernel/factor.js";
import { leadingEigenpairs } from "../../src/linalg/kernel/leading.js";
import { Block } from "../../src/linalg/kernel/products.js";
import { ValueMatrix } from "../../src/linalg/kernel/value-matrix.js";
import { drain } from "../../src/linalg/steps.js";
import { Workspace } from "../../src/linalg/workspace.js";
import { readRows } from "../../src/solver/kernel/features.js";
import { expectNear } from "../tables/support.js";
import { compressed, curved, gramOf } from "./support.js";

const RUNS = { seed: 4, numRuns: 40 };
const kernels = fc.constantFrom(linear(), rbf(0.05), rbf(3), polynomial(0.3, 5, 1), polynomial(0.5, 2));
const shapes = fc.tuple(fc.integer({ min: 1, max: 70 }), fc.integer({ min: 1, max: 40 }), fc.constantFrom(0.1, 0.5, 1));

function classifierOn(kernel, rows) {
  const supportRows = { rows: rows.length, cols: rows[0].length, values: rows.flat() };
  return { kernel, supportRows, coefficients: rows.map((_, j) => Math.cos(j)), b: 0.25 };
}
const byDefinition = ({ kernel, coefficients, b }, rows, x) =>
  gramOf(kernel, x, rows).map((k) => dot(k, coefficients) - b);

test("scores follow the definition, with the same bits in any layout and any batch", () => {
  const check = (kernel, [count, cols, density]) => {
    const [rows, x] = [curved(count, cols, { density }).x, curved(19, cols, { density, seed: 2 }).x];
    const classifier = classifierOn(kernel, rows);
    const scores = decisionFunction(classifier, x);
    expectNear(scores, byDefinition(classifier, rows, x), 1e-12);
    expect(Float64Array.from(x, (row) => decisionFunction(classifier, [row])[0])).toEqual(scores);
    expect(decisionFunction({ ...classifier, supportRows: compressed(rows) }, compressed(x))).toEqual(scores);
  };
  fc.assert(fc.property(kernels, shapes, check), RUNS);
});

test.each([1, 0.2])("a batch of many blocks scores as its rows do, at density %d", (density) => {
  const [rows, x] = [curved(300, 12, { density }).x, curved(4200, 12, { density, seed: 2 }).x];
  const classifier = classifierOn(rbf(0.1), rows);
  const scores = decisionFunction(classifier, x);
  for (const i of [0, 255, 256, 2047, 2048, 4199]) expect(decisionFunction(classifier, [x[i]])[0]).toBe(scores[i]);
  expectNear(scores.slice(-20), byDefinition(classifier, rows, x.slice(-20)), 1e-12);
});

test.each([
  ["grey levels", (value) => Math.round(40 * value) / 255],
  ["levels that later rows refine", (value, i) => (i < 5 ? 6 : i < 9 ? 3 : 1) * Math.round(2 * value)],
  ["whole numbers too large for 16 bits", (value) => Math.round(4e4 * value)],
])("rows of %s score by the definition, beside rows that are not", (_, round) => {
  const rounded = (seed) => curved(23, 37, { seed }).x.map((row, i) => row.map((value) => round(value, i)));
  const rows = rounded(1);
  const x = [
    ...rounded(2),
    ...curved(3, 37).x,
    rows[0].map((value) => 1e3 * value),
    rows[1].map((value) => value + 1e-9),
  ];
  for (const kernel of [rbf(1 / dot(rows[0], rows[0])), polynomial(0.1 / dot(rows[0], rows[0]), 1)]) {
    const classifier = classifierOn(kernel, rows);
    const scores = decisionFunction(classifier, x);
    expectNear(scores, byDefinition(classifier, rows, x), 1e-12);
    expect(Float64Array.from(x, (row) => decisionFunction(classifier, [row])[0])).toEqual(scores);
  }
});

test("rbf values are exact to rounding from 1 down to underflow", () => {
  const x = Array.from({ length: 400 }, (_, k) => [k / 16]);
  const scores = decisionFunction({ ...classifierOn(rbf(1), [[0]]), b: 0 }, [...x, [40], [1e90]]);
  for (const [k, [z]] of x.entries())
    expect(Math.abs(scores[k] / Math.exp(-z * z) - 1)).toBeLessThan(3e-15 + 3e-16 * z * z);
  expect([...scores.slice(-2)]).toEqual([0, 0]);
});

test.each([
  ["on all rows", () => 1e12],
  ["on every other row", (i) => (i % 2) * 1.7e9],
  ["that differs from group to group", (i) => (i % 3) * 1e14],
])("distances keep their digits under an offset %s", (_, offset) => {
  const shifted = (seed) => curved(30, 3, { seed }).x.map(([first, ...rest], i) => [first + offset(i), ...rest]);
  const [rows, x] = [shifted(1), shifted(2)];
  const classifier = classifierOn(rbf(0.5), rows);
  for (const layout of [x, compressed(x)])
    expectNear(decisionFunction(classifier, layout), byDefinition(classifier, rows, x), 1e-11);
});

const matrixOf = (gram) => new ValueMatrix(Workspace.acquire(), gram.length, (i, j) => gram[i][j], 1);

function expectEigenpairs(gram, values, vectors, tolerance) {
  for (const [j, vector] of vectors.entries()) {
    const residuals = gram.map((row, i) => Math.abs(dot(row, vector) - values[j] * vector[i]));
    expect(Math.max(...residuals)).toBeLessThanOrEqual(tolerance * values[0]);
    expectNear(
      vectors.map((other) => dot(vector, other)),
      vectors.map((_, k) => +(k === j)),
      1e-12,
    );
    if (j > 0) expect(values[j]).toBeLessThanOrEqual(values[j - 1]);
  }
}

function allEigenpairs(gram) {
  const workspace = Workspace.acquire();
  const block = Block.zeros(workspace, gram.length, gram.length);
  for (const [i, row] of gram.entries()) workspace.f64.set(row, block.at(i) / 8);
  const { values, vectors } = drain(eigenpairsOf(workspace, block));
  return { values, vectors: readRows(workspace, vectors) };
}

test("the eigenvectors are orthonormal and sorted, with tied and zero eigenvalues too", () => {
  const check = (kernel, [count, cols, density]) => {
    const gram = gramOf(kernel, curved(Math.min(count, 30), cols, { density }).x);
    const { values, vectors } = allEigenpairs(gram);
    expectEigenpairs(gram, values, vectors, 1e-14);
  };
  fc.assert(fc.property(kernels, shapes, check), RUNS);
});

test.each([
  [rbf(0.3), 0],
  [rbf(0.3), 2 ** 30],
  [linear(), 2 ** 30],
])("the leading eigenpairs of %o are those of the full decomposition, with a cache of %d", (kernel, cache) => {
  const gram = gramOf(kernel, curved(203, 4).x);
  const matrix = matrixOf(gram);
  const { values, vectors, converged } = drain(leadingEigenpairs(matrix, gram.length, 7, cache));
  expect(converged).toBe(true);
  expectNear(values, allEigenpairs(gram).values.slice(0, 7), 1e-13);
  expectEigenpairs(gram, values, readRows(matrix.workspace, vectors), 1e-10);
});

test.each([
  [rbf(0.3), 150, 150],
  [rbf(0.3), 40, 40],
  [polynomial(0.5, 2, 1), 150, 21],
])("the factor of %o on up to %d pivots misses no more than it reports", (kernel, limit, rank) => {
  const gram = gramOf(kernel, curved(150, 5).x);
  const matrix = matrixOf(gram);
  const { rows, pivots, residuals } = drain(factorKernel(matrix, limit));
  expect(new Set(pivots).size).toBe(rank);
  const factor = readRows(matrix.workspace, rows);
  const excess = (i, j) => Math.abs(gram[i][j] - dot(factor[i], factor[j])) - Math.sqrt(residuals[i] * residuals[j]);
  for (const i of range(0, 150)) {
    expect(Math.abs(excess(i, i))).toBeLessThan(1e-11);
    expect(Math.max(...gram.map((_, j) => excess(i, j)))).toBeLessThan(1e-11);
  }
});
