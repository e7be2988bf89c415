export * from "./catalogue/index.js";
export { InputError } from "./errors.js";
export type { DenseRows, Rows, SparseRows } from "./linalg/rows.js";
export { decisionFunction } from "./solver/score.js";
export { solve } from "./solver/solve.js";
export type * from "./solver/types.js";
