export * from "./bins";
export * from "./cholesky";
export * from "./cones";
export * from "./coordinates";
export * from "./dense";
export * from "./divergence";
export * from "./evidence";
export * from "./kernel-block";
export * from "./kernel-eigen";
export * from "./kernel-pairs";
export * from "./kernel-tiles";
export * from "./kernel-values";
export * from "./losses";
export * from "./orthant";
export * from "./outputs";
export * from "./panels";
export * from "./pivots";
export { addListedRows, addNormalProduct, addRow, addRowsWhere, multiplyListed, multiplyWhere } from "./rows";
export { rowNorms, screenRows } from "./screening";
export * from "./shrink";
export * from "./sparse";
export * from "./tape";
export { addThinProduct, toSingles } from "./thin-product";
export * from "./vectors";

/** The first address above the module's static data. */
export function heapBase(): usize {
  return __heap_base;
}
